"""A verdict as an answer to its label, as calibration and comparison both read it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mizan.kinds.base import UNIT_SCALE
from mizan.results.cost import spending
from mizan.results.intervals import Interval
from mizan.results.result import Failure, Result, SetResult, is_yes_or_no
from mizan.results.run import Run

_A_SCORE = "a score"


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure, and how far off it may be."""

    value: float
    interval: Interval | None = None
    """95%."""


def judged(run: Run) -> list[Result]:
    """A case's label is about its set as a whole, so the set stands in for its members."""
    return [*(each for each in run.results if not each.set), *map(_as_result, run.sets)]


def label_of(answer: Any) -> str | None:
    """A class's name. A score has none."""
    return str(answer).lower() if isinstance(answer, bool) else answer if isinstance(answer, str) else None


def answer_of(result: Result) -> Any:
    """Its verdict, in the terms of its label where it has one."""
    if result.choice is not None:
        return result.choice
    by_passing = isinstance(result.expected, bool) or (result.expected is None and result.passed is not None)
    return result.passed if by_passing else result.output if result.score is None else result.score


def unlike_sorts(results: Iterable[Result]) -> tuple[str, str] | None:
    """Two sorts of verdict among them that can't be averaged or subtracted, in words.

    A score with no known scale suits any other, since a template may have gained its scale later.
    """
    sorts = list(dict.fromkeys(filter(None, map(_sort_of, results))))
    if any(each.startswith(f"{_A_SCORE} from") for each in sorts):
        sorts = [each for each in sorts if each != _A_SCORE]
    return (sorts[0], sorts[1]) if len(sorts) > 1 else None


def _sort_of(result: Result) -> str | None:
    made = result.provenance
    if made is None:
        return None
    if made.kind != "set" and made.verdict_type in ("choice", "output"):
        return "a choice" if made.verdict_type == "choice" else "free output"
    if is_yes_or_no(made):
        return "a yes or no"
    return f"{_A_SCORE} from {made.scale.min:g} to {made.scale.max:g}" if made.scale else _A_SCORE


def is_number_label(expected: Any) -> bool:
    return isinstance(expected, int | float) and not isinstance(expected, bool)


def distance(result: Result) -> float | None:
    """How far a score is from its label, or from the nearer end of its range."""
    if result.score is None:
        return None
    if isinstance(result.expected, Mapping) and "scoreRange" in result.expected:
        low, high = result.expected["scoreRange"]
        return float(max(low - result.score, result.score - high, 0))
    return abs(result.score - result.expected) if is_number_label(result.expected) else None


def _as_result(card: SetResult) -> Result:
    members, whole = card.members, card.verdict != "incomplete"
    made = [each.provenance for each in members if each.provenance]
    scales = {UNIT_SCALE} if card.normalize else {each.scale for each in made}
    scale = scales.pop() if len(scales) == 1 and card.method != "sum" else None
    failure = next(
        (each.error for each in members if each.error), Failure("empty", "a member has no verdict")
    )
    return Result(
        case=card.case,
        metric=card.set,
        row=card.row,
        repeat=members[0].repeat,
        status="ok" if whole else "error",
        error=None if whole else failure,
        score=card.score if whole else None,
        passed=card.verdict == "passed" if whole and card.verdict else None,
        explanation="\n".join(f"{each.metric}: {each.explanation}" for each in members if each.explanation),
        expected=card.expected,
        meets_expected=card.meets_expected,
        fields={name: value for each in members for name, value in each.fields.items()},
        tags=members[0].tags,
        provenance=replace(made[0], template=card.set, kind="set", scale=scale, pair=None) if made else None,
        cached=all(each.cached for each in members if each.seconds is not None),
        tokens=dict(sum((Counter(each.tokens) for each in members), Counter())) or None,
        cost=spending(members).cost,
        full_cost=spending(members, with_cached=True).cost,
        seconds=max((each.seconds for each in members if each.seconds is not None), default=None),
    )
