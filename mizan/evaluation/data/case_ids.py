"""The ids that the rows of a run's files have had so far."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqlite3 import Connection

_MOST_IN_MEMORY = 20_000


class _Sighting(NamedTuple):
    file: int
    place: str
    is_shared: bool


class CaseIds:
    """A log that is sampled may have millions, so all but the latest go to a temporary file."""

    def __init__(self, *, all_in_memory: bool) -> None:
        """`all_in_memory` is for a run that holds every row there anyway."""
        self._all_in_memory = all_in_memory
        self._file = 0
        self._latest: dict[str, _Sighting] = {}
        self._earlier: Connection | None = None

    def next_file(self) -> None:
        self._file += 1

    def add(self, id: str, place: str) -> str | None:
        """Where the same file had it before, if it did."""
        last = self._last(id)
        if last and last.file == self._file:
            return last.place
        self._latest[id] = _Sighting(self._file, place, last is not None)
        if len(self._latest) >= _MOST_IN_MEMORY and not self._all_in_memory:
            self._put_away()
        return None

    def is_in_several_files(self, id: str) -> bool:
        return bool((last := self._last(id)) and last.is_shared)

    def _last(self, id: str) -> _Sighting | None:
        if id in self._latest or self._earlier is None:
            return self._latest.get(id)
        found = self._earlier.execute("SELECT file, place, shared FROM ids WHERE id = ?", (id,)).fetchone()
        return _Sighting(*found) if found else None

    def _put_away(self) -> None:
        if self._earlier is None:
            import sqlite3

            # With no name, it is a file that goes away by itself.
            self._earlier = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._earlier.close)
            self._earlier.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, file, place, shared) WITHOUT ROWID")
        with self._earlier:
            rows = ((id, *each) for id, each in sorted(self._latest.items()))
            self._earlier.executemany("REPLACE INTO ids VALUES (?, ?, ?, ?)", rows)
        self._latest.clear()
