"""Reading an argument's value, as a program gives it or as a person types it.

A reader returns the value in its one form, or raises `BadValueError` with what to give instead.
"""

from __future__ import annotations

import codecs
import math
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple, TypeVar

from mizan.errors import InputError
from mizan.messages import option

Read = TypeVar("Read")
Reader = Callable[[Any], Read]

GIVE_DATASET = "give a path, several, rows such as [{'response': 'Hi'}], or a data frame"
EVERY_METRIC = "*"
_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}


class BadValueError(ValueError):
    """Apart from ValueError, which the caller's own code, such as a generator, may raise too."""


def checked(name: str, value: object, read: Reader[Read]) -> Read:
    try:
        return read(value)
    except BadValueError as error:
        shown = reprlib.repr(value)
        cause = option(name) + " can't be " + (f"this {type(value).__name__}" if "\n" in shown else shown)
        raise InputError(cause, str(error), code="bad-option") from None


def optional(read: Reader[Read]) -> Reader[Read | None]:
    return lambda value: None if value is None else read(value)


def text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValueError("give text")
    return value


def encoding(value: object) -> str:
    from charset_normalizer.utils import iana_name

    try:
        name = codecs.lookup(text(value)).name.removesuffix("-sig")
        b" ".decode(name, "replace")  # Some codecs, such as base64, give no text.
        return iana_name(name, strict=True)
    except (LookupError, ValueError):
        raise BadValueError("give the name of an encoding, such as cp1250, shift_jis or utf-8") from None


def switch(value: Any) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise BadValueError("give True or False")
    return bool(value)


def is_location(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and isinstance(os.fspath(value), str)


def location(value: Any) -> Any:
    if not is_location(value):
        raise BadValueError("give a path")
    with suppress(UnicodeEncodeError):
        if b"\0" not in os.fsencode(value):
            return value
    raise BadValueError("give a path with only characters that a file's name can have")


def number(least: float = -math.inf, most: float = math.inf, advice: str = "give a number") -> Reader[float]:
    def read(value: Any) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if (
                not isinstance(value, bool)
                and math.isfinite(found := float(value))
                and least <= found <= most
            ):
                return found
        raise BadValueError(advice)

    return read


def whole_number(least: float = -math.inf, most: float = math.inf) -> Reader[int]:
    bounds = f" from {least} to {most}" if most < math.inf else f", {least} or more" * (least > -math.inf)

    def read(value: Any) -> int:
        with suppress(TypeError, ValueError, OverflowError):
            exact = isinstance(value, str) or (not isinstance(value, bool) and int(value) == value)
            if exact and least <= int(value) <= most:
                return int(value)
        raise BadValueError(f"give a whole number{bounds}")

    return read


class Percentage(float):
    """A share that was written with `%`, and so is said back that way."""


def share(example: str = "0.9 or 90%") -> Reader[float]:
    advice = f"give a share from 0 to 1, such as {example}"

    def read(value: object) -> float:
        if isinstance(value, str) and value.strip().endswith("%"):
            return Percentage(number(0, 100, advice)(value.strip()[:-1]) / 100)
        return value if isinstance(value, Percentage) else number(0, 1, advice)(value)

    return read


def calls_a_second(value: object) -> float:
    advice = "give calls a second, such as 10, or a minute, such as 600/m"
    calls, _, unit = value.partition("/") if isinstance(value, str) else (value, "", "")
    if unit not in _SECONDS:
        raise BadValueError(advice)
    return number(1e-9, advice=advice)(calls) / _SECONDS[unit]


def part_of(value: Any) -> tuple[int, int]:
    with suppress(TypeError, ValueError):
        part, of = map(whole_number(0, 999_999), value.split("/") if isinstance(value, str) else value)
        if 1 <= part <= of:
            return part, of
    raise BadValueError("write it as I/N, such as 1/4, with I from 1 to N")


def several(read: Reader[Read]) -> Reader[tuple[Read, ...]]:
    """One alone counts as a list of one."""
    return lambda value: tuple(map(read, value if _is_collection(value) else [value]))


def named(read: Reader[Read]) -> Reader[dict[str, Read]]:
    def read_all(value: object) -> dict[str, Read]:
        if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
            raise BadValueError("give a mapping that has names as its keys")
        return {name: read(each) for name, each in value.items()}

    return read_all


def per_metric(read: Reader[Read]) -> Reader[dict[str, Read]]:
    """A value, `ID=VALUE`, a mapping from ids, or several of those. With no id it is for `EVERY_METRIC`."""

    def entries(value: object) -> Iterable[tuple[object, object]]:
        if isinstance(value, Mapping):
            return value.items()
        id, equals, rest = value.partition("=") if isinstance(value, str) else ("", "", "")
        return [(id, rest) if equals else (EVERY_METRIC, value)]

    def read_all(value: object) -> dict[str, Read]:
        found: dict[str, Read] = {}
        parts = value if isinstance(value, list | tuple) else [value]
        for id, each in (entry for part in parts for entry in entries(part)):
            if not isinstance(id, str) or not id.strip():
                raise BadValueError("name a metric by its id, such as acme/tone")
            if found.setdefault(id.strip(), read(each)) != read(each):
                whose = "" if id == EVERY_METRIC else f" for {id}"
                raise BadValueError(f"it is given more than once{whose}, so give the one that you mean")
        if not found:
            raise BadValueError("give a value, or leave it out")
        return found

    return read_all


def label_words(value: object) -> dict[str, str]:
    """As the text of cells, so that a program can give `{1: True}`."""
    plain = str | int | float | None
    if not isinstance(value, Mapping) or not all(
        isinstance(each, plain) for pair in value.items() for each in pair
    ):
        raise BadValueError(
            "give a mapping from each of your words to its label, such as {'A>B': 'BASELINE'}"
        )
    return {str(word).strip(): "" if label is None else str(label).strip() for word, label in value.items()}


def having(attribute: str, wanted: str) -> Reader[Any]:
    def read(value: object) -> Any:
        if not hasattr(value, attribute) or isinstance(value, type):
            raise BadValueError(f"give {wanted}")
        return value

    return read


class Dataset(NamedTuple):
    files: tuple[str, ...] = ()
    rows: tuple[object, ...] = ()
    piped: str | None = None
    """A copy of standard input, which the file `-` then stands for."""

    @property
    def name(self) -> str:
        names = ("standard input" if each == "-" and self.piped else each for each in self.files)
        return ", ".join(names) or f"{len(self.rows):,} rows in memory"


def dataset(value: Any) -> Dataset:
    """An iterator is read out here, since a regression test goes through the rows twice."""
    if isinstance(value, Dataset):
        return value
    given = (
        [value] if is_location(value) else _frame_rows(value) if hasattr(type(value), "columns") else value
    )
    if not _is_collection(given) or hasattr(given, "read"):
        raise BadValueError(GIVE_DATASET)
    items = tuple(map(_row_as_it_is_now, given))
    if items and all(map(is_location, items)):
        return Dataset(files=tuple(os.fspath(location(each)) for each in items))
    return Dataset(rows=items)


def _row_as_it_is_now(row: object) -> object:
    """A generator may fill one mapping over and over."""
    with suppress(RecursionError):
        return _copied(row)
    return row


def _copied(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _copied(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_copied, value))
    return copy(value) if isinstance(value, bytearray) or getattr(value, "ndim", False) else value


def from_numpy(value: Any) -> Any:
    """A NumPy scalar or array, or the like, as the Python values that it prints as."""
    if getattr(value, "ndim", 0):
        return [from_numpy(each) if hasattr(each, "tolist") else each for each in value]
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind == "f":
        return float(str(value))  # Widened, a float32's 0.1 is 0.10000000149011612.
    if kind in ("M", "m") and isinstance(value.tolist(), int):  # Python's times stop at microseconds.
        return value.astype(f"{kind}8[us]").tolist()
    return value.tolist()


def _frame_rows(frame: Any) -> Any:
    """Narrow floats are widened by way of their text, for the reason that `from_numpy` gives."""
    if hasattr(frame, "iter_rows"):
        narrow = [name for name, kind in frame.schema.items() if str(kind) == "Float32"]
        return frame.cast(dict.fromkeys(narrow, str)).cast(dict.fromkeys(narrow, float)).iter_rows(named=True)
    if not hasattr(frame, "convert_dtypes"):
        raise BadValueError("give a pandas or Polars data frame; a lazy one has to be collected first")
    # A named index is a column, such as `id`. One gap would turn a column of whole numbers into floats.
    lost = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = (frame.reset_index(lost) if lost else frame).convert_dtypes()
    if not frame.columns.is_unique:
        raise BadValueError("give each of its columns a name of its own")
    narrow = [name for name, kind in frame.dtypes.items() if str(kind) == "Float32"]
    frame = frame.astype(dict.fromkeys(narrow, "string")).astype(dict.fromkeys(narrow, "Float64"))
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
