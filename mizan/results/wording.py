"""How verdicts and figures are worded, alike in a terminal and in a report."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mizan.results.intervals import Interval, mean
from mizan.results.result import Outcome, Result, SetResult, is_yes_or_no
from mizan.results.summary import MetricSummary, Share, tag_text
from mizan.text import counted, late_pattern, shortened

_BY_THRESHOLD = {
    "passed": "at or above the threshold",
    "failed": "below the threshold",
    "incomplete": "incomplete",
}
_MOST_CHOICES = 4
_LONGEST_REASON = 400
_LONGEST_OPENING = 60
# A case with no id goes by a digest of its inputs. A ranking numbers repeats, and joins a pair.
_DIGEST = late_pattern(r"(?:(?!\d{12})[0-9a-f]{12}(?:-\d+)?(?: vs |$))+")


def number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 3):g}"


def interval(bounds: Interval | None) -> str:
    return f"{bounds[0]:z.2f} to {bounds[1]:z.2f}" if bounds else "-"


def percent(value: float) -> str:
    """A near miss is never shown as none or all."""
    return f"{value:.0%}" if value in (0, 1) or 0.01 <= value <= 0.99 else f"{value:.2%}"


def in_unit(value: float, *, percent: bool, beside: float | None = None) -> str:
    """A limit in full; or a figure `beside` its limit, with as many places as keep it on its side of that."""
    if beside is not None:
        rounded = (round(value, places) for places in range(3, 13))
        side = (value > beside, value < beside)
        value = next((each for each in rounded if (each > beside, each < beside) == side), value)
    return f"{value * 100:z.12g}%" if percent else f"{value:z.12g}"


def share(part: Share | None) -> str:
    return f"{part.hits:,}/{part.of:,} ({percent(part.value)})" if part else "-"


def score_on_scale(score: float, result: Result) -> str:
    made = result.provenance
    if not made or not made.scale:
        return number(score)
    best = "" if made.best_score is None else f", {made.best_score:g} is best"
    return f"{number(score)} ({made.scale}{best})"


def value(answer: Any) -> str:
    if isinstance(answer, Mapping):
        return " to ".join(map(number, answer.get("scoreRange", ())))
    if isinstance(answer, bool):
        return "true" if answer else "false"
    return number(answer) if isinstance(answer, float) else str("" if answer is None else answer)


def probabilities(result: Result) -> str:
    """The likeliest first, without those that would round to nothing."""
    ranked = sorted((result.probabilities or {}).items(), key=lambda each: -each[1])
    return ", ".join(f"{answer}: {percent(chance)}" for answer, chance in ranked if chance >= 0.01)


def reason(result: Result, *, indent: int | None = None) -> str:
    if result.error:
        return result.error.message
    if result.output is not None:
        return json.dumps(result.output, ensure_ascii=False, indent=indent)
    return (result.explanation or "").strip()


def warnings_of(result: Result) -> tuple[str, ...]:
    """Its own, and one for a request that was changed, which only its provenance records."""
    steps = ", ".join(result.provenance.adaptations) if result.provenance else ""
    return (*result.warnings, *[f"the request was adapted to suit the judge ({steps})"] * bool(steps))


def by_warning(results: Iterable[Result]) -> list[tuple[str, list[Result]]]:
    """Each warning with the results that have it, the commonest first."""
    found: dict[str, list[Result]] = {}
    for result in results:
        for warning in warnings_of(result):
            found.setdefault(warning, []).append(result)
    return sorted(found.items(), key=lambda each: -len(each[1]))


def verdict_text(result: Result) -> str:
    if result.error:
        return f"{result.status}: {result.error.kind}"
    if result.choice is not None:
        return result.choice + (" (inconsistent)" if result.consistent is False else "")
    if result.score is None:
        return "output" if result.output is not None else "raw output"
    if result.passed is None:
        return score_on_scale(result.score, result)
    # A yes or no is not coloured as good or bad: for a detector, true is the bad outcome.
    if result.provenance and is_yes_or_no(result.provenance):
        return value(result.passed)
    return f"{score_on_scale(result.score, result)}, {'passed' if result.passed else 'failed'}"


def metric_result(summary: MetricSummary) -> str:
    lines = []
    if summary.choices:
        counts = [f"{choice} {count:,}" for choice, count in summary.choices.items()]
        lines.append(", ".join(counts[:_MOST_CHOICES] + ["…"] * (len(counts) > _MOST_CHOICES)))
    if summary.win_rate and (bounds := summary.win_rate.interval):
        lines.append(f"win rate {percent(summary.win_rate.value)} ({' to '.join(map(percent, bounds))})")
    if summary.mean is not None and not (summary.passed and summary.passed.value == summary.mean):
        lines.append(
            f"mean {summary.mean:.2f}" + (f" ({interval(summary.interval)})" if summary.interval else "")
        )
    if summary.passed and (bounds := summary.passed.interval):
        lines.append(f"{percent(summary.passed.value)} pass ({' to '.join(map(percent, bounds))})")
    return "\n".join(lines) or "-"


def card_outcome(card: SetResult) -> tuple[str, Outcome] | None:
    """Its words and their colour. A label outranks the threshold: a bad case is right to fall below it."""
    if card.meets_expected is not None:
        return ("As labelled", "passed") if card.meets_expected else ("Not as labelled", "failed")
    return card.verdict and (card.verdict.capitalize(), card.verdict)


def set_facts(cards: Sequence[SetResult]) -> str:
    scores = [each.score for each in cards if each.score is not None and each.verdict != "incomplete"]
    verdicts = Counter(each.verdict for each in cards if each.verdict)
    facts = [f"mean score {mean(scores):.2f}"] if scores else []
    facts += [f"{count:,} {_BY_THRESHOLD[verdict]}" for verdict, count in verdicts.items()]
    if met := Share.among(each.meets_expected for each in cards):
        facts.append(f"{met.hits:,} of {met.of:,} as labelled")
    return ", ".join([counted(len(cards), "case"), *facts])


def case_line(result: Result) -> str:
    """A result and its reason, for a log or a test's failure."""
    wanted = f", expected {value(result.expected)}" if result.meets_expected is False else ""
    why = reason(result) if result.error else shortened(reason(result), _LONGEST_REASON)
    line = f"{result.case} ({result.metric}): {verdict_text(result)}{wanted}"
    return f"{line}: " + why if why else line


def has_own_id(case: str) -> bool:
    return not _DIGEST.fullmatch(case)


def case_name(result: Result | SetResult) -> str:
    return result.case if has_own_id(result.case) else f"Row {result.row:,}"


def opening(result: Result) -> str:
    """The start of each input, by which a reader knows the case."""
    return " · ".join(shortened(field_name(each), _LONGEST_OPENING) for each in result.fields.values())


def case_cell(result: Result) -> str:
    """For a table that has no other place for the inputs."""
    return result.case if has_own_id(result.case) else f"{case_name(result)}: {opening(result)}"


def field_name(field: Any) -> str:
    """A local medium goes by its file's name: its folder means nothing to whoever is sent a report."""
    text = field_text(field)
    return re.split(r"[/\\]", text)[-1] if is_medium(field) and not text.startswith("gs://") else text


def is_medium(field: Any) -> bool:
    return isinstance(field, Mapping) and isinstance(field.get("location"), str)


def field_text(field: Any) -> str:
    return field if isinstance(field, str) else field["location"] if is_medium(field) else tag_text(field)
