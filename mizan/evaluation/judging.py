"""Putting a job to a judge: the calls that it takes, where they go, and the result of their answers."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from mizan.changes.spec_hash import spec_hash
from mizan.context import Context
from mizan.errors import ConfigError, InputError, MizanError, VerdictError, unexpected
from mizan.evaluation.jobs import Job
from mizan.evaluation.options import Options
from mizan.evaluation.prices import Prices
from mizan.judges.base import UNNAMED_MODEL, Judge, Observer, Route
from mizan.judges.choose import choose_model, open_judge, require_allowed_model
from mizan.kinds import kind_of
from mizan.kinds.base import CallSettings, Plan, Values, Verdict
from mizan.kinds.expected import meets
from mizan.kinds.requests import Assessment, Media, Poll, Question, Reply, Request, any_media
from mizan.messages import option
from mizan.packs.discovery import Catalog
from mizan.packs.model import Template
from mizan.results.cost import total
from mizan.results.model_names import is_same_model
from mizan.results.result import Failure, MediumField, Provenance, Result, Status
from mizan.sources.tree import Revision

if TYPE_CHECKING:
    from mizan.evaluation.fitting import Fitter

_NO_VERDICT = Verdict()
_is_cached = attrgetter("cached")
_told = attrgetter("served_model", "adaptations")


class Prepared(Struct, eq=False):
    plan: Plan
    route: Route | None
    """Where all its calls go; None where it makes none."""
    provenance: Provenance


class Judging:
    """One run's judge. It is opened only once a template needs it, so heuristics need no set-up."""

    def __init__(self, context: Context, catalog: Catalog, options: Options) -> None:
        self.options = options
        self.context = context
        self.config = context.config()
        self.observer = options.observer or Observer()
        self.attribution = Attribution(self.observer)
        self.prices = Prices(context)
        self._catalog = catalog
        self._models: dict[str | None, str] = {}
        self._asked: dict[tuple[int, bool | None], CallSettings] = {}
        self._provenances: dict[tuple[int, bool | None, Route | None], Provenance] = {}
        self._text_routes: dict[int, Route] = {}
        self._revisions: dict[str, Revision] = {}

    @cached_property
    def judge(self) -> Judge:
        return open_judge(self.options.judge, self.config, self.observer)

    @cached_property
    def fitter(self) -> Fitter:
        from mizan.evaluation.fitting import Fitter

        return Fitter(self.judge.name, self.options.frames, self.observer)

    @property
    def routes(self) -> list[Route]:
        """Of the jobs that were prepared."""
        return [route for *_, route in self._provenances if route]

    def close(self) -> None:
        if "judge" in self.__dict__:
            self.judge.close()

    def call_settings(self, template: Template, *, assess: bool) -> CallSettings:
        options = self.options
        flip = template.flip is not False if options.flip is None else options.flip
        samples = options.sampling_count or template.sampling_count
        return CallSettings(assess, samples, flip, options.rubric_detail, options.raw)

    def prepare(self, job: Job, template: Template) -> Prepared:
        """Raises a `MizanError` for whatever the judge can't do. Calls nothing."""
        kind = kind_of(template)
        if not (asked := self._asked.get((id(template), job.flip))):
            asked = self.call_settings(template, assess=kind.judged and self.judge.assesses)
            flip = asked.flip if job.flip is None else job.flip
            asked = asked._replace(poll=kind.judged and self.judge.polls, flip=flip)
            self._asked[id(template), job.flip] = asked
        plan = kind.plan(template, job.values, asked)
        if has_media := bool(plan.requests) and any_media(plan.requests[0].parts):
            made = self.fitter.renditions(plan.requests[0], template)
            plan = kind.plan(template, {name: made.get(v, v) for name, v in job.values.items()}, asked)
        request = plan.requests[0] if plan.requests else None
        if job.set and isinstance(request, Assessment) and request.raw:
            cause = "with " + option("raw") + f", Vertex AI gives {job.set} no scores to combine"
            raise InputError(cause, "leave it out", code="conflicting-options")
        route = self._route(template, request, has_media=has_media) if request else None
        if not (provenance := self._provenances.get((id(template), job.flip, route))):
            if route and not kind.prompted and (self.options.model or self.options.sampling_count):
                self.observer.notice(
                    f"{template.id} uses the service's own model and sampling, whatever is asked for."
                )
            if isinstance(request, Poll) and (self.options.sampling_count or 1) > 1:
                self.observer.notice(
                    f"{template.id} is not sampled, since this judge reads its probabilities."
                )
            # Looked up for every run, so that bad settings are refused before the first call.
            if route and not self.prices.find(route, None) and self.options.max_cost:
                obstacle = self.prices.obstacle(route)
                cause = option("max_cost") + " can't be kept, since " + obstacle.cause
                raise ConfigError(
                    cause,
                    obstacle.remedy or "leave it out, or choose another " + option("judge"),
                    code=obstacle.code,
                )
            settings = _settings(template, plan, asked)
            if route and self.options.frames and (frames := self.fitter.frames_for(template)):
                settings["frames"] = frames
            provenance = self._provenance(template, route, settings)
            self._provenances[id(template), job.flip, route] = provenance
        return Prepared(plan, route, provenance)

    def _route(self, template: Template, request: Request, *, has_media: bool) -> Route:
        """Only media can send one of a template's cases elsewhere than the others, or be refused."""
        if has_media:
            model = self.options.model or self.judge.picture_model or self._model(template)
            return self._route_to(model, request)
        if id(template) not in self._text_routes:
            self._text_routes[id(template)] = self._route_to(self._model(template), request)
        return self._text_routes[id(template)]

    def _route_to(self, model: str, request: Request) -> Route:
        require_allowed_model(self.judge, self.config, model)
        return self.judge.route(request, model)

    def _model(self, template: Template) -> str:
        if template.model not in self._models:
            chosen = choose_model(self.judge, self.config, self.options.model, template.model)
            self._models[template.model] = chosen
        return self._models[template.model]

    def _provenance(self, template: Template, route: Route | None, settings: dict[str, Any]) -> Provenance:
        kind, pack = kind_of(template), self._catalog.pack_of(template)
        if pack.path not in self._revisions:
            self._revisions[pack.path] = pack.tree.revision(pack.path)
        revision = self._revisions[pack.path]
        provenance = Provenance(
            template=template.id,
            version=template.version,
            spec_hash=spec_hash(template),
            commit=revision.commit,
            dirty=revision.dirty,
            kind=kind.name,
            verdict_type=kind.verdict_type(template),
            scale=kind.scale(template),
            best_score=kind.best_score(template),
            pair=list(pair) if (pair := kind.pair(template)) else None,
            settings=settings,
        )
        if route is None:
            return provenance
        if params := json.loads(route.params or "{}"):
            provenance = replace(provenance, settings={**settings, "params": params})
        place = route.location or None
        return replace(
            provenance, judge=route.judge, model=route.model, service=route.service, location=place
        )


def _settings(template: Template, plan: Plan, asked: CallSettings) -> dict[str, Any]:
    """Those that took effect. A sampling count of None is the evaluation service's own default."""
    kind = kind_of(template)
    if not kind.prompted:
        return {}
    request = plan.requests[0]
    is_sampled = isinstance(request, Question) and request.sample is not None
    sampled = request.samples if isinstance(request, Assessment) else asked.samples if is_sampled else 1
    settings: dict[str, Any] = {"sampling_count": sampled}
    if kind.pair(template):
        settings["flip"] = asked.flip
    if asked.rubric_detail and template.rubric_groups:
        settings["rubric_detail"] = True
    return settings


class Answer(Struct, frozen=True):
    """What came of one call."""

    reply: Reply | None = None
    fault: VerdictError | None = None
    seconds: float = 0.0
    cached: bool = False
    skipped: bool = False
    """Whether it was not made, because of `fault` in the calls before it."""
    cost: float | None = None
    """What this run paid for it; None where that is not known."""


class Attribution:
    """Adds to a provenance what only the replies tell. Results that are alike in that share one object."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._lock = threading.Lock()
        self._made: dict[object, Provenance] = {}
        self._said: set[tuple[str, str]] = set()

    def of(self, planned: Provenance, replies: Sequence[Reply]) -> Provenance:
        told = frozenset(map(_told, replies))
        if not (made := self._made.get((id(planned), told))):
            served = sorted({model for model, _ in told if model})
            adaptations = tuple(sorted({each for _, codes in told for each in codes}))
            made = replace(planned, served_model=", ".join(served) or None, adaptations=adaptations)
            self._made[id(planned), told] = made
            for model in served:
                self._notice(planned.model or UNNAMED_MODEL, model)
        return made

    def _notice(self, asked: str, served: str) -> None:
        with self._lock:
            if (asked, served) in self._said or is_same_model(asked, served):
                return
            self._said.add((asked, served))
        if asked == UNNAMED_MODEL:
            self._observer.notice(f"No model is named, and `{served}` answered.")
        else:
            self._observer.notice(f"`{asked}` was asked for, but `{served}` answered.")


def conclude(
    job: Job,
    prepared: Prepared,
    answers: Sequence[Answer],
    *,
    keep_raw: bool,
    attribution: Attribution | None = None,
    prices: Prices | None = None,
) -> Result:
    """One failed call fails the verdict: the rest of its samples would pass for the whole."""
    replies = [each.reply for each in answers if each.reply]
    known = _usage(prepared, answers, prices)
    known["provenance"] = (attribution or Attribution(Observer())).of(prepared.provenance, replies)
    if keep_raw:
        known["raw"] = tuple(_raw_texts(answers)) or None
    if len(replies) < len(answers):
        failed = min((each for each in answers if each.fault), key=lambda each: each.skipped)
        assert failed.fault is not None
        return _failure(job, failed.fault, known, skipped=failed.skipped)
    try:
        verdict = prepared.plan.conclude(replies)
        met = meets(job.expected, verdict, prepared.provenance.scale)
    except VerdictError as error:
        return _failure(job, error, known)
    except MizanError:
        raise
    except Exception as error:
        return _failure(job, unexpected(error), known)
    warnings = verdict.warnings
    if replies and replies[0].media_changes:
        warnings += tuple(_changed_media(job, replies[0]))
    if "" in job.values.values():
        warnings += tuple(_empty_inputs(job))
    known["meets_expected"], known["cached"] = met, {*map(_is_cached, answers)} == {True}
    return _result(job, "ok", known, verdict, warnings)


def _result(
    job: Job,
    status: Status,
    known: dict[str, Any],
    verdict: Verdict = _NO_VERDICT,
    warnings: tuple[str, ...] = (),
) -> Result:
    return Result(
        case=job.case,
        metric=job.metric,
        row=job.row,
        repeat=job.repeat,
        set=job.set,
        expected=job.expected,
        tags=job.tags,
        fields=recorded_fields(job.values),
        status=status,
        score=verdict.score,
        passed=verdict.passed,
        choice=verdict.choice,
        output=verdict.output,
        explanation=verdict.explanation,
        criteria=verdict.criteria,
        samples=verdict.samples,
        consistent=verdict.consistent,
        orders=verdict.orders,
        probabilities=verdict.probabilities,
        warnings=warnings,
        **known,
    )


def _usage(prepared: Prepared, answers: Sequence[Answer], prices: Prices | None) -> dict[str, Any]:
    tokens: dict[str, int] = {}
    seconds, costs, full_costs = 0.0, [], []
    for number, answer in enumerate(answers):
        reply, cost = answer.reply, answer.cost
        seconds += answer.seconds
        costs.append(cost)
        if answer.cached and reply and prepared.route and prices:
            cost = prices.cost(
                prepared.route, prepared.plan.requests[number], reply.tokens, reply.served_model
            )
        full_costs.append(cost)
        if not answer.skipped and (used := reply or answer.fault):
            for name, count in used.tokens.items():
                tokens[name] = tokens.get(name, 0) + count
    return {
        "tokens": tokens or None,
        "cost": total(costs),
        "full_cost": total(full_costs),
        "seconds": round(seconds, 3) if answers else None,
    }


def _raw_texts(answers: Sequence[Answer]) -> Iterator[str]:
    for each in answers:
        if each.reply:
            yield from each.reply.raw or (each.reply.text,)
        elif each.fault and each.fault.unfinished and not each.skipped:
            yield each.fault.unfinished


def _failure(job: Job, fault: VerdictError, known: dict[str, Any], *, skipped: bool = False) -> Result:
    error = Failure(fault.kind, "not tried, after: " + str(fault) if skipped else str(fault))
    return _result(job, "skipped" if skipped else "error", known | {"error": error})


def _empty_inputs(job: Job) -> Iterator[str]:
    """A model may really have answered nothing, so it is judged; but so is the output of a broken pipe."""
    for name, value in job.values.items():
        if value == "" and job.template and (declared := job.template.input(name)) and declared.required:
            yield f"the required input `{name}` is empty, and was judged as that"


def _changed_media(job: Job, reply: Reply) -> Iterator[str]:
    for name, value in job.values.items():
        if isinstance(value, Media) and (change := reply.media_changes.get(str(value.sha256))):
            yield f"`{name}` {change}"


def not_found(job: Job) -> Result:
    message = f"no template has the id `{job.metric}`; correct the id, or add the template"
    return _result(job, "error", {"error": Failure("not-found", message)})


def unprepared(job: Job, error: Exception) -> Result:
    return _failure(job, unexpected(error), {})


def recorded_fields(values: Values) -> Mapping[str, Any]:
    if not any_media(values.values()):
        return values
    return {name: _describe(each) if isinstance(each, Media) else each for name, each in values.items()}


def _describe(media: Media) -> dict[str, str | None]:
    described = MediumField(type=media.mime_type, location=media.location, sha256=media.sha256)
    described.content = media.data
    return described
