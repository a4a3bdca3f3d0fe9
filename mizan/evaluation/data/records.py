"""What every format is read into."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from mizan.diagnostics import KeyPath
from mizan.errors import ErrorCode, ErrorKind
from mizan.evaluation.rows import Given


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Unusable:
    """A cell that has no value to judge, though it may still be a tag."""

    shown: str
    cause: str
    remedy: str


Cell = Given | Unusable


class RowPath(Protocol):
    """A way into a row's nested values."""

    text: str

    def reads(self, name: str) -> bool:
        """Whether it looks into this key or column."""

    def cell(self, row: Mapping[str, Any]) -> Cell | None:
        """None where it matches nothing."""

    def found_nothing(self, cell: Cell | None) -> bool:
        """A filter that lets nothing through gives an empty list, which is a fair value for some rows."""


class Layout(NamedTuple):
    """What each column is for."""

    header: Sequence[str]
    roles: Mapping[str, int | RowPath]
    """The column or the path of each input, and of the case's id and expected value."""
    tags: Mapping[str, int | RowPath]


class Record(NamedTuple):
    place: str
    """As the user's editor or spreadsheet has it, such as `row 7`."""
    layout: Layout
    cells: Sequence[Cell]
    nested: Sequence[Any] = ()
    """What the cells were made from, where the format has more than text."""

    @property
    def by_name(self) -> dict[str, Any]:
        return dict(zip(map(str.strip, self.layout.header), self.nested or self.cells, strict=False))


class BadRecord(NamedTuple):
    place: str
    cause: str
    remedy: str | None = None
    code: ErrorCode | ErrorKind = "bad-data"


Records = Generator[Record | BadRecord, None, None]


AsCell = Callable[[KeyPath, Any], Cell]
"""Gives the cell of a value that isn't text, from its key path in the row and the value."""
PlacedObject = tuple[str, Any, AsCell]
"""A row's place, its data, and the way to its values as they were typed."""
