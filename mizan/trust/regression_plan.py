"""Which templates changed since a commit, and the cases to run both of their versions on.

A pack's cases are the base commit's, so that a change can't pass by deleting or relabelling the hard ones.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from mizan.changes.history import History, definitions, is_under
from mizan.changes.levels import compare
from mizan.changes.spec_hash import spec_hash
from mizan.diagnostics import InvalidPackError
from mizan.errors import InputError
from mizan.evaluation.jobs import Binder, Task
from mizan.evaluation.options import Options
from mizan.evaluation.readiness import require_whole_cases
from mizan.evaluation.rows import Row, case_row, fingerprint
from mizan.evaluation.targets import Subject, Target, refuse_to_run, require_readable
from mizan.evaluation.tasks import ready_binder
from mizan.packs.discovery import Catalog, Pack
from mizan.packs.model import EvalSet
from mizan.results.comparison.figures import CaseChanges
from mizan.results.comparison.matching import CaseKey, keyed
from mizan.text import counted, shortened
from mizan.trust.regression_data import LabelFiles

TasksOf = Callable[[Target], list[Task]]
Rows = dict[CaseKey, Row]
_NO_CASES = "it changed, and the base commit has no cases for it, so there are too few to tell"


@dataclass
class RegressionPlan:
    old: list[Task] = field(default_factory=list)
    new: list[Task] = field(default_factory=list)
    """The same cases as `old`, in the same order."""
    added: list[Task] = field(default_factory=list)
    """New cases, for the new versions alone."""
    new_labels: dict[tuple[str, str], object] = field(default_factory=dict)
    """By metric and case, for those that were relabelled."""
    cases: dict[str, CaseChanges] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    """The old id, by the new."""
    skipped: dict[str, str] = field(default_factory=dict)
    incomparable: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def plan_regression(
    target: Target, history: History, options: Options, from_data: TasksOf | None, labels: LabelFiles
) -> RegressionPlan:
    """`from_data` binds a data file, where one was given in place of the packs' cases."""
    now, base, plan = history.now, history.then, RegressionPlan()
    require_readable(now)
    subjects = _subjects(target, history, on_data=from_data is not None)
    cases = _Cases(now), _Cases(base)
    gone = _Gone(history.gone(), *cases)
    for new in subjects:
        old = history.earlier(new) or gone.before_renaming(new)
        if old is None:
            if (namesake := base.find(new.id)) and history.later(namesake) is None:
                plan.incomparable[new.id] = compare(namesake, new).reasons[0].message
            else:
                plan.skipped[new.id] = "it is new, so there is nothing to compare it with"
            continue
        plan.renamed |= {new.id: old.id} if old.id != new.id else {}
        planned = len(plan.old)
        if not from_data:
            _plan_on_cases(plan, old, new, *cases, options)
        if new.id not in plan.skipped and _changed(old, new, base, now):
            if from_files := from_data or labels.of(old.id, new.id):
                _plan_on_data(plan, Target(base, old), Target(now, new), from_files)
            if len(plan.old) == planned and new.id not in plan.incomparable:
                plan.skipped.setdefault(new.id, _NO_CASES)
    if not (target.named or from_data):
        accounted = {*plan.renamed.values(), *plan.incomparable}
        removed = (old.id for old in history.was_named if not (history.later(old) or old.id in accounted))
        plan.skipped |= dict.fromkeys(removed, "it was removed")
    return plan


def _subjects(target: Target, history: History, *, on_data: bool) -> list[Subject]:
    if target.named:
        return [target.named]
    now = target.catalog
    if any(now.find(old.id) is None for old in history.was_named):
        refuse_to_run(now.source.title, history.new_links())
    everything = list(definitions(now.packs))
    # A path that holds only cases stands for their pack.
    subjects = [each for each in everything if is_under(each, now.focus or "")] or everything
    ids = {each.id for each in subjects}
    subjects += filter(None, (history.later(old) for old in history.was_named if old.id not in ids))
    if not on_data:
        return subjects
    # The data is for one of them, and where only one has changed, that is the one.
    changed = [each for each in subjects if _changed(history.earlier(each), each, history.then, history.now)]
    return changed if len(changed) < 2 else [target.subject()]


class _Gone:
    """The templates and sets whose id is no more, by what a renamed one would still have."""

    def __init__(self, gone: Iterable[Subject], now: _Cases, base: _Cases) -> None:
        self._now = now
        self._gone = list(gone)
        self._cases = [base.contents(each) for each in self._gone]
        self._by_mark: dict[tuple[type, str, str], list[int]] = {}
        for index, old in enumerate(self._gone):
            marks = [("slug", _slug(old)), ("spec", spec_hash(old))]
            if not base.catalog.pack_of(old).one_file:
                marks += [("file", old.document.file.path), ("file name", _file_name(old))]
            for mark in (*marks, *(("case", each) for each in self._cases[index])):
                self._by_mark.setdefault((type(old), *mark), []).append(index)

    def before_renaming(self, new: Subject) -> Subject | None:
        """The one that had its file or its slug, or else the most of its cases, or else its file's name."""
        if not self._gone:
            return None

        def having(kind: str, *marks: str) -> list[int]:
            return [index for mark in marks for index in self._by_mark.get((type(new), kind, mark), ())]

        cases = self._now.contents(new)
        likely = (
            having("file", new.document.file.path) + having("slug", _slug(new))
            or [index for index in having("spec", spec_hash(new)) if cases & self._cases[index]]
            or sorted(set(having("case", *cases)))
            or having("file name", _file_name(new))
        )
        return self._gone[max(likely, key=lambda index: len(cases & self._cases[index]))] if likely else None


def _file_name(subject: Subject) -> str:
    return subject.document.file.path.rpartition("/")[2]


def _slug(subject: Subject) -> str:
    return subject.id.partition("/")[2]


def _changed(old: Subject | None, new: Subject | None, base: Catalog, now: Catalog) -> bool:
    """In what it asks or computes; a set also by its members."""
    if old is None or new is None:
        return old is not new
    members = (
        [each.metric for each in new.members if each.metric != new.id] if isinstance(new, EvalSet) else []
    )
    found = [(base.find(each), now.find(each)) for each in members]
    return compare(old, new).level in ("major", "minor") or any(
        (was is None or member is None or compare(was, member).level in ("major", "minor"))
        and was is not member
        for was, member in found
    )


class _Cases:
    """One side's cases, read once for each pack."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._named = set(catalog.packs)
        self._by_neighbour: dict[Pack | None, dict[str | None, list[Row]]] = {}
        self._whole: set[Pack | None] = set()

    def of(self, subject: Subject) -> list[Row]:
        neighbour = self._neighbour(subject)
        if neighbour not in self._by_neighbour:
            packs = [neighbour, *self.catalog.packs] if neighbour else self.catalog.packs
            rows = self._by_neighbour[neighbour] = {}
            for case, home, metric in Target(replace(self.catalog, packs=packs, focus=None)).cases():
                rows.setdefault(metric, []).append(case_row(case, home))
        return self._by_neighbour[neighbour].get(subject.id, [])

    def contents(self, subject: Subject) -> set[str]:
        return {_content_id(row.given) for row in self.of(subject)}

    def require_whole(self, subject: Subject) -> None:
        if (neighbour := self._neighbour(subject)) not in self._whole:
            require_whole_cases(Target(self.catalog, subject))
            self._whole.add(neighbour)

    def _neighbour(self, subject: Subject) -> Pack | None:
        """Its pack, unless that is among those that were named, whose cases all count together."""
        pack = self.catalog.pack_of(subject)
        return None if pack in self._named else pack


def _content_id(given: Mapping[str, object]) -> str:
    """The same for both versions, whichever of its fields each reads."""
    return fingerprint({name: str(value) for name, value in given.items()})


def _aligned(old: Sequence[Row], new: Sequence[Row]) -> tuple[Rows, Rows, dict[str, str]]:
    """Both sides by case and under the old fields' names, and the new name of each renamed field."""
    was, now = _values_by_field(old), _values_by_field(new)
    renames: dict[str, str] = {}
    for name in (each for each in was if each not in now):
        free = (each for each in now if each not in was and each not in renames.values())
        shared = {each: len(was[name] & now[each]) for each in free}
        if any(shared.values()):
            renames[name] = max(shared, key=shared.__getitem__)
    old_names = {renamed: name for name, renamed in renames.items()}

    def by_case(rows: Iterable[Row]) -> Rows:
        # A field that is new doesn't make a case without an id another case.
        named = (
            structs.replace(
                row, id=row.id or _content_id({name: row.given[name] for name in was if name in row.given})
            )
            for row in rows
        )
        return dict(keyed((row.id or "", row) for row in named))

    return by_case(old), by_case(_with_names(row, old_names) for row in new), renames


def _values_by_field(rows: Iterable[Row]) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for row in rows:
        for name, value in row.given.items():
            values.setdefault(name, set()).add(str(value))
    return values


def _with_names(row: Row, names: Mapping[str, str]) -> Row:
    return structs.replace(row, given={names.get(name, name): value for name, value in row.given.items()})


def _plan_on_cases(
    plan: RegressionPlan, old: Subject, new: Subject, now: _Cases, base: _Cases, options: Options
) -> None:
    before, after, renames = _aligned(base.of(old), now.of(new))
    removed = tuple(case for case, number in before if (case, number) not in after)
    changed, old_tasks = _changed(old, new, base.catalog, now.catalog), {}
    if changed:
        try:
            old_tasks = _runnable(before, old, base.catalog, options)
            if broken := len(before) - len(old_tasks):
                plan.left_out.append(
                    f"{new.id} has {counted(broken, 'case')} that can't run at the base commit"
                )
            before = {key: before[key] for key in old_tasks}
        except (InputError, InvalidPackError) as error:
            plan.skipped[new.id] = f"the old version can't be run: {shortened(error.cause, 300)}"
    kept = {key: row for key, row in after.items() if key in before and not _rewritten(before[key], row)}
    added = [row for key, row in after.items() if key not in kept]
    relabelled = [row for key, row in kept.items() if row.expected != before[key].expected]
    if changes := CaseChanges(_ids(added), _ids(relabelled), removed):
        plan.cases[new.id] = changes
    if not changed:
        # The next change will be held only to what this one leaves.
        if lost := len(before) - len(kept) + len(relabelled):
            plan.left_out.append(f"{new.id} has {counted(lost, 'case')} removed, rewritten or relabelled")
        return
    now.require_whole(new)
    binder = ready_binder(new, now.catalog, options)
    plan.added += [binder.task(_with_names(row, renames)) for row in added]
    if not old_tasks:
        return
    try:
        plan.new += list(_rebound(before, after, renames, binder))
    except InputError as error:
        plan.incomparable[new.id] = "the new version can't take the base commit's cases: " + str(error)
        return
    plan.old += old_tasks.values()
    for task in (binder.task(_with_names(row, renames)) for row in relabelled):
        plan.new_labels[new.id, task.jobs[0].case] = task.expected if task.eval_set else task.jobs[0].expected


def _runnable(rows: Rows, old: Subject, base: Catalog, options: Options) -> dict[CaseKey, Task]:
    """One broken case at the base must not excuse a change from all the others."""
    if not rows:
        return {}
    binder, tasks = ready_binder(old, base, options), {}
    for key, row in rows.items():
        with suppress(InputError):
            tasks[key] = binder.task(row)
    # Where none can run, binding again raises the reason.
    return tasks or {key: binder.task(row) for key, row in rows.items()}


def _rebound(before: Rows, after: Rows, renames: Mapping[str, str], binder: Binder) -> Iterator[Task]:
    """An input that is new can only come from the case as it is now."""
    # A field that only the cases have renamed still fills its input.
    renames = {name: renamed for name, renamed in renames.items() if name not in binder.names}
    for key, row in before.items():
        if row.given and not any(renames.get(name, name) in binder.names for name in row.given):
            raise row.placed(
                InputError(
                    "it reads none of this case's fields",
                    "rename an input in the cases too",
                    code="missing-input",
                )
            )
        merged = structs.replace(row, given={**(after[key].given if key in after else {}), **row.given})
        given = _with_names(merged, renames).given
        known = {name: given[name] for name in given if name in binder.names}
        yield binder.task(structs.replace(row, given=known))


def _plan_on_data(plan: RegressionPlan, old: Target, new: Target, from_data: TasksOf) -> None:
    new_tasks = from_data(new)
    try:
        old_tasks = from_data(old)
    except InvalidPackError as error:
        plan.skipped[new.name] = f"the old version can't be run: {shortened(error.cause, 300)}"
    except InputError as error:
        plan.incomparable[new.name] = "the old version can't take this data: " + str(error)
    else:
        plan.old += old_tasks
        plan.new += new_tasks


def _rewritten(old: Row, new: Row) -> bool:
    return any(old.given[name] != new.given[name] for name in old.given.keys() & new.given.keys())


def _ids(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(row.id or "" for row in rows)
