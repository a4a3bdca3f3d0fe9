"""One call to the judge, from any thread: paced, and retried."""

from __future__ import annotations

import threading
import time
from typing import NamedTuple

from msgspec import structs

from mizan.confinement import spend_calls
from mizan.errors import MizanError, VerdictError, unexpected
from mizan.evaluation.budget import Budget
from mizan.evaluation.judging import Answer, Judging, Prepared
from mizan.evaluation.pacing import Breaker, Throttle
from mizan.evaluation.prices import billed_tokens
from mizan.evaluation.tokens import calls_in, estimate_tokens
from mizan.judges.base import Route
from mizan.judges.retry import QuotaSpentError, with_retries
from mizan.kinds.requests import Request, any_media

_LONG_WAIT = 15
# The call was turned away, and so costs nothing.
_UNBILLED = ("rate-limited", "unavailable", "auth", "not-found", "bad-request", "bad-input", "over-budget")


class _NotTriedError(Exception):
    pass


class _Usage(NamedTuple):
    """The most that one template's calls have taken so far."""

    served_model: str | None
    input_factor: float
    """Against the estimate."""
    output: int


class Caller:
    def __init__(self, judging: Judging, width: int, answered: set[tuple[Route, str]]) -> None:
        self._breaker = Breaker(answered)
        self._judging = judging
        self._throttle = Throttle(width, judging.options.rate)
        self._attempts = int(judging.config.number("max-attempts"))
        self._stop = threading.Event()
        self._said: set[str] = set()
        self._usage: dict[tuple[Route, str], _Usage] = {}

    def answer(self, prepared: Prepared, number: int) -> Answer:
        request, route, metric = prepared.plan.requests[number], prepared.route, prepared.provenance.template
        assert route is not None
        if budget := self._judging.options.max_cost:
            return self._within(budget, request, route, metric)
        return self._priced(request, route, metric)

    def _within(self, budget: Budget, request: Request, route: Route, metric: str) -> Answer:
        sort, estimate = (route, metric), estimate_tokens(request)

        def expected() -> float:
            served, factor, output = self._usage.get(sort, (None, 1, estimate.output))
            price = self._judging.prices.find(route, served)
            return price.of(request, round(estimate.input * factor), output) if price else 0.0

        if not (claim := budget.claim(sort, expected, self._stop)):
            fault = budget.refusal or VerdictError("over-budget", "the run was stopped")
            if budget.refusal:
                self._say_once("budget", "Stopping early, since " + str(fault))
            return Answer(fault=fault, skipped=True, cost=0.0)
        answer = Answer()
        try:
            answer = self._priced(request, route, metric)
            if (used := answer.reply or answer.fault) and (counts := billed_tokens(used.tokens)):
                served, factor, output = self._usage.get(sort, (None, 0, 0))
                served = answer.reply.served_model if answer.reply else served
                factor = max(factor, counts[0] / max(1, estimate.input))
                self._usage[sort] = _Usage(served, factor, max(output, counts[1]))
            return answer
        finally:
            budget.settle(claim, answer.cost, answered=bool(answer.reply))

    def _priced(self, request: Request, route: Route, metric: str) -> Answer:
        answer, prices = self._retried(request, route, metric), self._judging.prices
        if answer.reply:
            cost = prices.cost(route, request, answer.reply.tokens, answer.reply.served_model)
        elif (
            answer.fault
            and not answer.skipped
            and (answer.fault.tokens or answer.fault.kind not in _UNBILLED)
        ):
            cost = prices.cost(route, request, answer.fault.tokens)
        else:
            cost = 0.0
        return structs.replace(answer, cost=cost)

    def _retried(self, request: Request, route: Route, metric: str) -> Answer:
        try:
            answer = with_retries(
                lambda: self._attempt(request, route, metric),
                stop=self._stop,
                attempts=self._attempts,
                on_retry=self._before_waiting,
            )
        except _NotTriedError:
            return Answer(fault=self._breaker.cause(route, metric), skipped=True)
        except VerdictError as fault:
            if not self._stop.is_set() and self._breaker.failed(route, metric, request, fault):
                self._say_once("stop", self._why_stopping(fault))
            return Answer(fault=fault)
        self._breaker.worked(route, metric)
        return answer

    def close(self) -> None:
        self._stop.set()
        self._throttle.close()

    def _attempt(self, request: Request, route: Route, metric: str) -> Answer:
        self._unless_stopped(route, metric)
        changes: dict[str, str] = {}
        if any_media(request.parts):
            request, changes = self._judging.fitter.rendered(request)
        with self._throttle.turn():
            self._unless_stopped(route, metric)
            if not self._judging.judge.counts_calls:
                spend_calls(calls_in(request))
            start = time.monotonic()
            try:
                reply = self._judging.judge.ask(request, route)
            except (MizanError, OSError):
                raise
            except Exception as error:
                raise unexpected(error) from error
        reply = reply._replace(media_changes=changes) if changes else reply
        return Answer(reply, seconds=time.monotonic() - start)

    def _unless_stopped(self, route: Route, metric: str) -> None:
        if self._breaker.cause(route, metric):
            raise _NotTriedError

    def _why_stopping(self, fault: VerdictError) -> str:
        if not isinstance(fault, QuotaSpentError):
            return f"Stopping early, since call after call fails alike ({fault.kind})."
        kept = " The verdicts so far are cached, so the same run will carry on from here."
        return "Stopping early, since " + str(fault) + (kept if self._judging.options.cache else "")

    def _before_waiting(self, fault: VerdictError, seconds: float) -> None:
        if fault.kind == "rate-limited" and fault.retry_after:
            self._throttle.hold(min(seconds, fault.retry_after))
        slower = ", and the whole run slows down" if fault.kind == "rate-limited" else ""
        # A long wait is said even after a short one, or it would look like a hang.
        subject = f"{fault.kind} {seconds > _LONG_WAIT}"
        self._say_once(
            subject, f"A call failed ({fault.kind}). It is tried again in {seconds:.0f} s{slower}."
        )

    def _say_once(self, subject: str, message: str) -> None:
        if subject not in self._said:
            self._said.add(subject)
            self._judging.observer.notice(message)
