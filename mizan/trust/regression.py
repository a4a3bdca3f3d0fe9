"""Whether a change made a judge worse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mizan.arguments import checked, switch
from mizan.changes.history import History, definitions
from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.evaluation.jobs import Task
from mizan.evaluation.judging import Judging
from mizan.evaluation.options import Options
from mizan.evaluation.preview import Preview, preview_tasks, together
from mizan.evaluation.ranking.options import GoodOptions
from mizan.evaluation.readiness import subjects_of, warn_of
from mizan.evaluation.recording import run_tasks
from mizan.evaluation.targets import Target, resolve_target
from mizan.evaluation.tasks import choose_tasks, every_task, has_labels, not_chosen, wanted_tasks
from mizan.messages import either, option
from mizan.packs.discovery import discover
from mizan.packs.model import Template
from mizan.results.answers import judged
from mizan.results.archive import given_run
from mizan.results.comparison.differences import compare_runs, differences, rescaled
from mizan.results.comparison.figures import CaseChanges, Comparison
from mizan.results.comparison.matching import count_right, labelled_as
from mizan.results.gates import Gates
from mizan.results.result import Result
from mizan.results.run import Run
from mizan.results.served import shared_models
from mizan.results.summary import grouped
from mizan.sources.tree import Source
from mizan.trust.options import RegressionOptions
from mizan.trust.regression_data import LabelFiles, edited_data
from mizan.trust.regression_plan import RegressionPlan, plan_regression


@dataclass(frozen=True, slots=True)
class _Sides:
    plan: RegressionPlan
    old: Target
    new: Target
    old_tasks: list[Task]
    new_tasks: list[Task]
    """The old side's cases, then those that were added."""
    warnings: tuple[str, ...]


def regress(context: Context, options: RegressionOptions) -> Comparison:
    sides, against = _sides(context, options), options.against
    plan, origin = sides.plan, sides.old.catalog.source.origin
    found = Comparison(
        old_name=f"{against} ({origin.commit[:12]})" if origin else against,
        new_name="the working tree",
        metrics={},
        cases=plan.cases,
        renamed=plan.renamed,
        skipped=plan.skipped,
        incomparable=plan.incomparable,
        warnings=sides.warnings,
        left_out=(*plan.left_out, *not_chosen(len(sides.old_tasks), len(plan.old))),
        max_drop=options.max_drop,
        max_errors=options.max_errors or 0,
    )
    if not sides.new_tasks:
        return found
    # Whatever would refuse the new side does so before the old one is paid for.
    preview_tasks(sides.new_tasks, Judging(context, sides.new.catalog, replace(options, cache=False)))
    runs = (
        _run(context, sides.old_tasks, sides.old, options),
        _run(context, sides.new_tasks, sides.new, options),
    )
    before, after = ({each.row: each for each in judged(run)} for run in runs)
    pairs = grouped(
        ((old, labelled_as(after[row], old.expected)) for row, old in before.items()),
        lambda each: each[1].metric,
    )
    added = grouped((each for row, each in after.items() if row not in before), lambda each: each.metric)
    cases = {
        metric: _with_counts(each, metric, added.get(metric, ()), pairs.get(metric, ()), plan)
        for metric, each in plan.cases.items()
    }
    return replace(
        found,
        metrics=differences(pairs, options.max_drop),
        cases=cases,
        incomparable=plan.incomparable | rescaled(pairs),
        warnings=(*sides.warnings, *_untested_models(sides, runs), *shared_models(runs)),
        runs=runs,
    )


def preview_regression(context: Context, options: RegressionOptions) -> Preview:
    sides = _sides(context, options)
    old = preview_tasks(sides.old_tasks, Judging(context, sides.old.catalog, options))
    new = preview_tasks(sides.new_tasks, Judging(context, sides.new.catalog, options))
    return together([new, old])


def compare(
    context: Context,
    old: Location | Run,
    new: Location | Run,
    *,
    max_drop: float | str | None = None,
    max_errors: int | None = None,
    good: object = None,
    ignore_labels: bool = False,
) -> Comparison:
    unlabelled = checked("ignore_labels", ignore_labels, switch)
    goods = GoodOptions(good=good).good
    limits = RegressionOptions(against="", max_drop=max_drop, max_errors=max_errors)
    return compare_runs(
        given_run(context, "old", old),
        given_run(context, "new", new),
        max_drop=limits.max_drop,
        max_errors=limits.max_errors,
        good=goods,
        ignore_labels=unlabelled,
    )


def _sides(context: Context, options: RegressionOptions) -> _Sides:
    if options.data is None and (options.fields or options.gcs):
        cause = (
            "an input goes to every row of " + option("data") + ", and without that the pack's own cases run"
        )
        raise InputError(
            cause, either("give " + option("data"), "leave the input out"), code="missing-option"
        )
    if options.data is not None and options.base_data:
        cause = option("data") + " takes the place of every other case, and so of " + option("base_data")
        raise InputError(cause, "give one of the two", code="conflicting-options")
    new = resolve_target(context, options)
    now, base = context.with_base(new.catalog.source, options.against)
    if now is not new.catalog.source:
        new = _in_outer_repository(new, now)
    history = History(new.catalog, base)
    labels = LabelFiles(context, history, options)
    whole = replace(options, limit=None, sample=None, seed=None)

    def from_data(target: Target) -> list[Task]:
        return wanted_tasks(every_task(context, target, whole), whole)

    plan = plan_regression(new, history, options, from_data if options.data else None, labels)
    old_tasks, new_tasks = _chosen(plan, options)
    # One pack without labels must not block every pull request, so there it is only said.
    _check_max_drop(options.max_drop, labelled=not (options.data and old_tasks) or has_labels(old_tasks))
    added = choose_tasks(plan.added, first_row=len(plan.old) + 1)
    warn_of(subjects_of(new_tasks + added), history.now, options)
    warnings = (*labels.warnings, *edited_data(context, history, options))
    sides = Target(history.then), Target(history.now, new.named)
    return _Sides(plan, *sides, old_tasks, new_tasks + added, warnings)


def _in_outer_repository(target: Target, source: Source) -> Target:
    catalog, named = discover(source), target.named
    if named is None:
        return Target(catalog)
    same = (each for each in definitions(catalog.packs) if (type(each), each.id) == (type(named), named.id))
    return Target(catalog, next(same, None) or catalog.find(named.id))


def _check_max_drop(limit: float | None, *, labelled: bool) -> None:
    if limit is not None and not labelled:
        cause = option("max_drop") + " has nothing to measure, as no case has `expected`"
        labels = "give the data its labels with " + option("columns", "COLUMN", key="expected")
        raise InputError(cause, either("leave it out", labels), code="unmeasurable-gate")


def _untested_models(sides: _Sides, runs: tuple[Run, Run]) -> Iterator[str]:
    """A template's own model counts only on Google's judges, and only where none is asked for."""
    before, after = ({each.metric: each.provenance for each in run.results} for run in runs)
    for id, made in after.items():
        old_id = sides.plan.renamed.get(id, id)
        old, new, was = sides.old.catalog.find(old_id), sides.new.catalog.find(id), before.get(old_id)
        swapped = isinstance(old, Template) and isinstance(new, Template) and old.model != new.model
        if swapped and made and was and made.model and made.model == was.model:
            yield f"{id} names another model now, which was not tested: both sides ran on {made.model}."


def _chosen(plan: RegressionPlan, options: Options) -> tuple[list[Task], list[Task]]:
    """`limit` and `sample` count for each template, so that none goes untested."""
    chosen: tuple[list[Task], list[Task]] = [], []
    limit, sample, seed, first = options.limit, options.sample, options.seed, 1
    both = zip(plan.old, plan.new, strict=True)
    for pairs in grouped(both, lambda each: each[1].jobs[0].set or each[1].jobs[0].metric).values():
        for side, tasks in zip(chosen, zip(*pairs, strict=True), strict=True):
            side.extend(choose_tasks(list(tasks), limit=limit, sample=sample, seed=seed, first_row=first))
        first += len(pairs)
    return chosen


def _run(context: Context, tasks: list[Task], target: Target, options: Options) -> Run:
    options = replace(options, out=None, save=options.save and bool(tasks))
    return run_tasks(tasks, Judging(context, target.catalog, options), target.name, Gates())


def _with_counts(
    changes: CaseChanges,
    metric: str,
    added: Sequence[Result],
    pairs: Sequence[tuple[Result, Result]],
    plan: RegressionPlan,
) -> CaseChanges:
    labels = plan.new_labels
    relabelled = [
        labelled_as(new, labels[metric, new.case]) for _, new in pairs if (metric, new.case) in labels
    ]
    return replace(changes, added_right=count_right(added), relabelled_right=count_right(relabelled))
