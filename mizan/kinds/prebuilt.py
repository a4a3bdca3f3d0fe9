"""`prebuilt`: one of Vertex AI's own metrics, with its own prompt, judge and scale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mizan.diagnostics import Fault
from mizan.errors import ConfigError
from mizan.kinds.base import UNIT_SCALE, CallSettings, Plan, Values, Verdict, VerdictType
from mizan.kinds.native import BAD_NATIVE, PATH, Native, Roles
from mizan.kinds.pairwise import PAIR_CHOICES, assessed_choice
from mizan.kinds.requests import Assessment, Reply
from mizan.kinds.scored import assessed_score
from mizan.messages import either, option
from mizan.packs.model import Scale, Template


class _PrebuiltMetric(NamedTuple):
    roles: Roles
    scale: Scale | None
    """None for one that compares a pair."""
    best: float | None = None


_FIVE = Scale(1, 5)
_QUALITY = Roles(("context", "instruction"), ("reference",))
_SUMMARY = Roles(("context",), ("instruction", "reference"))
_ANSWER = Roles(("instruction",), ("context", "reference"))
_PAIR = Roles(("baseline", "context", "instruction"), ("reference",))
_METRICS = {
    "safety": _PrebuiltMetric(Roles(), UNIT_SCALE),
    "groundedness": _PrebuiltMetric(Roles(("context",)), UNIT_SCALE),
    "fluency": _PrebuiltMetric(Roles(), _FIVE),
    "coherence": _PrebuiltMetric(Roles(), _FIVE),
    "fulfillment": _PrebuiltMetric(Roles(("instruction",)), _FIVE),
    "summarization_quality": _PrebuiltMetric(_QUALITY, _FIVE),
    "summarization_helpfulness": _PrebuiltMetric(_SUMMARY, _FIVE),
    "summarization_verbosity": _PrebuiltMetric(_SUMMARY, Scale(-2, 2), best=0),
    "question_answering_quality": _PrebuiltMetric(_QUALITY, _FIVE),
    "question_answering_relevance": _PrebuiltMetric(_ANSWER, _FIVE),
    "question_answering_helpfulness": _PrebuiltMetric(_ANSWER, _FIVE),
    "question_answering_correctness": _PrebuiltMetric(_ANSWER, UNIT_SCALE),
    "pairwise_summarization_quality": _PrebuiltMetric(_PAIR, None),
    "pairwise_question_answering_quality": _PrebuiltMetric(_PAIR, None),
}
_UNKNOWN = _PrebuiltMetric(Roles(), None)
_INSTANCE_FIELDS = {"response": "prediction", "baseline": "baseline_prediction"}


class Prebuilt(Native):
    tolerates = frozenset({"autorater"})
    roles = {name: metric.roles for name, metric in _METRICS.items()}  # noqa: RUF012

    def option_faults(self, template: Template, metric: str) -> Iterator[Fault]:
        yield from super().option_faults(template, metric)
        if self._compares(template) and template.native.get("passThreshold") is not None:
            message = f"`{metric}` gives a choice, not a score; remove `passThreshold`"
            yield BAD_NATIVE.fault((*PATH, "passThreshold"), message, on_key=True)

    def verdict_type(self, template: Template) -> VerdictType:
        return "choice" if self._compares(template) else super().verdict_type(template)

    def scale(self, template: Template) -> Scale | None:
        return _METRICS.get(self.metric(template), _UNKNOWN).scale

    def best_score(self, template: Template) -> float | None:
        return _METRICS.get(self.metric(template), _UNKNOWN).best

    def choices(self, template: Template) -> tuple[str, ...]:
        return PAIR_CHOICES if self._compares(template) else ()

    def pair(self, template: Template) -> tuple[str, str] | None:
        bound = self.bindings(template)
        return (bound["baseline"], bound["response"]) if "baseline" in bound else None

    def _compares(self, template: Template) -> bool:
        return self.roles.get(self.metric(template)) == _PAIR

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        if not settings.assess:
            raise ConfigError(
                f"{template.id} is Vertex AI's prebuilt `{self.metric(template)}`, which no other judge has",
                either("use " + option("judge", "vertex"), "write the check as a prompt of your own"),
                code="unsupported",
            )
        texts = self.texts(template, values)
        instance = {_INSTANCE_FIELDS.get(role, role): text for role, text in texts.items()}

        def conclude(replies: Sequence[Reply]) -> Verdict:
            if self._compares(template):
                return assessed_choice(replies[0])
            verdict = self.with_threshold(template, assessed_score(replies[0], self.scale(template)))
            if verdict.passed is None or (best := self.best_score(template)) is None:
                return verdict
            warning = (
                f"`{self.metric(template)}` is best at {best:g}, yet `passThreshold` passes any higher "
                "score; put it in a set with `normalize: true` and a threshold instead"
            )
            return replace(verdict, warnings=(warning,))

        return Plan((Assessment(self.metric(template), instance),), conclude)
