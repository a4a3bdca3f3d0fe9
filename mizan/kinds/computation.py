"""`computation`: a score from 0 to 1 that is worked out here, with no model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from mizan.diagnostics import Fault, Rule
from mizan.extras import require_extra
from mizan.kinds import text_metrics, tool_metrics
from mizan.kinds.base import UNIT_SCALE, CallSettings, Plan, Values, Verdict, missing_key
from mizan.kinds.native import BAD_NATIVE, PATH, Native, Roles
from mizan.kinds.tool_metrics import MalformedResponseError
from mizan.packs.model import Scale, Template
from mizan.text import nearest, suggest


class _Metric(NamedTuple):
    compute: Callable[[str, str, Mapping[str, Any]], float | Verdict]
    """Of the response, the reference, and the template's `native`."""
    roles: Roles = Roles(("reference",))
    extra: str | None = None


_METRICS = {
    "exact_match": _Metric(text_metrics.exact_match),
    "bleu": _Metric(text_metrics.bleu, extra="metrics"),
    "rouge": _Metric(text_metrics.rouge, extra="metrics"),
    "tool_call_valid": _Metric(tool_metrics.call_valid, Roles(optional=("reference",))),
    "tool_name_match": _Metric(tool_metrics.name_match),
    "tool_parameter_key_match": _Metric(tool_metrics.key_match),
    "tool_parameter_kv_match": _Metric(tool_metrics.key_value_match),
    "trajectory_exact_match": _Metric(tool_metrics.exact_steps),
    "trajectory_in_order_match": _Metric(tool_metrics.steps_in_order),
    "trajectory_any_order_match": _Metric(tool_metrics.steps_in_any_order),
    "trajectory_precision": _Metric(tool_metrics.step_precision),
    "trajectory_recall": _Metric(tool_metrics.step_recall),
    "trajectory_single_tool_use": _Metric(tool_metrics.uses_tool, Roles()),
}


STEMMER_NOT_PORTABLE = Rule(
    "stemmer-not-portable",
    "warning",
    "`useStemmer` is true.",
    "It works here, but the Go implementation refuses the template.",
    bad="kind: computation\ninputs: [{name: response}, {name: reference}]\n"
    "native: {metric: rouge, useStemmer: true}",
    good="kind: computation\ninputs: [{name: response}, {name: reference}]\nnative: {metric: rouge}",
)


class Computation(Native):
    judged = False
    roles = {name: metric.roles for name, metric in _METRICS.items()}  # noqa: RUF012

    def option_faults(self, template: Template, metric: str) -> Iterator[Fault]:
        yield from super().option_faults(template, metric)
        if metric == "trajectory_single_tool_use" and not template.native.get("toolName"):
            yield missing_key((*PATH, "toolName"), f"`{metric}`", "the name of the tool to look for")
        if metric != "rouge":
            return
        variant = template.native.get("rougeType")
        if variant and variant not in text_metrics.ROUGE_TYPES:
            message = f"unknown ROUGE type `{variant}`; {suggest(str(variant), text_metrics.ROUGE_TYPES)}"
            yield BAD_NATIVE.fault(
                (*PATH, "rougeType"), message, meant=nearest(str(variant), text_metrics.ROUGE_TYPES)
            )
        if template.native.get("useStemmer") is True:
            message = "the Go tool refuses `useStemmer: true`; remove it if this pack should work there too"
            yield STEMMER_NOT_PORTABLE.fault((*PATH, "useStemmer"), message)

    def scale(self, template: Template) -> Scale:
        return UNIT_SCALE

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        metric, texts = _METRICS[self.metric(template)], self.texts(template, values)
        if metric.extra:
            require_extra(metric.extra, f"`{self.metric(template)}`")

        def compute() -> Verdict:
            try:
                found = metric.compute(texts["response"], texts.get("reference", ""), template.native)
            except MalformedResponseError as error:
                return Verdict(score=0.0, explanation=str(error))
            return found if isinstance(found, Verdict) else Verdict(score=found)

        return Plan((), lambda replies: self.with_threshold(template, compute()))
