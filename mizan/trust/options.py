"""The options of the runs that test a judge."""

# Each `declared` gives a field, not a shared default.
# ruff: noqa: RUF009

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mizan import arguments
from mizan.arguments import BadValueError, location, named, share, text, whole_number
from mizan.errors import InputError
from mizan.evaluation.options import Declaration, Options, declared, declared_switch
from mizan.evaluation.ranking.options import GoodOptions
from mizan.messages import option
from mizan.results.probing import PROBES
from mizan.text import suggest

MOST_REPEATS = 100


def _raters(value: object) -> str:
    if not 0 < len(name := " ".join(text(value).split())) <= 200:
        raise BadValueError("name the people, the model or the data set, in up to 200 characters")
    return name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RecordOptions(Options):
    """For a run whose figures can be evidence."""

    record: bool = declared_switch("Keep the figures in the pack, as the template's evidence.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CalibrationOptions(RecordOptions):
    """For holding a judge to labels."""

    models: Sequence[str] = declared(
        arguments.several(text), "NAME", "Use this model. Give several to compare them.", default=()
    )
    repeat: int = declared(
        whole_number(1, MOST_REPEATS),
        "N",
        "Judge every case N times, to see how much verdicts vary.",
        default=1,
    )
    min_accuracy: Any = declared(share(), "SHARE", "Fail below this accuracy.")
    min_kappa: float | None = declared(
        arguments.number(-1, 1, "kappa is at most 1, so try 0.6"),
        "X",
        "Fail below this kappa; for scores, weighted.",
    )
    labelled_by: str | None = declared(
        _raters, "WHO", "Who gave the labels, for the evidence. By default, a label set's raters."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.labelled_by and not self.record:
            cause = option("labelled_by") + " goes into the evidence, and none is being recorded"
            raise InputError(cause, "give " + option("record") + " too", code="missing-option")


def _drop(value: object) -> float:
    if (found := share("0.05 or 5%")(value)) < 1:
        return found
    raise BadValueError("that is 100%, which no drop can pass, so try 1%")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegressionOptions(Options):
    """For comparing templates with their versions in a commit."""

    against: str = field(
        metadata={Declaration: Declaration(text, "Compare with where this branch left REF.", "REF")}
    )
    max_drop: Any = declared(
        _drop,
        "SHARE",
        "Fail on any larger drop: of accuracy or a pass rate, or for scores, as a share of the scale.",
    )
    base_data: Any = declared(
        named(arguments.several(location)),
        "ID=FILE",
        "More cases for ID, from FILE as the base commit has it.",
    )


def _probe(value: object) -> str:
    if (name := text(value)) not in PROBES:
        raise BadValueError(suggest(name, PROBES))
    return name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbeOptions(GoodOptions, RecordOptions):
    """For trying to fool a judge."""

    answer: Any = declared(
        arguments.per_metric(text),
        "[ID=]INPUT",
        "The input to change, if not the only text input, `response`, or a pair's candidate.",
    )
    probes: Sequence[str] = declared(
        arguments.several(_probe), "NAME", "Run only this probe. Repeatable.", default=()
    )
    max_fooled: Any = declared(
        share("0.1 or 10%"), "SHARE", "Fail if any probe fools the judge in a larger share of cases."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in (each for each in ("out", "save", "by", "raw") if getattr(self, each)):
            cause = option(name) + " is for a run, and the cases that a probe changes make none"
            raise InputError(cause, "leave it out", code="unused-option")
