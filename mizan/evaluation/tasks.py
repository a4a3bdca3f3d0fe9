"""From a target and its inputs to the tasks of a run: all of them, then the part that was asked for."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from mizan.arguments import EVERY_METRIC
from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.jobs import Binder, Task, orphan_task
from mizan.evaluation.judging import Judging
from mizan.evaluation.options import InputValue, Options
from mizan.evaluation.readiness import require_runnable, require_whole_cases, runs_own_cases
from mizan.evaluation.rows import Given, Row, Stored, case_row, file_in, fingerprint
from mizan.evaluation.selection import Selection
from mizan.evaluation.sets import check_scorable
from mizan.evaluation.targets import Subject, Target, require_readable
from mizan.judges.base import Observer
from mizan.kinds import kind_of
from mizan.kinds.expected import is_comparable
from mizan.messages import case_input, command, either, joined, option
from mizan.packs.discovery import Catalog
from mizan.packs.model import EvalSet, Template
from mizan.results.gates import Gated, Gates, Limit, limits_of, require_measurable
from mizan.results.run import Shard
from mizan.results.summary import find_tag, grouped
from mizan.sources.tree import Source
from mizan.text import counted, is_slip_for, late_pattern, listed

_LABELS = late_pattern("expect|label|truth|gold", re.IGNORECASE)


def ready_binder(subject: Subject, catalog: Catalog, options: Options) -> Binder:
    require_runnable(subject, catalog, options)
    if isinstance(subject, Template):
        return Binder(subject, catalog)
    for member in subject.members:
        if isinstance(template := catalog.find(member.metric), Template):
            require_runnable(template, catalog, options)
        else:
            require_readable(catalog)
    binder = Binder(subject, catalog)
    check_scorable(subject, binder.templates)
    return binder


def subject_binder(target: Target, options: Options) -> Binder:
    """For inputs that don't say what they are for."""
    if not target.named:
        require_readable(target.catalog)
    return ready_binder(target.subject(), target.catalog, options)


def _own_tasks(target: Target, options: Options) -> list[Task]:
    """A task for each of the target's own cases."""
    require_whole_cases(target)
    binders: dict[str, Binder] = {}
    tasks = []
    for case, pack, metric in target.cases():
        row = case_row(case, pack)
        if metric is None:
            raise row.placed(
                InputError(
                    "this case doesn't say what it is for",
                    "add `metric:` with a template's id",
                    code="ambiguous-target",
                )
            )
        subject = target.named or target.catalog.find(metric)
        if subject and metric not in binders:
            binders[metric] = ready_binder(subject, target.catalog, options)
        tasks.append(binders[metric].task(row) if subject else orphan_task(row, metric))
    return tasks or [_without_inputs(target, options)]


def every_task(
    context: Context, target: Target, options: Options, only: Callable[[Task], bool] | None = None
) -> Selection:
    """From the data, else from the inputs that were given, else from the target's own cases.

    All are checked and counted, and those that the options and `only` ask for are kept.
    """
    selection = Selection(options.limit, options.sample, options.seed, only)
    if runs_own_cases(options):
        for task in _own_tasks(target, options):
            selection.offer(task)
        return selection
    binder = subject_binder(target, options)
    row = given_row(context, binder, options)
    if options.data is None:
        selection.offer(binder.task(row))
    else:
        from mizan.evaluation.data.binding import data_tasks

        data_tasks(context, binder, row, options, selection)
    return selection


def committed_tasks(target: Target, files: Sequence[Source], options: Options) -> list[Task]:
    """From data files in a commit."""
    from mizan.evaluation.data.binding import tree_tasks

    binder = subject_binder(target, options)
    return [task for file in files for task in tree_tasks(file, binder, options)]


def given_row(context: Context, binder: Binder, options: Options) -> Row:
    """The inputs that were given directly. With data, they go to every row."""
    stored = ((name, Stored(uri)) for name, uri in (options.gcs or {}).items())
    given: dict[str, Given] = {}
    for name, value in [*(options.fields or {}).items(), *_pair(binder.subject, options), *stored]:
        if name in given:
            raise InputError(f"the input `{name}` is given twice", "give it once", code="conflicting-options")
        given[name] = value if isinstance(value, str | bytes | Stored) else context.path(value)
    return Row(given=given, find_file=partial(file_in, context.path("")), decode=options.decode)


def _pair(subject: Subject, options: Options) -> list[tuple[str, InputValue]]:
    values = (options.baseline, options.candidate)
    if values == (None, None):
        return []
    names = kind_of(subject).pair(subject) if isinstance(subject, Template) else None
    if not names:
        fix = "run it with " + command("eval run") + " and " + option("fields")
        raise InputError(f"{subject.id} doesn't compare a pair", fix, code="wrong-target")
    return [(name, value) for name, value in zip(names, values, strict=True) if value is not None]


def wanted_tasks(every: Selection, options: Options) -> list[Task]:
    """The part that the options ask for, once they are known to apply to it."""
    tasks = every.numbered()
    templates = (job.template for task in tasks for job in task.jobs if job.template)
    if options.rubric_detail and not any(each.rubric_groups for each in templates):
        cause = option("rubric_detail") + " needs a template that has `rubricGroups`"
        raise InputError(cause, "leave it out", code="unused-option")
    if options.by is not None:
        find_tag(options.by, (task.jobs[0].tags for task in tasks))
    return tasks


def not_chosen(chosen: int, of: int) -> list[str]:
    """For the headline of a run that was limited or sampled."""
    return [f"only {chosen:,} of {of:,} cases were chosen"] * (chosen < of)


def not_run(target: Target, options: Options) -> list[str]:
    """For the headline of a run of whole packs, which passes over the templates that no case reaches."""
    if target.named or target.catalog.focus or not runs_own_cases(options):
        return []
    reached = {metric for _, _, metric in target.cases()}
    packs = target.packs()
    for eval_set in (each for pack in packs for each in pack.sets if each.id in reached):
        reached.update(member.metric for member in eval_set.members)
    idle = [each.id for pack in packs for each in pack.templates if each.id not in reached]
    if not (reached and idle):
        return []
    names = listed(idle[:3]) + (", …" if idle[3:] else "")
    return [f"{counted(len(idle), 'template')} with no cases did not run ({names})"]


def check_gates_apply(tasks: list[Task], gates: Gates, observer: Observer) -> None:
    limits = list(limits_of(gates))
    if limits and (metrics := list(_to_be_gated(tasks))):
        require_measurable(limits, metrics)
    for doubt in _unreachable_scores(tasks, limits):
        observer.notice(doubt)
    counts_labels = any(each.option == "min_pass_rate" for each in limits)
    if counts_labels and not has_labels(tasks) and (column := _likely_labels(tasks)):
        observer.notice(
            "No case has `expected`, so "
            + option("min_pass_rate")
            + f" counts passes. If `{column}` holds the right answers, give "
            + option("columns", column, key="expected")
            + "."
        )


def _unreachable_scores(tasks: list[Task], limits: Sequence[Limit]) -> Iterator[str]:
    """Said before any call is paid for. The run goes on, and fails its gate."""
    least = {each.metric: each.value for each in limits if each.option == "min_score"}
    jobs = (job for task in tasks for job in task.jobs) if least else ()
    for job in {job.metric: job for job in jobs}.values():
        # A limit for every metric holds a set as a whole, and not its members.
        limit = least.get(job.metric, None if job.set else least.get(EVERY_METRIC))
        scale = kind_of(job.template).scale(job.template) if job.template else None
        if limit is not None and scale and limit > scale.max:
            yield (
                f"{job.metric} scores from {scale}, so it can't meet "
                + option("min_score", f"{limit:g}")
                + "."
            )


def _to_be_gated(tasks: list[Task]) -> Iterator[Gated]:
    for id, jobs in grouped((job for task in tasks for job in task.jobs), lambda job: job.metric).items():
        if template := jobs[0].template:
            kind, labels = kind_of(template), any(is_comparable(each.expected) for each in jobs)
            is_pair = bool(kind.pair(template))
            yield Gated.giving(id, kind.verdict_type(template), has_labels=labels, is_pair=is_pair)
    for of_set in grouped(tasks, lambda task: task.eval_set and task.eval_set.id).values():
        if eval_set := of_set[0].eval_set:
            labels = any(is_comparable(each.expected) for each in of_set)
            yield Gated(eval_set.id, True, eval_set.threshold is not None, labels)


def has_labels(tasks: list[Task]) -> bool:
    labels = (each for task in tasks for each in (task.expected, *(job.expected for job in task.jobs)))
    return any(map(is_comparable, labels))


def _likely_labels(tasks: list[Task]) -> str | None:
    """A slip for `expected` has had a warning of its own."""
    tags = dict.fromkeys(tag for task in tasks for tag in task.jobs[0].tags)
    return next((tag for tag in tags if _LABELS.search(tag) and not is_slip_for(tag, "expected")), None)


def _without_inputs(target: Target, options: Options) -> Task:
    binder = subject_binder(target, options)
    if not binder.names:
        return binder.task(Row(given={}))
    inputs = joined(" ", map(case_input, binder.missing(()) or binder.names))
    what = "set" if isinstance(binder.subject, EvalSet) else "template"
    fix = either("give it inputs with " + inputs, "a file of cases with " + option("data"))
    raise InputError(f"the {what} {binder.subject.id} has no cases", fix, code="no-cases")


def choose_tasks(
    tasks: list[Task],
    *,
    limit: int | None = None,
    sample: int | None = None,
    seed: int | None = None,
    only: Callable[[Task], bool] | None = None,
    first_row: int = 1,
) -> list[Task]:
    """Those that are wanted, of those that `only` allows, in their order and numbered by their places."""
    selection = Selection(limit, sample, seed, only)
    for task in tasks:
        selection.offer(task)
    return selection.numbered(first_row)


def take_shard(tasks: Sequence[Task], number: int, of: int, judging: Judging) -> tuple[list[Task], Shard]:
    """Every `of`th task, so that the shards are alike even where the data is sorted."""
    digest, jobs = hashlib.sha256(), [job for task in tasks for job in task.jobs]
    judges: dict[str, object] = {}
    for job in jobs:
        if job.template and job.metric not in judges:
            made = judging.prepare(job, job.template).provenance
            judges[job.metric] = (made.spec_hash, made.judge, made.model, made.settings)
        judge = judges.get(job.metric)
        digest.update(json.dumps((job.row, job.case, job.metric, fingerprint(job.values), judge)).encode())
    shard = Shard(number, of, len(jobs), digest.hexdigest()[:24], _labels_digest(tasks))
    return list(tasks[number - 1 :: of]), shard


def _labels_digest(tasks: Sequence[Task]) -> str:
    """Of all that decides a figure and is not sent to the judge."""
    digest = hashlib.sha256()
    for task in tasks:
        rules = task.eval_set and [
            *(getattr(task.eval_set, name) for name in ("id", "method", "threshold", "gate", "normalize")),
            [(each.weight, each.required) for each in task.eval_set.members],
        ]
        labels = [task.expected, *(job.expected for job in task.jobs)]
        digest.update(json.dumps([rules, labels, task.jobs[0].tags], default=str).encode())
    return digest.hexdigest()[:24]
