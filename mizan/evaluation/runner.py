"""Getting many verdicts at once. Each job is prepared, looked up and concluded once.

A job is any template on any values, and equal calls are made once, so a kind of run that compares many
candidates only has to list its jobs.
"""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from contextvars import copy_context
from itertools import islice
from typing import TYPE_CHECKING, cast

from msgspec import Struct, structs

from mizan.confinement import require_calls
from mizan.errors import MizanError
from mizan.evaluation.cache import Key, VerdictCache
from mizan.evaluation.jobs import Job
from mizan.evaluation.judging import Answer, Judging, Prepared, conclude, not_found, unprepared
from mizan.evaluation.tokens import calls_in
from mizan.judges.base import Route
from mizan.results.result import Result

if TYPE_CHECKING:
    from mizan.evaluation.caller import Caller

# Results are handed over in batches, since waking a thread for each costs more than judging it.
_GLANCE_SECONDS = 0.05
# Each step is taken for this many jobs before the next, which keeps its code in the processor's caches.
_LOOKED_UP_TOGETHER = 500

Arrive = Callable[[Sequence[tuple[int, Result]]], None]


class _Pending(Struct, eq=False):
    index: int
    job: Job
    prepared: Prepared
    keys: Sequence[Key]
    answers: list[Answer | None]


class _PendingCall(Struct, eq=False):
    """One request of a job, which waits for its answer."""

    pending: _Pending
    number: int


class Runner:
    def __init__(self, judging: Judging, jobs: Sequence[Job]) -> None:
        """Whatever would refuse any job does so here, before the first paid call.

        A judge whose every answer is cached is not loaded, and needs no credentials.
        """
        self._judging = judging
        self._cache = VerdictCache(judging.observer, enabled=judging.options.cache)
        self._done: deque[tuple[int, Result]] = deque()
        self._without_calls: deque[_Pending] = deque()
        self._answered: set[tuple[Route, str]] = set()
        self._lock = threading.Lock()
        # Rows that are the same share one reply. These are all but the first of them.
        self._sharers: defaultdict[Key, list[_PendingCall]] = defaultdict(list)
        calls: dict[object, _PendingCall] = {}
        for pending in self._looked_up(jobs):
            if pending.prepared.route is None:
                self._without_calls.append(pending)
            elif not self._is_settled(pending, pending.prepared.route):
                for number in (number for number, answer in enumerate(pending.answers) if not answer):
                    key, call = pending.keys[number], _PendingCall(pending, number)
                    if key in calls:
                        self._sharers[key].append(call)
                    else:
                        calls[key or len(calls)] = call
        self._calls = deque(calls.values())
        require_calls(sum(calls_in(call.pending.prepared.plan.requests[call.number]) for call in self._calls))
        self._connect()

    def run(self, arrive: Arrive) -> None:
        """`arrive` gets each job's index and result, in this thread, and in any order."""
        self._hand_over(arrive)
        while self._without_calls:
            self._judging.options.unless_stopped()
            pending = self._without_calls.popleft()
            arrive([(pending.index, self._conclude(pending))])
        if self._calls:
            self._make_calls(arrive)

    def _looked_up(self, jobs: Sequence[Job]) -> Iterator[_Pending]:
        numbered = enumerate(jobs)
        while batch := list(islice(numbered, _LOOKED_UP_TOGETHER)):
            ready = [(index, job, made) for index, job in batch if (made := self._prepare(index, job))]
            keys = [self._cache.keys(job, prepared) for _, job, prepared in ready]
            yield from [
                _Pending(index, job, prepared, its_keys, self._cache.answers(its_keys, prepared))
                for (index, job, prepared), its_keys in zip(ready, keys, strict=True)
            ]

    def _prepare(self, index: int, job: Job) -> Prepared | None:
        """None where the job has already ended in an error."""
        self._judging.options.unless_stopped()
        if job.template is None:
            self._done.append((index, not_found(job)))
            return None
        try:
            return self._judging.prepare(job, job.template)
        except (MizanError, OSError):
            raise
        except Exception as error:
            self._done.append((index, unprepared(job, error)))
            return None

    def _is_settled(self, pending: _Pending, route: Route) -> bool:
        """Whether the cache has given its verdict. Cached replies that give none together are dropped."""
        if is_settled := all(pending.answers):
            result = self._conclude(pending)
            if result.error:
                self._cache.review(pending.keys, pending.answers, result)
                pending.answers = [None] * len(pending.keys)
                return False
            self._done.append((pending.index, result))
        if any(pending.answers):
            self._answered.add((route, pending.job.metric))
        return is_settled

    def _connect(self) -> None:
        judging = self._judging
        needed = dict.fromkeys(cast(Route, call.pending.prepared.route) for call in self._calls)
        for route in needed:
            judging.judge.connect(route)
        if routes := judging.routes:
            places = dict.fromkeys(f"{route.model} ({route.place})" for route in routes)
            judging.observer.notice(f"Judge: {routes[0].judge}, {'; '.join(places)}")
        for line in dict.fromkeys(line for route in needed for line in route.note.splitlines()):
            judging.observer.notice(line)

    def _make_calls(self, arrive: Arrive) -> None:
        from mizan.evaluation.caller import Caller

        width = self._judging.options.concurrency or self._judging.judge.concurrency
        caller = Caller(self._judging, width, self._answered)
        with closing(caller), closing(_Workers(lambda call: self._ask(call, caller), self._calls)) as workers:
            try:
                workers.start(width)
                while not workers.wait(_GLANCE_SECONDS):
                    self._hand_over(arrive)
                    self._judging.options.unless_stopped()
            finally:
                self._hand_over(arrive)

    def _ask(self, call: _PendingCall, caller: Caller) -> None:
        """The reply is in the cache before this thread takes another call."""
        self._judging.options.unless_stopped()
        first, number = call.pending, call.number
        answer = caller.answer(first.prepared, number)
        key, is_only_call = first.keys[number], len(first.keys) == 1
        if not is_only_call:
            # Before another thread can conclude the case, and drop the replies that gave no verdict.
            self._cache.keep(key, answer, first.prepared, None)
        shared = structs.replace(answer, cached=bool(answer.reply), cost=0.0)
        for place, each in enumerate([call, *self._sharers.pop(key, ())]):
            pending = each.pending
            with self._lock:
                pending.answers[each.number] = shared if place else answer
                is_whole = all(pending.answers)
            result = self._conclude(pending) if is_whole else None
            if is_only_call and not place:
                self._cache.keep(key, answer, first.prepared, result)
            if result:
                self._cache.review(pending.keys, pending.answers, result)
                self._done.append((pending.index, result))

    def _conclude(self, pending: _Pending) -> Result:
        answers = cast("list[Answer]", pending.answers)
        judging = self._judging
        return conclude(
            pending.job,
            pending.prepared,
            answers,
            keep_raw=judging.options.raw,
            attribution=judging.attribution,
            prices=judging.prices,
        )

    def _hand_over(self, arrive: Arrive) -> None:
        arrive([self._done.popleft() for _ in range(len(self._done))])


class _Workers:
    """Threads that empty a queue. Unlike an executor's they are daemons, so Ctrl-C waits for no call."""

    def __init__(self, work: Callable[[_PendingCall], None], calls: deque[_PendingCall]) -> None:
        self._work, self._calls = work, calls
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._busy = 0
        self._error: BaseException | None = None

    def start(self, most: int) -> None:
        self._busy = count = min(most, len(self._calls))
        for _ in range(count):
            threading.Thread(target=copy_context().run, args=(self._serve,), daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether all the work is done. Raises what any of it raised."""
        ended = self._ended.wait(seconds)
        if self._error:
            raise self._error
        return ended

    def close(self) -> None:
        """Work that has not begun is dropped."""
        self._calls.clear()

    def _serve(self) -> None:
        try:
            while call := self._next():
                self._work(call)
        except BaseException as error:
            self._error = self._error or error
            self.close()
            self._ended.set()

    def _next(self) -> _PendingCall | None:
        try:
            return self._calls.popleft()
        except IndexError:
            with self._lock:
                self._busy -= 1
                if not self._busy:
                    self._ended.set()
            return None
