"""One verdict, or the reason that it is missing, with what made it."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from mizan import records
from mizan.errors import ErrorKind
from mizan.kinds.base import Verdict, VerdictType
from mizan.packs.model import Scale
from mizan.results.model_names import is_same_model

Status = Literal["ok", "error", "skipped"]
Outcome = Literal["passed", "failed", "incomplete"]


class MediumField(dict[str, str | None]):
    """What a result keeps of a medium: its `type`, `location` and `sha256`."""

    content: bytes | None = None
    """Of one that has no file, so that a report can show it. No run file holds this."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a verdict is missing."""

    kind: ErrorKind
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    """The template and the judge behind a result. The judge's fields are None where none was needed."""

    template: str
    version: str
    spec_hash: str
    commit: str | None
    dirty: bool | None
    kind: str
    verdict_type: VerdictType
    scale: Scale | None = None
    best_score: float | None = None
    """Where the best score is not the highest, that score."""
    pair: Sequence[str] | None = None
    """The baseline's and the candidate's inputs, where it compares two."""
    judge: str | None = None
    model: str | None = None
    """The one that was asked for."""
    served_model: str | None = None
    """The one that answered, where the judge says. If a verdict's calls differ, each, with commas between."""
    adaptations: tuple[str, ...] = ()
    """How the request was changed to suit the judge."""
    service: str | None = None
    location: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.scale and max(abs(self.scale.min), abs(self.scale.max)) > sys.float_info.max:
            raise ValueError("the scale is out of range")

    @property
    def credit(self) -> str | None:
        """The model, for people: the one that answered, where that is not the one that was asked for."""
        if self.model and self.served_model and not is_same_model(self.model, self.served_model):
            return f"{self.served_model} (asked for as {self.model})"
        return self.model

    def to_json(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__}
        scale = self.scale and {"min": self.scale.min, "max": self.scale.max}
        return data | {"scale": scale, "adaptations": list(self.adaptations)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Provenance:
        return records.from_json(cls, data)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(Verdict):
    """One template on one case. Unless `status` is `ok` it has no score, choice or output."""

    case: str
    metric: str
    status: Status
    row: int = 1
    """The case's place among all the cases of the run, from 1."""
    repeat: int = 0
    """Which asking of the case this is, from 0."""
    error: Failure | None = None
    expected: Any = None
    meets_expected: bool | None = None
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """What was judged: text, or for media `{"type", "location"}`."""
    tags: Mapping[str, Any] = field(default_factory=dict)
    set: str | None = None
    """The set that it ran as a member of."""
    raw: tuple[str, ...] | None = None
    cached: bool = False
    provenance: Provenance | None = None
    """None only where the template was not found."""
    tokens: Mapping[str, int] | None = None
    seconds: float | None = None
    """How long the judge took, over all the calls of this verdict."""
    cost: float | None = None
    """What this run paid for it, in US dollars, so nothing for a cached call. None where that is unknown."""
    full_cost: float | None = None
    """The same, with its cached calls priced too."""

    def to_json(self) -> dict[str, Any]:
        made = self.provenance and self.provenance.to_json() | usage_json(self)
        return verdict_json(self) | {"provenance": made}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Result:
        made = data["provenance"]
        usage = {name: made and made[name] for name in ("tokens", "seconds")}
        costs = {name: made and made.get(name) for name in ("cost", "full_cost")}
        return records.from_json(cls, {**data, **usage, **costs})


@dataclass(frozen=True, slots=True, kw_only=True)
class SetResult:
    """A set's members on one case, combined."""

    case: str
    set: str
    score: float | None
    verdict: Outcome | None
    """None where every member has a verdict and there is no threshold."""
    method: str
    threshold: float | None
    gate: bool
    normalize: bool
    members: tuple[Result, ...] = field(repr=False)
    weights: tuple[float, ...] = field(repr=False)
    lacks_required: bool = False
    expected: Any = None
    meets_expected: bool | None = None

    @property
    def row(self) -> int:
        return self.members[0].row

    def excused(self) -> SetResult:
        """By the members that have a score, for a run that allows as many missing verdicts as it has."""
        if self.verdict != "incomplete" or self.lacks_required or self.score is None:
            return self
        return replace(self, verdict=by_threshold(self.score, self.threshold))

    def to_json(self) -> dict[str, Any]:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "weights"}
        members = zip(self.members, self.weights, strict=True)
        named = [{"metric": each.metric, "weight": weight} for each, weight in members]
        return data | {"row": self.row, "members": named}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], members: Sequence[Result]) -> SetResult:
        weights = [each["weight"] for each in data["members"]]
        return records.from_json(cls, {**data, "members": members, "weights": weights})


def is_yes_or_no(made: Provenance) -> bool:
    """Unlike a score that passes by reaching a threshold."""
    return made.verdict_type == "passed" and made.kind not in ("computation", "prebuilt", "set")


def by_threshold(score: float | None, threshold: float | None) -> Outcome | None:
    return None if score is None or threshold is None else "passed" if score >= threshold else "failed"


def usage_json(result: Result) -> dict[str, Any]:
    """What is stored with the provenance, and differs from result to result."""
    return {
        "tokens": result.tokens,
        "seconds": result.seconds,
        "cost": result.cost,
        "full_cost": result.full_cost,
    }


def verdict_json(result: Result) -> dict[str, Any]:
    """All but the provenance, which a run file's writer encodes once for many results."""
    return {
        "case": result.case,
        "metric": result.metric,
        "row": result.row,
        "repeat": result.repeat,
        "status": result.status,
        "score": result.score,
        "passed": result.passed,
        "choice": result.choice,
        "output": result.output,
        "explanation": result.explanation,
        "criteria": result.criteria and [asdict(each) for each in result.criteria],
        "samples": result.samples and list(result.samples),
        "probabilities": result.probabilities,
        "consistent": result.consistent,
        "orders": result.orders and list(result.orders),
        "error": result.error and asdict(result.error),
        "warnings": list(result.warnings),
        "expected": result.expected,
        "meets_expected": result.meets_expected,
        "fields": result.fields,
        "tags": result.tags,
        "set": result.set,
        "raw": result.raw and list(result.raw),
        "cached": result.cached,
    }
