"""Binding a row to a template or a set. Bad inputs are refused here, before any call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct, structs

from mizan.checks.bindings import sources_of
from mizan.errors import InputError
from mizan.evaluation.rows import CASE_EXPECTED, Row, fingerprint
from mizan.evaluation.sets import read_set_expected
from mizan.evaluation.targets import Subject
from mizan.kinds import kind_of
from mizan.kinds.base import Values
from mizan.kinds.expected import Expected, read_expected
from mizan.kinds.requests import Part
from mizan.messages import case_input, joined
from mizan.packs.discovery import Catalog
from mizan.packs.model import EvalSet, Input, Template
from mizan.text import listed, suggest


class Job(Struct, kw_only=True, eq=False):
    """One verdict to get."""

    case: str
    metric: str
    template: Template | None
    """None where no template has that id, which is an error result."""
    values: Values
    tags: Mapping[str, Any]
    expected: Expected = None
    set: str | None = None
    row: int = 1
    """Its case's place among all the cases of the run, which is set once they are chosen."""
    repeat: int = 0
    """Which asking of the same case this is. Each has a cache entry of its own."""
    fresh: bool = False
    """Whether the judge is asked whatever the cache holds. Such a reply is not kept."""
    flip: bool | None = None
    """Whether its pair is judged in both orders, where that is not left to the run and the template."""


class Task(Struct, eq=False):
    """One case: a job, or one for each member of a set."""

    jobs: tuple[Job, ...]
    eval_set: EvalSet | None = None
    expected: Expected = None
    """Of the set as a whole."""


_ReadValues = list[tuple[tuple[str, str], Part]]
"""Each after its name in the row, and the modality that it was read as."""


class _Reader(NamedTuple):
    """A template, and for each of its inputs the names under which a row may give it."""

    metric: str
    template: Template | None
    sources: Mapping[str, tuple[str, ...]]
    reads: tuple[Input, ...] = ()
    needs: tuple[str, ...] = ()


class Binder:
    """Turns rows into tasks for one template or set."""

    def __init__(self, subject: Subject, catalog: Catalog | None) -> None:
        self.subject = subject
        self._set = subject if isinstance(subject, EvalSet) else None
        if isinstance(subject, Template):
            self._readers = [_reader(subject, {each.name: (each.name,) for each in subject.inputs})]
        else:
            found = [(member, catalog and catalog.find(member.metric)) for member in subject.members]
            self._readers = [
                _reader(each, sources_of(subject, member, each))
                if isinstance(each, Template)
                else _Reader(member.metric, None, {})
                for member, each in found
            ]
        names = (name for reader in self._readers for each in reader.sources.values() for name in each)
        self.names = tuple(dict.fromkeys([*names, *(self._set.inputs if self._set else ())]))
        """Every field that a row may have."""
        self.required = frozenset(
            source for reader in self._readers for name in reader.needs for source in reader.sources[name]
        )
        """The fields that can fill a required input."""
        self.is_complete = all(reader.template for reader in self._readers)
        """Whether every member was found. One that wasn't may read fields that `names` lacks."""
        # Thousands of rows mostly have a handful of labels.
        self._read_label = lru_cache(maxsize=256)(self._read_expected)

    @property
    def templates(self) -> list[Template]:
        return [reader.template for reader in self._readers if reader.template]

    @property
    def text_names(self) -> set[str]:
        """The fields that some template reads as text."""
        return {
            name
            for reader in self._readers
            for each in (reader.template.inputs if reader.template else ())
            if each.modality == "text"
            for name in reader.sources[each.name]
        }

    def missing(self, given: Sequence[str] | Mapping[str, object]) -> list[str]:
        needed = (reader.sources[name] for reader in self._readers for name in reader.needs)
        return list(dict.fromkeys(each[0] for each in needed if not any(name in given for name in each)))

    def check_known(self, given: Iterable[str], row: Row | None = None) -> None:
        for name in given:
            if name not in self.names and self.is_complete:
                cause = f"{self.subject.id} has no input `{name}`"
                error = InputError(cause, suggest(name, self.names), code="unknown-input")
                raise row.placed(error, name) if row and row.where else error

    def read_once(self, shared: Row) -> dict[tuple[str, str], Part]:
        """`Row.ready` for values that every row will have."""
        ready: dict[tuple[str, str], Part] = {}
        row = structs.replace(shared, ready=ready)
        read: _ReadValues
        for reader in self._readers:
            _values(reader, row, read := [])
            ready.update(read)
        return ready

    def task(self, row: Row) -> Task:
        self._check_names(row)
        read: _ReadValues = []
        values = [_values(reader, row, read) for reader in self._readers]
        case = row.id or fingerprint({name: value for (name, _), value in read})
        expected = self._expected(row)
        own, set_id = (None, self._set.id) if self._set else (expected, None)
        jobs = []
        for reader, each in zip(self._readers, values, strict=True):
            # Members mostly read the same values, and one copy keeps a large run small.
            shared = values[0] if each is values[0] or [*each.items()] == [*values[0].items()] else each
            jobs.append(
                Job(
                    case=case,
                    metric=reader.metric,
                    template=reader.template,
                    values=shared,
                    tags=row.tags,
                    expected=own,
                    set=set_id,
                )
            )
        return Task(tuple(jobs), self._set, expected if self._set else None)

    def _check_names(self, row: Row) -> None:
        self.check_known(row.given, row)
        if not self.required <= row.given.keys() and (missing := self.missing(row.given)):
            fix = "add it to the case" if row.where else "give " + joined(" ", map(case_input, missing))
            raise row.placed(
                InputError(f"{self.subject.id} needs {listed(missing)}", fix, code="missing-input")
            )

    def _expected(self, row: Row) -> Expected:
        read = (
            self._read_label if row.expected is None or isinstance(row.expected, str) else self._read_expected
        )
        try:
            return read(row.expected)
        except ValueError as error:
            raise row.placed(
                InputError(f"`expected` can't be met: {error}", code="bad-label"), CASE_EXPECTED
            ) from None

    def _read_expected(self, written: Any) -> Expected:
        if isinstance(self.subject, Template):
            return read_expected(self.subject, written)
        return read_set_expected(self.subject, written)


def orphan_task(row: Row, metric: str) -> Task:
    """For a case whose template isn't there."""
    case = row.id or fingerprint({name: str(each) for name, each in row.given.items()})
    return Task((Job(case=case, metric=metric, template=None, values={}, tags=row.tags),))


def _reader(template: Template, sources: Mapping[str, tuple[str, ...]]) -> _Reader:
    kind = kind_of(template)
    reads = tuple(each for each in template.inputs if each.name in kind.reads(template))
    return _Reader(template.id, template, sources, reads, kind.needs(template))


def _values(reader: _Reader, row: Row, read: _ReadValues) -> Values:
    """Each value that the template reads. They are also added to `read`."""
    values = {}
    for declared in reader.reads:
        for source in reader.sources[declared.name]:
            if source in row.given:
                if (value := _value(reader, declared, row, source)) is not None:
                    values[declared.name] = value
                    read.append(((source, declared.modality), value))
                break
    return values


def _value(reader: _Reader, declared: Input, row: Row, source: str) -> Part | None:
    """None for a medium that is left out."""
    try:
        given = row.given[source]
        if declared.modality == "text" or not isinstance(given, str) or given.strip():
            return row.value(source, declared.modality)
        if declared.name in reader.needs:
            remedy = f"give the path or gs:// URI of the {declared.modality}"
            raise InputError("it is empty", remedy, code="missing-input")
    except InputError as error:
        raise row.placed(error, source) from None
    return None
