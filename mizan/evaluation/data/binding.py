"""From records to tasks, gathering what is wrong with each."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import structs

from mizan.context import Context
from mizan.errors import InputError, MizanError
from mizan.evaluation.data.case_ids import CaseIds
from mizan.evaluation.data.columns import ColumnMatcher, column_letters
from mizan.evaluation.data.expected_cells import LabelWords, expects_numbers, read_cell
from mizan.evaluation.data.opening import OpenData, open_committed, open_data
from mizan.evaluation.data.records import BadRecord, Cell, Record, Records, RowPath, Unusable
from mizan.evaluation.jobs import Binder, Task
from mizan.evaluation.options import Options
from mizan.evaluation.rows import CASE_EXPECTED, CASE_ID, MOST_TEXT_BYTES, Given, Row, Stored, file_in
from mizan.evaluation.selection import Selection
from mizan.judges.base import Observer
from mizan.kinds.requests import Part
from mizan.messages import joined, option
from mizan.packs.model import DATA_URL
from mizan.sources.tree import Source
from mizan.text import counted, listed, shortened

_MOST_FAULTS = 10
_READ_TOGETHER = 200
# Bounds the look-up tables, which would otherwise cost more than they save where nothing repeats.
_MOST_SHARED, _MOST_SHARED_BYTES = 4096, 4 * 1024 * 1024


@dataclass(eq=False, repr=False)
class _Reading:
    """What the files of one run share."""

    matcher: ColumnMatcher
    options: Options
    selection: Selection
    ready: Mapping[tuple[str, str], Part] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ids = CaseIds(all_in_memory=self.selection.holds_all)
        self.words = LabelWords(self.options.label_map or {})


def data_tasks(
    context: Context, binder: Binder, shared: Row, options: Options, selection: Selection | None = None
) -> list[Task]:
    """A task for each row that `selection` keeps. Raises InputError unless all the data is sound."""
    matcher = ColumnMatcher(binder, options.columns or {}, shared.given, options.wanted_tags)
    ready = binder.read_once(structs.replace(shared, given=matcher.constants))
    reading = _Reading(matcher, options, Selection() if selection is None else selection, ready)
    notice, names, starts = (options.observer or Observer()).notice, [], []
    for data in open_data(context, matcher, options):
        names.append(data.name)
        starts.append(len(reading.selection))
        rows = _bind(data, reading)
        if rows.hollow:
            cause = f"{data.label} has {counted(rows.hollow, 'row')} with no input, from {rows.first_hollow}"
            options.doubt(f"{cause}. Such a row is judged as an empty answer.")
    if len(names) > 1 and (example := _tell_ids_apart(reading, names, starts)):
        notice(f"An id that is in several files is given its file's name, as in `{example}`.")
    for warning in matcher.warnings():
        notice(warning)
    if reading.words.is_unused:
        words = listed([shortened(each, 40) for each in options.label_map])
        notice(option("label_map") + f" changed nothing, since no row's `expected` is any of {words}.")
    return list(reading.selection.by_place.values())


def _tell_ids_apart(reading: _Reading, names: Sequence[str], starts: Sequence[int]) -> str:
    """Files often each count their rows from 1, and runs are compared by id. Gives an example, if any."""
    example = ""
    for place, task in reading.selection.by_place.items():
        for job in (job for job in task.jobs if reading.ids.is_in_several_files(job.case)):
            job.case = f"{Path(names[bisect(starts, place) - 1]).as_posix()}:{job.case}"
            example = example or shortened(job.case)
    return example


def tree_tasks(file: Source, binder: Binder, options: Options) -> list[Task]:
    """The same for a file or a label set in a commit, whose media come from that commit too."""
    reading = _Reading(ColumnMatcher(binder, {}, {}), options, Selection())
    _bind(open_committed(file, reading.matcher, options), reading)
    return list(reading.selection.by_place.values())


def _bind(data: OpenData, reading: _Reading) -> _Rows:
    rows, tasks = _Rows(data, reading), 0
    faults: list[MizanError] = []
    reading.ids.next_file()
    with closing(data.records) as records:
        for record in _read_ahead(records) if reading.selection.holds_all else records:
            try:
                reading.selection.offer(rows.task(record))
                tasks += 1
            except InputError as error:
                faults.append(error)
                if len(faults) > _MOST_FAULTS:
                    break
    # Where no row has the right keys, the fault is the file's, and once is enough.
    if len(faults) == 1 or (faults and not tasks and all(each.code == "unmatched-column" for each in faults)):
        raise faults[0]
    if faults:
        many = len(faults) > _MOST_FAULTS
        count = f"more than {_MOST_FAULTS} bad rows" if many else counted(len(faults), "bad row")
        lines = [f"{rows.label} has {count}, so nothing was run:", *map(str, faults[:_MOST_FAULTS])]
        raise InputError(joined("\n  ", lines), code="bad-data")
    if not tasks:
        raise InputError(f"{rows.label} has no rows", "add one for each case", code="no-cases")
    rows.require_mapped_columns()
    return rows


def _read_ahead(records: Records) -> Records:
    """Reading many and then binding them keeps the code of each step in the processor's caches."""
    while batch := list(islice(records, _READ_TOGETHER)):
        yield from batch


def as_tag(cell: Cell) -> str:
    """A medium that no input takes would only swell the run file."""
    if isinstance(cell, str):
        return shortened(cell, 60) if DATA_URL.match(cell) else cell
    if isinstance(cell, bytes):
        return counted(len(cell), "byte")
    return cell.uri if isinstance(cell, Stored) else cell.shown if isinstance(cell, Unusable) else str(cell)


class _Rows:
    """Makes the rows of one file. They share equal texts and equal tags, to keep a large run small."""

    def __init__(self, data: OpenData, reading: _Reading) -> None:
        self.label = data.label
        self.hollow, self.first_hollow = 0, ""
        """How many rows have nothing to judge, as a line of totals has, and where the first is."""
        self._matcher = matcher = reading.matcher
        self._unseen = list(matcher.mapped)
        self._header: Sequence[str] = ()
        self._first_misses: dict[RowPath, tuple[Record, str] | None] = {}
        """For each path, the first row and its role, until some row gives it a value."""
        self._data, self._reading = data, reading
        self._required = matcher.binder.required
        self._text_roles = {*matcher.binder.text_names, CASE_ID, CASE_EXPECTED}
        self._numeric = expects_numbers(matcher.binder.subject)
        self._shared_bytes = 0
        self._texts: dict[str, str] = {}
        self._tags: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}

    def task(self, record: Record | BadRecord) -> Task:
        if isinstance(record, BadRecord):
            raise InputError(record.cause, record.remedy, code=record.code).at(
                f"{self.label}, {record.place}"
            )
        try:
            return self._matcher.binder.task(self._row(record))
        except InputError as error:
            if error.code != "bad-label" or error.remedy or not self._is_word(record):
                raise
            remedy = "if it is your own word for one, give " + option("label_map", "LABEL", key="WORD")
            raise InputError(error.cause, remedy, code="bad-label") from None

    def _is_word(self, record: Record) -> bool:
        cell = self._value(record, record.layout.roles[CASE_EXPECTED], CASE_EXPECTED)
        return not any(map(str.isdigit, str(cell)))

    def require_mapped_columns(self) -> None:
        for path, miss in self._first_misses.items():
            if miss:
                raise self._no_match(miss[0], path, miss[1], "")
        if self._unseen:
            raise self._matcher.mismatch(self._header, self._unseen[:1], "key").at(self.label)

    def _row(self, record: Record) -> Row:
        roles = record.layout.roles
        if self._unseen:
            self._unseen, self._header = (
                [each for each in self._unseen if each not in roles],
                record.layout.header,
            )
        cells = {role: self._value(record, at, role) for role, at in roles.items()}
        case, expected = cells.pop(CASE_ID, ""), cells.pop(CASE_EXPECTED, "")
        expected = self._reading.words.label(str(expected))
        if not any(cells.values()):
            self.hollow, self.first_hollow = self.hollow + 1, self.first_hollow or record.place
        if not all(cells.values()):
            cells = {name: cell for name, cell in cells.items() if cell or name in self._required}
        return Row(
            given=cells | self._matcher.constants,
            id=self._id(record, str(case).strip()),
            expected=self._expected(record, expected) if expected else None,
            tags=self._tags_of(record),
            ready=self._reading.ready,
            find_file=self._find_file,
            decode=self._reading.options.decode,
            where=partial(self._where_role, record),
        )

    def _cell_by_path(self, record: Record, at: RowPath, role: str) -> Cell:
        cell = at.cell(record.by_name)
        if cell is None and role in self._required:
            advice = "to judge such a row as empty, end the path with `|| ''`"
            raise self._no_match(record, at, role, advice if role in self._text_roles else "")
        if at.found_nothing(cell):
            self._first_misses.setdefault(at, (record, role))
        else:
            self._first_misses[at] = None
        return "" if cell is None else cell

    def _no_match(self, record: Record, path: RowPath, role: str, advice: str) -> MizanError:
        return self._matcher.path_mismatch(path, record.by_name, role, advice).at(self._where(record, None))

    def _value(self, record: Record, at: int | RowPath, role: str) -> Given:
        cell = record.cells[at] if isinstance(at, int) else self._cell_by_path(record, at, role)
        if isinstance(cell, str):
            is_medium = role not in self._text_roles and DATA_URL.match(cell)
            return cell if is_medium else self._text(record, at, cell)
        if isinstance(cell, Unusable):
            raise InputError(cell.cause, cell.remedy, code="bad-data").at(self._where(record, at))
        return self._data.reach(self._data.folder / cell) if isinstance(cell, Path) else cell

    def _text(self, record: Record, at: int | RowPath, text: str) -> str:
        if text in self._texts:
            return self._texts[text]
        try:
            size = len(text) if text.isascii() else len(text.encode())
        except UnicodeEncodeError:
            cause = (
                f"{self._where(record, at)}: it holds half of a character, as where an emoji was cut in two"
            )
            raise InputError(cause, "remove that `\\u` escape", code="bad-data") from None
        if size > MOST_TEXT_BYTES:
            raise InputError(
                f"{self._where(record, at)}: it is over the limit of 8 MiB for a cell",
                "shorten it",
                code="bad-data",
            )
        if len(self._texts) >= _MOST_SHARED or self._shared_bytes > _MOST_SHARED_BYTES:
            self._texts, self._tags, self._shared_bytes = {}, {}, 0
        self._shared_bytes += size
        self._texts[text] = text
        return text

    def _id(self, record: Record, case: str) -> str | None:
        if case and (first := self._reading.ids.add(case, record.place)):
            raise InputError(
                f"{self._where_role(record, CASE_ID)}: duplicate id `{shortened(case, 60)}`, first on "
                f"{first}",
                "give each row its own, or rename the column to keep it as a tag",
                code="bad-data",
            )
        return case or None

    def _expected(self, record: Record, cell: str) -> Any:
        try:
            return read_cell(cell, self._numeric)
        except ValueError as error:
            raise InputError(
                f"{self._where_role(record, CASE_EXPECTED)}: {error}", code="bad-label"
            ) from None

    def _tags_of(self, record: Record) -> dict[str, str]:
        pairs = []
        for name, at in record.layout.tags.items():
            # A path that fails is refused, since its row would else be counted as having no such tag.
            cell = record.cells[at] if isinstance(at, int) else self._value(record, at, "")
            if text := as_tag(cell):
                pairs.append((name, self._text(record, at, text)))
        if len(self._tags) >= _MOST_SHARED:
            self._tags.clear()
        return self._tags.setdefault(tuple(pairs), dict(pairs))

    def _find_file(self, name: str) -> Path:
        # A sheet made on Windows has its separators.
        return self._data.reach(file_in(self._data.folder, name.replace("\\", "/")))

    def _where_role(self, record: Record, role: str | None) -> str:
        return self._where(record, record.layout.roles.get(role or ""))

    def _where(self, record: Record, at: int | RowPath | None) -> str:
        if at is None:
            return f"{self.label}, {record.place}"
        if not isinstance(at, int):
            return f"{self.label}, {record.place}, path `{at.text}`"
        name = shortened(record.layout.header[at], 60)
        return f"{self.label}, {record.place}, column {f'`{name}`' if name else column_letters(at)}"
