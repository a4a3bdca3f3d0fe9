"""The limits that a user asks a run to meet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from mizan.arguments import EVERY_METRIC, Percentage
from mizan.errors import InputError
from mizan.kinds.base import VerdictType
from mizan.kinds.expected import is_comparable
from mizan.messages import either, option
from mizan.results.headline import GateLine
from mizan.results.intervals import mean
from mizan.results.result import Outcome, Result, SetResult, by_threshold
from mizan.results.summary import grouped, win_of
from mizan.results.wording import in_unit
from mizan.text import counted, suggest

# Enough places for any real figure, and few enough that 0.7999999999999999 meets a limit of 0.8.
PLACES = 12
# With fewer, an interval is so wide that the figure in it misleads.
ENOUGH_CASES = 30
Measure = Literal["score", "expected", "passed", "wins", "accuracy", "kappa"]
_FIGURES: dict[Measure, str] = {
    "score": "a mean score",
    "expected": "a pass rate",
    "passed": "a pass rate",
    "wins": "a win rate",
    "accuracy": "an accuracy",
    "kappa": "a kappa",
}


@dataclass(frozen=True, slots=True)
class Limit:
    option: str
    """Such as `min_score`."""
    metric: str
    value: float
    in_percent: bool = False

    @property
    def as_typed(self) -> float:
        return Percentage(self.value) if self.in_percent else self.value


@dataclass(frozen=True, slots=True, kw_only=True)
class Gates:
    """The limits that a run was asked to meet."""

    min_score: float | None = None
    min_pass_rate: float | None = None
    max_errors: int | None = None
    max_pass_rate: float | None = None
    min_win_rate: float | None = None
    per_metric: tuple[Limit, ...] = ()
    """For its metric, each takes the place of the limit of the same name above."""

    def __post_init__(self) -> None:
        if self.min_pass_rate is not None and not 0 <= self.min_pass_rate <= 1:
            cause = option("min_pass_rate") + f" is {self.min_pass_rate:g}"
            raise InputError(cause, "give a share from 0 to 1, such as 0.9", code="bad-option")
        if any(each.option not in _READERS for each in self.per_metric):
            raise InputError("a limit is of no known gate", code="bad-option")


def gates_from(given: Mapping[str, Mapping[str, float] | None], max_errors: int | None) -> Gates:
    """`given` has each option's limits by metric."""
    limits = [_limit(name, *each) for name, values in given.items() for each in (values or {}).items()]
    general: dict[str, Any] = {each.option: each.as_typed for each in limits if each.metric == EVERY_METRIC}
    named = tuple(each for each in limits if each.metric != EVERY_METRIC)
    return Gates(**general, max_errors=max_errors, per_metric=named)


def limits_of(gates: Gates) -> Iterator[Limit]:
    for name in _READERS:
        if (value := getattr(gates, name)) is not None:
            yield _limit(name, EVERY_METRIC, value)
        yield from (each for each in gates.per_metric if each.option == name)


def _limit(name: str, metric: str, value: float) -> Limit:
    return Limit(name, metric, float(value), isinstance(value, Percentage))


@dataclass(frozen=True, slots=True)
class GateResult:
    """A limit on one metric, and what was measured against it."""

    gate: str
    """Such as `min-score`."""
    metric: str
    value: float | None
    """None where there is no verdict to go by, which never passes."""
    limit: float
    measure: Measure
    cases: int | None = None
    """How many the value rests on. An earlier release's calibration doesn't say."""
    labelled: int = 0
    """How many of those a pass rate counted by their label, and not by their verdict."""
    left_out: int = 0
    """Cases that have a verdict, and that this gate can't count."""
    in_percent: bool = False
    """Whether the limit was written with `%`."""
    named: bool = False
    """Whether the limit was given for this metric alone."""
    missing: int = 0
    """Verdicts that it lacks, and that nothing excuses. It can still fail, but it can't pass."""

    @property
    def is_ceiling(self) -> bool:
        return self.gate.startswith("max-")

    @property
    def verdict(self) -> Outcome:
        # Every verdict may be there, and kappa still not be defined.
        unmeasured: Outcome = "failed" if self.measure == "kappa" else "incomplete"
        value, limit = self.value and round(self.value, PLACES), round(self.limit, PLACES)
        higher, lower = (limit, value) if self.is_ceiling else (value, limit)
        found = by_threshold(higher, lower) or unmeasured
        return "incomplete" if self.missing and found == "passed" else found

    @property
    def found(self) -> str:
        if self.value is None:
            return "no kappa that can be measured" if self.measure == "kappa" else "no verdict to go by"
        shown = in_unit(round(self.value, PLACES), percent=self.in_percent, beside=self.limit)
        figure = f"{_FIGURES[self.measure]} of {shown}"
        if self.cases is None or self.measure == "score":
            return figure
        if self.measure not in ("passed", "expected"):
            return f"{figure} on {counted(self.cases, 'case')}"
        how = "passing" if not self.labelled else "as expected"
        if 0 < self.labelled < self.cases:
            how = f"as expected or, for the {self.cases - self.labelled:,} with no label, passing"
        return f"{figure}, with {round(self.value * self.cases):,} of {self.cases:,} {how}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"verdict": self.verdict}


def gate_line(gate: GateResult) -> GateLine:
    limit = in_unit(gate.limit, percent=gate.in_percent)
    side = "at most" if gate.is_ceiling else "at least"
    rule = f"{_FIGURES[gate.measure].partition(' ')[2].capitalize()} {side} {limit}"
    asked = option(gate.gate.replace("-", "_"), limit, key=gate.metric if gate.named else None)
    return GateLine(rule, gate.metric or "the run", gate.found, gate.verdict, asked)


def set_gate_lines(sets: Sequence[SetResult]) -> Iterator[GateLine]:
    for id, cards in grouped(sets, lambda each: each.set).items():
        if gated := [each for each in cards if each.gate and each.threshold is not None]:
            verdicts = [each.verdict for each in gated]
            verdict: Outcome = (
                "incomplete" if "incomplete" in verdicts else "failed" if "failed" in verdicts else "passed"
            )
            found = f"{verdicts.count('passed'):,} of {counted(len(gated), 'case')} at or above its threshold"
            yield GateLine(f"Every case at least {gated[0].threshold:g}", id, found, verdict)


class _GateReading(NamedTuple):
    """What a gate reads of one metric or set: a number for each verdict, or None where it can't count it."""

    measure: Measure
    values: Sequence[float | None]
    labelled: int = 0


class Gated(NamedTuple):
    """A metric or a set, and the verdicts that came, if it has run."""

    id: str
    scores: bool
    passes: bool
    has_labels: bool
    is_pair: bool = False
    verdicts: Sequence[Result | SetResult] = ()

    @classmethod
    def giving(cls, id: str, gives: VerdictType | None, *, has_labels: bool, is_pair: bool) -> Gated:
        return cls(id, gives in ("score", "passed"), gives == "passed", has_labels, is_pair)


def _mean_score(gated: Gated) -> _GateReading | None:
    return _GateReading("score", [each.score for each in gated.verdicts]) if gated.scores else None


def _pass_rate(gated: Gated) -> _GateReading | None:
    """A labelled case counts by its label, and any other by its verdict."""
    if not (gated.passes or gated.has_labels):
        return None
    values = [
        each.meets_expected if is_comparable(each.expected) else _passed(each) for each in gated.verdicts
    ]
    labelled = sum(each.meets_expected is not None for each in gated.verdicts)
    return _GateReading("expected" if gated.has_labels else "passed", values, labelled)


def _detection_rate(gated: Gated) -> _GateReading | None:
    """By the verdicts alone, since nobody wants a ceiling on agreeing with the labels."""
    return _GateReading("passed", list(map(_passed, gated.verdicts))) if gated.passes else None


def _win_rate(gated: Gated) -> _GateReading | None:
    wins = [win_of(each) for each in gated.verdicts if isinstance(each, Result)]
    return _GateReading("wins", wins) if gated.is_pair else None


class _GateReader(NamedTuple):
    read: Callable[[Gated], _GateReading | None]
    measure: Measure
    """What it would have measured, where it can read nothing."""
    needs: str
    remedy: str = "leave it out"


# By its field in `Gates`.
_READERS = {
    "min_score": _GateReader(
        _mean_score,
        "score",
        "a template that gives a score",
        "try " + option("min_pass_rate") + ", with `expected`",
    ),
    "min_pass_rate": _GateReader(
        _pass_rate,
        "passed",
        "`expected` values, or a template that passes or fails",
        either("give the cases labels", "leave it out"),
    ),
    "max_pass_rate": _GateReader(_detection_rate, "passed", "a template that passes or fails"),
    "min_win_rate": _GateReader(_win_rate, "wins", "a template that compares a pair"),
}
LIMIT_OPTIONS = tuple(_READERS)


def require_measurable(limits: Iterable[Limit], metrics: Sequence[Gated]) -> None:
    """A gate with nothing to measure could only pass."""
    for limit in limits:
        reader, asked = _READERS[limit.option], option(limit.option)
        meant = [each for each in metrics if limit.metric in (each.id, EVERY_METRIC)]
        if not meant:
            known = list(dict.fromkeys(each.id for each in metrics))
            cause = asked + f" names `{limit.metric}`, which this run doesn't measure"
            raise InputError(cause, suggest(limit.metric, known), code="unmeasurable-gate")
        if not any(map(reader.read, meant)):
            whose = "" if limit.metric == EVERY_METRIC else f" for {limit.metric}"
            raise InputError(asked + f"{whose} needs {reader.needs}", reader.remedy, code="unmeasurable-gate")


def check_gates(gates: Gates, results: Sequence[Result], sets: Sequence[SetResult]) -> list[GateResult]:
    checked = []
    for limit in limits_of(gates):
        reader = _READERS[limit.option]
        if limit.metric == EVERY_METRIC:
            meant, lacking = _as_wholes(reader, results, sets), ""
            apart = {each.metric for each in gates.per_metric if each.option == limit.option}
        else:
            meant = [each for each in all_gated(results, sets) if each.id == limit.metric]
            lacking, apart = limit.metric, set()
        found = [(each.id, reading) for each in meant if (reading := reader.read(each))]
        for id, reading in found or [(lacking, _GateReading(reader.measure, ()))]:
            checked += [_held_to(limit, id, reading)] if id not in apart else []
    return checked


def all_gated(results: Sequence[Result], sets: Sequence[SetResult]) -> list[Gated]:
    """Whatever a limit can name: each metric, be it a set's member or not, and each set."""
    return [*_of_metrics(results), *(_of_set(*each) for each in grouped(sets, lambda each: each.set).items())]


def _as_wholes(reader: _GateReader, results: Sequence[Result], sets: Sequence[SetResult]) -> list[Gated]:
    """A set is gated as a whole, since its members may be on any scale, unless only they can be read."""
    found = list(_of_metrics([each for each in results if not each.set]))
    for id, cards in grouped(sets, lambda each: each.set).items():
        whole, members = _of_set(id, cards), [member for each in cards for member in each.members]
        found += [whole] if reader.read(whole) else _of_metrics(members)
    return found


def _held_to(limit: Limit, metric: str, reading: _GateReading) -> GateResult:
    values = [each for each in reading.values if each is not None]
    return GateResult(
        limit.option.replace("_", "-"),
        metric,
        mean(values) if values else None,
        limit.value,
        reading.measure,
        cases=len(values),
        labelled=reading.labelled,
        left_out=len(reading.values) - len(values),
        in_percent=limit.in_percent,
        named=limit.metric != EVERY_METRIC,
    )


def _of_metrics(results: Sequence[Result]) -> Iterator[Gated]:
    for metric, group in grouped(results, lambda each: each.metric).items():
        made = next((each.provenance for each in group if each.provenance), None)
        gives = made.verdict_type if made else None
        labels = gives != "output" and any(is_comparable(each.expected) for each in group)
        gated = Gated.giving(metric, gives, has_labels=labels, is_pair=bool(made and made.pair))
        yield gated._replace(verdicts=[each for each in group if not each.error])


def _of_set(id: str, cards: Sequence[SetResult]) -> Gated:
    labels = any(is_comparable(each.expected) for each in cards)
    whole = [each for each in cards if each.verdict != "incomplete"]
    return Gated(id, True, cards[0].threshold is not None, labels, verdicts=whole)


def _passed(verdict: Result | SetResult) -> bool | None:
    if isinstance(verdict, Result):
        return verdict.passed
    return None if verdict.verdict is None else verdict.verdict == "passed"
