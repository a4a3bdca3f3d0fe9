"""The figures of one metric over many results. Missing verdicts are counted, and never averaged."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from mizan.arguments import checked, text
from mizan.errors import InputError
from mizan.kinds.replies import match_choice
from mizan.results.cost import spending
from mizan.results.intervals import Interval, mean, mean_interval, share_interval, unanimous_interval
from mizan.results.result import Result
from mizan.text import suggest

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
UNTAGGED = "(none)"
_WINS = {"CANDIDATE": 1.0, "TIE": 0.5, "BASELINE": 0.0}


@dataclass(frozen=True, slots=True)
class Share:
    """So many cases, out of so many."""

    hits: int
    of: int

    @classmethod
    def among(cls, answers: Iterable[bool | None]) -> Share | None:
        """Over the answers that are not None; None if there are no such."""
        counts = Counter(answers)
        total = counts[True] + counts[False]
        return cls(counts[True], total) if total else None

    @property
    def value(self) -> float:
        return self.hits / self.of

    @property
    def interval(self) -> Interval | None:
        return share_interval(self.hits, self.of)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"value": self.value, "interval": self.interval}


@dataclass(frozen=True, slots=True)
class WinRate:
    """The candidate's, with a tie as half a win."""

    wins: int
    ties: int
    losses: int

    @classmethod
    def among(cls, results: Iterable[Result]) -> WinRate | None:
        counts = Counter(map(win_of, results))
        found = counts[1], counts[0.5], counts[0]
        return cls(*found) if any(found) else None

    @property
    def of(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def value(self) -> float:
        return (self.wins + self.ties / 2) / self.of

    @property
    def interval(self) -> Interval | None:
        """Wilson's. Ties vary less than wins and losses do, so with them it errs on the wide side."""
        return share_interval(self.wins + self.ties / 2, self.of)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"value": self.value, "interval": self.interval}


def win_of(result: Result) -> float | None:
    """None unless it is a pair's verdict."""
    return _WINS.get(result.choice or "") if result.provenance and result.provenance.pair else None


@dataclass(frozen=True, slots=True, kw_only=True)
class MetricSummary:
    """One template's or set's figures over a run."""

    n: int
    """How many verdicts there are. Those that are missing are in `errors`."""
    errors: int
    mean: float | None
    """Of the scores; for a yes-or-no verdict, so the share that passed."""
    interval: Interval | None
    passed: Share | None
    meets_expected: Share | None
    choices: Mapping[str, int]
    tokens: Mapping[str, int]
    """Spent in this run, so none for a cached verdict."""
    cost: float | None = None
    """Likewise, in US dollars. None where any verdict's is unknown."""
    win_rate: WinRate | None = None

    def to_json(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__}
        shares = ("passed", "meets_expected", "win_rate")
        return data | {name: data[name] and data[name].to_json() for name in shares}


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def find_tag(name: str, tagged: Iterable[Mapping[str, Any]]) -> str:
    """The tag as the data spells it, whatever the letter case and spaces of `name`."""
    known = list(dict.fromkeys(tag for tags in tagged for tag in tags))
    if tag := match_choice(checked("by", name, text), known):
        return tag
    raise InputError(f"no case has the tag `{name}`", suggest(name, known), code="unknown-name")


def by_tag(results: Sequence[Result], name: str) -> dict[str, list[Result]]:
    tag = find_tag(name, (each.tags for each in results))
    return grouped(results, lambda each: tag_text(each.tags.get(tag)) or UNTAGGED)


def tag_text(value: Any) -> str:
    return (
        value.strip()
        if isinstance(value, str)
        else ""
        if value is None
        else json.dumps(value, ensure_ascii=False)
    )


def summarize_by_tag(results: Sequence[Result], name: str) -> dict[str, dict[str, MetricSummary]]:
    return {value: summarize_by_metric(group) for value, group in by_tag(results, name).items()}


def split_by_tag(results: Sequence[Result], name: str) -> dict[str, dict[str, MetricSummary]]:
    """For each metric, its figures at each of the tag's values."""
    groups = sorted(summarize_by_tag(results, name).items(), key=lambda each: each[0].casefold())
    return {
        metric: {value: metrics[metric] for value, metrics in groups if metric in metrics}
        for metric in dict.fromkeys(each.metric for each in results)
    }


def summarize_by_metric(results: Iterable[Result]) -> dict[str, MetricSummary]:
    return {metric: summarize(each) for metric, each in grouped(results, lambda each: each.metric).items()}


def summarize(results: Sequence[Result]) -> MetricSummary:
    verdicts = [each for each in results if each.status == "ok"]
    scores = [each.score for each in verdicts if each.score is not None]
    tokens: Counter[str] = Counter()
    for result in results:
        if result.tokens and not result.cached:
            tokens.update(result.tokens)
    return MetricSummary(
        n=len(verdicts),
        errors=len(results) - len(verdicts),
        mean=mean(scores) if scores else None,
        interval=_interval(scores, results[0]),
        passed=Share.among(each.passed for each in verdicts),
        meets_expected=Share.among(each.meets_expected for each in verdicts),
        choices=dict(Counter(each.choice for each in verdicts if each.choice is not None).most_common()),
        tokens=dict(tokens),
        cost=spending(results).cost,
        win_rate=WinRate.among(verdicts),
    )


def _interval(scores: Sequence[float], example: Result) -> Interval | None:
    scale = example.provenance.scale if example.provenance else None
    if scale and (scale.min, scale.max) == (0, 1) and set(scores) <= {0, 1}:
        return share_interval(scores.count(1), len(scores))
    if len(scores) > 1 and len(set(scores)) == 1:
        return unanimous_interval(scores[0], len(scores), scale) if scale else None
    return mean_interval(scores, scale)
