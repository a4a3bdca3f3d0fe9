"""The rate or mean that the raters would give the system: the judge's figure, corrected with a label set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any, Literal

from mizan.arguments import EVERY_METRIC, Percentage
from mizan.errors import InputError
from mizan.evaluation.data.label_sets import LabelSet
from mizan.kinds.base import UNIT_SCALE, Verdict
from mizan.messages import command, option
from mizan.results.answers import Estimate
from mizan.results.assertions import gates_said, not_passed
from mizan.results.calibration.wording import estimate as estimate_text
from mizan.results.correction import corrected_mean, corrected_rate
from mizan.results.gates import ENOUGH_CASES
from mizan.results.good import Good, PossibleVerdicts, good_verdicts
from mizan.results.headline import TOO_FEW, GateLine, Headline, headline_of
from mizan.results.intervals import Interval, Z, mean, mean_interval, share_interval
from mizan.results.result import Outcome, Result
from mizan.results.run import Run, only_a_shard, unjudged
from mizan.results.wording import in_unit
from mizan.text import counted, suggest
from mizan.trust.labels.sampling import results_of, sample_of

Figure = Literal["pass rate", "win rate", "mean score"]
Limits = Mapping[str, Mapping[str, float]]
"""By a gate's option, then by the metric that it names."""

_GATES: dict[str, Figure] = {
    "min_pass_rate": "pass rate",
    "max_pass_rate": "pass rate",
    "min_win_rate": "win rate",
    "min_score": "mean score",
}
_FEWEST_LABELS = 3
_MANY_SKIPPED = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class MetricEstimate:
    """One metric's figure, as the judge has it and as the raters would."""

    figure: Figure
    good: str | None
    """The verdict that a rate counts."""
    judged: float
    estimate: float
    interval: Interval
    """95%."""
    cases: int
    labels: int
    labels_alone: Estimate
    method: str
    narrow_with: Literal["labels", "cases"]
    """Which of the two would narrow the interval more."""
    least_margin: float
    """Half the interval's width if every case of this run had a label."""
    warnings: tuple[str, ...]

    @property
    def rows(self) -> dict[str, str]:
        """The three figures in words, the corrected one last."""
        figures = {
            f"The judge, on {self.cases:,} cases": Estimate(self.judged),
            f"The {self.labels:,} labels alone": self.labels_alone,
            "Corrected": Estimate(self.estimate, self.interval),
        }
        return {
            name: estimate_text(each, share=self.figure != "mean score") for name, each in figures.items()
        }

    @property
    def advice(self) -> str:
        def margin(size: float) -> str:
            return f"±{size:.2f}" if self.figure == "mean score" else f"±{100 * size:.1f} points"

        now, least = margin((self.interval[1] - self.interval[0]) / 2), margin(self.least_margin)
        if self.narrow_with == "labels":
            return f"More labels would narrow the interval most. It is {now}, and could come down to {least}."
        return (
            "More cases would narrow the interval most, so judge a longer run and draw from that. "
            f"It is {now}, and labels alone can't bring it below {least}."
        )

    def to_json(self) -> dict[str, Any]:
        alone = {"estimate": self.labels_alone.value, "interval": self.labels_alone.interval}
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"labels_alone": alone}


@dataclass(frozen=True, slots=True)
class Estimation:
    """What `estimate` found."""

    metrics: Mapping[str, MetricEstimate]
    gates: tuple[GateLine, ...]
    headline: Headline
    run: Run = field(repr=False)

    @property
    def verdict(self) -> Outcome | None:
        """None where there is no gate."""
        if not self.gates:
            return None
        if self.headline.standing == "incomplete":
            return "incomplete"
        return "failed" if self.headline.standing == "failed" else "passed"

    def assert_passed(self) -> None:
        """For a test: raise AssertionError unless there is a gate, and every gate was met."""
        __tracebackhide__ = True
        if self.verdict != "passed":
            raise not_passed(f"The estimate: {self.headline}", {"Gates": gates_said(self.gates)})

    def to_json(self) -> dict[str, Any]:
        gates = [
            {"metric": g.subject, "rule": g.rule, "found": g.found, "verdict": g.verdict} for g in self.gates
        ]
        return {
            "metrics": {metric: each.to_json() for metric, each in self.metrics.items()},
            "gates": gates,
            "verdict": self.verdict,
            "headline": self.headline.to_json(),
            "run": {"id": self.run.info.id, "file": self.run.path and str(self.run.path)},
        }


def estimate(
    run: Run, sets: Sequence[LabelSet], good: Mapping[str, str] | None, limits: Limits, max_errors: int | None
) -> Estimation:
    results: dict[str, list[Result]] = {}
    for labels in sets:
        if (metric := labels.record.template) in results:
            cause = f"two label sets are for {metric}"
            raise InputError(cause, "give one, and draw more into it", code="conflicting-options")
        results[metric] = results_of(run, metric)
        labels.require_same_sides(
            next((each.provenance.pair for each in results[metric] if each.provenance), None)
        )
    numbers = _as_numbers(sets, results, good)
    metrics = {
        id: _estimate(results[id], labels, *numbers[id]) for id, labels in zip(results, sets, strict=True)
    }
    counts_any = any(each.good for each in metrics.values())
    for id, each in metrics.items():
        if good and not each.good and (id in good or (EVERY_METRIC in good and not counts_any)):
            unused = option("good") + " changes nothing here, since the estimate for a score is its mean."
            metrics[id] = replace(each, warnings=(*each.warnings, unused))
    gates = tuple(gate for name, given in limits.items() for gate in _gates(name, given, metrics))
    missing = sum(each.status != "ok" for group in results.values() for each in group)
    unknown = [f"{counted(missing, 'case')} with no verdict left out"] * bool(missing)
    few = [f"{id} has {counted(m.labels, 'label')}" for id, m in metrics.items() if m.labels < ENOUGH_CASES]
    skipped = (f"{id} has {n:,} drawn cases with no label" for id, n in _many_unlabelled(sets).items())
    ungated = (f"no gate measures {id}" for id in metrics if gates and all(g.subject != id for g in gates))
    lacking, excused = (unknown, []) if gates and missing > (max_errors or 0) else ([], unknown)
    left_out = [*excused, *only_a_shard(run), *unjudged(run), *skipped, *ungated]
    headline = headline_of(
        gates, lacking=lacking, doubts={TOO_FEW: few} if gates else None, left_out=left_out
    )
    return Estimation(metrics, gates, headline, run)


def _as_numbers(
    sets: Sequence[LabelSet], results: Mapping[str, Sequence[Result]], good: Mapping[str, str] | None
) -> dict[str, tuple[Figure, Good | None]]:
    """For each metric, what is averaged: the score, or else whether a verdict is the good one."""
    wanted = {each.record.template: each.record.label for each in sets}
    possible = {
        id: PossibleVerdicts.of_results(id, results[id])._replace(choices=each.choices)
        for id, each in wanted.items()
    }
    goods = good_verdicts(good, possible.values())
    numbers: dict[str, tuple[Figure, Good | None]] = {}
    for id, label in wanted.items():
        kind = {"passed": "boolean"}.get(possible[id].type, possible[id].type)
        if kind != label.type or (kind == "score" and possible[id].scale != label.scale):
            cause = f"the labels of {id} are each {label}, which its verdicts in this run are not"
            raise InputError(cause, "draw a new set with " + command("labels draw"), code="mismatched-runs")
        if kind == "score":
            numbers[id] = "mean score", None
        elif id in goods:
            numbers[id] = "win rate" if label.pair else "pass rate", goods[id]
        else:
            fix = "name the one to count with " + option("good", label.choices[0])
            raise InputError(f"{id} gives choices, which have no mean", fix, code="missing-option")
    return numbers


def _estimate(
    results: Sequence[Result], labels: LabelSet, figure: Figure, good: Good | None
) -> MetricEstimate:
    def read(verdict: Verdict) -> float | None:
        return good.merit(verdict) if good else verdict.score

    verdicts = [number for each in results if (number := read(each)) is not None]
    field = {"boolean": "passed", "score": "score", "choice": "choice"}[labels.record.label.type]
    sample = [each for each in sample_of(results, labels) if each.case in labels.labels]
    both = [
        (read(each), read(Verdict(**dict[str, Any]({field: labels.labels[each.case]})))) for each in sample
    ]
    labelled = [(verdict, label) for verdict, label in both if verdict is not None and label is not None]
    if len(labelled) < _FEWEST_LABELS:
        cause = f"{labels.name} has {counted(len(labelled), 'label')}, which is too few for an estimate"
        fix = (
            f"label {ENOUGH_CASES} cases or more; "
            + command("labels status", labels.name)
            + " shows the progress"
        )
        raise InputError(cause, fix, code="no-labels")
    alone = [label for _, label in labelled]
    if figure == "pass rate":
        found, interval = corrected_rate(verdicts, labelled), share_interval(int(sum(alone)), len(alone))
    else:
        scale = labels.record.label.scale if figure == "mean score" else UNIT_SCALE
        found, interval = corrected_mean(verdicts, labelled, scale), mean_interval(alone, scale)
    return MetricEstimate(
        figure=figure,
        good=good and str(good),
        judged=mean(verdicts),
        estimate=found.value,
        interval=found.interval,
        cases=len(verdicts),
        labels=len(labelled),
        labels_alone=Estimate(mean(alone), interval),
        method="PPI++, with a small-sample correction",
        narrow_with="labels" if found.from_labels > found.from_cases else "cases",
        least_margin=min(Z * sqrt(found.from_cases), (found.interval[1] - found.interval[0]) / 2),
        warnings=(*labels.warnings(), *_warnings(results, labels, len(labelled))),
    )


def _warnings(results: Sequence[Result], labels: LabelSet, count: int) -> Iterator[str]:
    if skipped := _many_unlabelled([labels]).get(labels.record.template):
        yield (
            f"The raters {'are split on, ' * bool(labels.split)}skipped, or have not reached, {skipped:,} of "
            f"the {len(labels.cases):,} drawn cases. "
            "If those are the hard ones, the estimate is off by more than its interval says."
        )
    if count < ENOUGH_CASES:
        yield f"With fewer than {ENOUGH_CASES} labels, the interval is only rough."
    if any(each.provenance and each.provenance.spec_hash != labels.record.spec_hash for each in results):
        yield (
            "The template has changed since these cases were drawn. If it was tuned on their labels, it "
            "suits them better than the other cases, and a new draw gives a truer interval."
        )


def _many_unlabelled(sets: Sequence[LabelSet]) -> dict[str, int]:
    counts = {each.record.template: (len(each.cases) - len(each.labels), len(each.cases)) for each in sets}
    return {id: lacking for id, (lacking, cases) in counts.items() if lacking > _MANY_SKIPPED * cases}


def _gates(
    name: str, limits: Mapping[str, float], metrics: Mapping[str, MetricEstimate]
) -> Iterator[GateLine]:
    figure, is_ceiling = _GATES[name], name.startswith("max")
    suited = [id for id, each in metrics.items() if each.figure == figure]
    for id in limits:
        if id not in (EVERY_METRIC, *metrics):
            cause = option(name) + f" names `{id}`, which has no labels here"
            raise InputError(cause, suggest(id, metrics), code="unknown-name")
        if id not in suited and (id != EVERY_METRIC or not suited):
            has = (metrics.get(id) or next(iter(metrics.values()))).figure
            other = next(gate for gate, own in _GATES.items() if own == has)
            cause = option(name) + f" holds a {figure}, and there is none here"
            raise InputError(cause, "try " + option(other), code="unmeasurable-gate")
    for id in suited:
        if (limit := limits.get(id, limits.get(EVERY_METRIC))) is None:
            continue
        end, percent = metrics[id].interval[is_ceiling], isinstance(limit, Percentage)
        holds, written = end <= limit if is_ceiling else end >= limit, in_unit(limit, percent=percent)
        found = f"a {figure} whose interval {'ends' if is_ceiling else 'starts'} at "
        yield GateLine(
            f"The whole interval at {'most' if is_ceiling else 'least'} {written}",
            id,
            found + in_unit(end, percent=percent, beside=limit),
            "passed" if holds else "failed",
            option(name, written),
        )
