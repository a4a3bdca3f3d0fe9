"""What a caller may choose about a run. Keyword arguments, flags and their help all come from here."""

# Each `declared` gives a field, not a shared default.
# ruff: noqa: RUF009

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from threading import Event
from typing import Any, NamedTuple

from mizan import arguments
from mizan.arguments import BadValueError, Reader, location, named, share, switch, text, whole_number
from mizan.context import Location
from mizan.errors import InputError, StoppedError
from mizan.evaluation.budget import read_budget
from mizan.judges.base import Observer
from mizan.judges.function import JudgeFunction
from mizan.messages import option
from mizan.packs.library import Library
from mizan.packs.model import MOST_SAMPLES, Definition, EvalSet, Template
from mizan.results.gates import LIMIT_OPTIONS, Gates, gates_from
from mizan.text import decode

MOST_CONCURRENCY = 1024
MOST_FRAMES = 100

InputValue = Location | bytes


class Declaration(NamedTuple):
    read: Reader[Any]
    about: str
    value_name: str
    """What stands for its value in help. A switch has none."""


def declared(read: Reader[Any], value_name: str = "", about: str = "", *, default: Any = None) -> Any:
    return field(default=default, metadata={Declaration: Declaration(read, about, value_name)})


def declared_switch(about: str, *, default: bool | None = False) -> Any:
    return declared(switch, "", about, default=default)


def _target(value: object) -> Any:
    if not (isinstance(value, Library | Definition) or arguments.is_location(value)):
        raise BadValueError("give a path, a git URL, an id, or a library, template or set that `load` gave")
    return location(value) if arguments.is_location(value) else value


def _input_value(value: object) -> Any:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if not arguments.is_location(value):
        raise BadValueError(f"give each input as a str, a Path or bytes, not of type {type(value).__name__}")
    return value if isinstance(value, str) else location(value)


def _judge(value: object) -> Any:
    if not (isinstance(value, str) or callable(value)):
        raise BadValueError("give a judge's name, or a function that takes a question")
    return value


def _observer(value: object) -> Observer:
    """What it has no method for goes unheard."""
    if isinstance(value, Observer):
        return value
    arguments.having("notice", "an instance of `mizan.Observer`")(value)
    whole = Observer()
    heard = (name for name in vars(Observer) if not name.startswith("_") and hasattr(value, name))
    vars(whole).update({name: getattr(value, name) for name in heard})
    return whole


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    """What every kind of run takes. None stands for an option's default.

    An option typed as `Any` is given in several forms, such as 0.9 or "90%", and is kept in one.
    """

    target: Location | Library | Template | EvalSet | None = declared(_target)
    fields: Mapping[str, InputValue] | None = declared(
        named(_input_value), "NAME=VALUE", "An input: text, or a medium's path or URI."
    )
    _: KW_ONLY
    metric: str | None = declared(text, "ID", "Run this template or set of the target, or of the workspace.")
    eval_set: Location | None = declared(
        location, "PATH|ID", "Run all the members of this set, and combine their scores."
    )
    ref: str | None = declared(text, "REF", "Read the pack at this branch, tag or commit.")
    offline: bool = declared_switch("Use the cached copy of a git URL, and fetch nothing.")
    gcs: Mapping[str, str] | None = declared(named(text), "NAME=URI", "A medium in Cloud Storage.")
    baseline: InputValue | None = declared(
        _input_value, "VALUE", "What there is now: text, or a medium's path or URI."
    )
    candidate: InputValue | None = declared(_input_value, "VALUE", "What may replace it.")
    data: Any = declared(
        arguments.dataset,
        "FILE",
        "A table, a log, a folder of media or a quoted pattern; - is standard input. Repeatable.",
    )
    """A path, several, mappings or a data frame. Once read, it is a `Dataset`."""
    columns: Mapping[str, str] | None = declared(
        named(text),
        "INPUT=COLUMN",
        "Fill an input, `id` or `expected` from a column, or a JMESPath such as output.text.",
    )
    label_map: Any = declared(
        arguments.label_words, "WORD=LABEL", "Read this word in `expected` as that label. Repeatable."
    )
    sheet: str | None = declared(text, "NAME", "The sheet of a workbook to read.")
    encoding: str | None = declared(
        arguments.encoding, "NAME", "Read data and text files in this encoding, such as cp1250."
    )
    limit: int | None = declared(whole_number(1), "N", "Run only the first N cases.")
    sample: int | None = declared(whole_number(1), "N", "Run only N cases, taken at random.")
    seed: int | None = declared(whole_number(), "S", "Decides which cases the sample has. By default, 0.")
    judge: str | JudgeFunction | None = declared(_judge, "NAME", "Use this judge, not the configured one.")
    model: str | None = declared(text, "NAME", "Use this model, or tuned endpoint, not the template's.")
    sampling_count: int | None = declared(
        whole_number(1, MOST_SAMPLES), "N", "Ask N times, and take the mean or the majority."
    )
    flip: bool | None = declared_switch("Judge a pair in both orders, or only as given.", default=None)
    frames: int | None = declared(
        whole_number(1, MOST_FRAMES), "N", "Show an image judge N frames of each video, without its sound."
    )
    rubric_detail: bool = declared_switch("Give a score and a reason for each criterion.")
    raw: bool = declared_switch("Keep the judge's raw output.")
    concurrency: int | None = declared(
        whole_number(1, MOST_CONCURRENCY), "N", "How many calls to make at once."
    )
    rate: Any = declared(arguments.calls_a_second, "N[/m]", "The most calls a second, or a minute.")
    cache: bool = declared_switch("Ask afresh, and keep no reply.", default=True)
    max_cost: Any = declared(read_budget, "USD", "Stop, as incomplete, before the calls cost more than this.")
    max_errors: int | None = declared(whole_number(0), "N", "Allow up to N missing verdicts.")
    by: str | None = declared(text, "TAG", "Split the summary by a tag, or a column or path of the data.")
    out: Location | None = declared(location, "FILE", "Write the run file here, not under .mizan/runs.")
    save: bool = declared_switch("Write the run file under the workspace's .mizan/runs.")
    observer: Observer | None = declared(_observer, about="Hears notices and progress.")
    stop: Event | None = declared(
        arguments.having("is_set", "a `threading.Event`"), about="Another thread sets it to end the run."
    )
    media_within: Sequence[Location] | None = declared(
        arguments.several(location), about="The only folders whose files the data may name."
    )
    media_among: Location | None = declared(
        location, about="A folder in which a file that the data names is also found by the end of its path."
    )

    def __post_init__(self) -> None:
        for name, declaration in declarations(type(self)).items():
            value, default = getattr(self, name), self.__dataclass_fields__[name].default
            if value is not default:
                read = default if value is None else arguments.checked(name, value, declaration.read)
                object.__setattr__(self, name, read)
        if self.limit is not None and self.sample is not None:
            cause = option("limit") + " takes the first rows, and " + option("sample") + " random ones"
            raise InputError(cause, "give one of the two", code="conflicting-options")
        if self.seed is not None and self.sample is None:
            cause = option("seed") + " decides which rows " + option("sample") + " takes"
            raise InputError(cause, "give " + option("sample") + " too", code="missing-option")
        for name in ("columns", "label_map", "sheet"):
            if self.data is None and getattr(self, name):
                cause = option(name) + " says how to read data"
                raise InputError(cause, "give some with " + option("data"), code="missing-option")

    def doubt(self, message: str) -> None:
        """What a program must hear of even without an observer, such as a file that may be misread."""
        if self.observer:
            self.observer.notice(message)
        else:
            warnings.warn(message, stacklevel=_level_of_program())

    def decode(self, data: bytes, name: str) -> str:
        return decode(data, name, self.encoding, self.doubt)

    @property
    def wanted_tags(self) -> tuple[str, ...]:
        """The columns and paths of the data that each case must carry as tags, under these names."""
        return () if self.by is None else (self.by,)

    @property
    def input_files(self) -> list[Location]:
        """The files that the run was told to read, which no output may replace."""
        values = (*(self.fields or {}).values(), self.baseline, self.candidate)
        paths = (each for each in values if isinstance(each, os.PathLike))
        return [*(self.data.files if self.data else ()), *paths]

    def unless_stopped(self) -> None:
        if self.stop and self.stop.is_set():
            raise StoppedError("the run was stopped")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EvaluationOptions(Options):
    """For a run that gates hold to limits."""

    min_score: Any = declared(
        arguments.per_metric(arguments.number()),
        "[ID=]X",
        "Fail if a mean score is below X. With ID=, for that metric alone; repeatable.",
    )
    min_pass_rate: Any = declared(
        arguments.per_metric(share()),
        "[ID=]SHARE",
        "Fail if a smaller share of cases match their labels. With no labels, count those that pass.",
    )
    max_pass_rate: Any = declared(
        arguments.per_metric(share("0.05 or 5%")),
        "[ID=]SHARE",
        "Fail if a larger share of verdicts are true, as for a detector.",
    )
    min_win_rate: Any = declared(
        arguments.per_metric(share("0.55 or 55%")),
        "[ID=]SHARE",
        "Fail if the candidate wins a smaller share of pairs. A tie is half a win.",
    )
    shard: Any = declared(arguments.part_of, "I/N", "Run only part I of N, from 1.")

    @property
    def gates(self) -> Gates:
        return gates_from({name: getattr(self, name) for name in LIMIT_OPTIONS}, self.max_errors)


def declarations(kind: type[Options]) -> dict[str, Declaration]:
    """By the option's name."""
    fields = kind.__dataclass_fields__.values()
    return {each.name: each.metadata[Declaration] for each in fields if each.metadata}


def _level_of_program() -> int:
    """The `stacklevel` at which the caller's warning names the line that called Mizan."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("mizan."):
        level, frame = level + 1, frame.f_back
    return level
