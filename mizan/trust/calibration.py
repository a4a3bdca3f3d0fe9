"""Measuring a judge against labels."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from mizan.arguments import Percentage
from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.evaluation.data.label_sets import is_label_set, open_label_set
from mizan.evaluation.jobs import Task
from mizan.evaluation.judging import Judging
from mizan.evaluation.preview import Preview, preview_tasks, together
from mizan.evaluation.readiness import subjects_of, warn_of
from mizan.evaluation.recording import run_tasks
from mizan.evaluation.targets import Target, resolve_target
from mizan.evaluation.tasks import every_task, not_chosen, wanted_tasks
from mizan.extras import require_extra
from mizan.files import is_stream, require_no_link
from mizan.kinds import kind_of
from mizan.kinds.expected import is_comparable
from mizan.messages import command, either, option
from mizan.results.answers import Estimate, judged
from mizan.results.calibration.figures import Agreement, Calibration, ModelCalibration
from mizan.results.gates import GateResult, Gates, Measure
from mizan.results.run import Run, awaited_name
from mizan.results.served import shared_models
from mizan.text import counted
from mizan.trust.labels.status import rater_figures
from mizan.trust.options import CalibrationOptions


def calibrate(context: Context, options: CalibrationOptions) -> Calibration:
    require_extra("metrics", "calibration")
    target = resolve_target(context, options)
    (tasks, left_out), each_model = (
        _labelled_tasks(context, target, options),
        _for_each_model(context, options),
    )
    # A model that would be refused is refused before the others are paid for.
    for each in each_model[1:]:
        preview_tasks(tasks[:1], Judging(context, target.catalog, each))
    models = tuple(_calibrate(context, target, tasks, left_out, each) for each in each_model)
    if options.observer:
        for warning in shared_models(each.run for each in models):
            options.observer.notice(warning)
    return Calibration(models, options.by)


def preview_calibration(context: Context, options: CalibrationOptions) -> Preview:
    target = resolve_target(context, options)
    tasks, _ = _labelled_tasks(context, target, options)
    previews = [
        preview_tasks(tasks, Judging(context, target.catalog, each))
        for each in _for_each_model(context, options)
    ]
    return together(previews)


def calibration_of(run: Run, by: str | None = None) -> Calibration:
    """Of a run that was made earlier. It has no metrics if no case had a label."""
    require_extra("metrics", "calibration")
    from mizan.results.calibration.agreement import agreements

    return Calibration((ModelCalibration(None, run, agreements(run, by)),), by)


def _for_each_model(context: Context, options: CalibrationOptions) -> list[CalibrationOptions]:
    models = list(dict.fromkeys(options.models))
    if len(models) < 2:
        return [replace(options, model=models[0] if models else options.model)]
    outs = _run_files(context, options.out, models)
    return [replace(options, model=each, out=out) for each, out in zip(models, outs, strict=True)]


def _calibrate(
    context: Context, target: Target, tasks: list[Task], left_out: list[str], options: CalibrationOptions
) -> ModelCalibration:
    metrics: dict[str, Agreement] = {}

    def measure(run: Run) -> Run:
        for id, found in calibration_of(run, options.by).metrics.items():
            metrics[id] = replace(found, figures={**found.figures, **_beside_raters(context, options, run)})
        return replace(run, agreement_gates=_gates(metrics, options))

    judging, gates = Judging(context, target.catalog, options), Gates(max_errors=options.max_errors)
    subjects = dict.fromkeys(
        job.set or job.metric for task in tasks for job in task.jobs if job.set or job.template
    )
    awaited = [awaited_name(f"min-{figure}", id) for figure in _limits(options) for id in subjects]
    run = run_tasks(tasks, judging, target.name, gates, left_out=left_out, awaited=awaited, conclude=measure)
    return ModelCalibration(options.model, run, metrics)


def _beside_raters(context: Context, options: CalibrationOptions, run: Run) -> dict[str, Estimate]:
    """Nothing unless the data is label sets."""
    sets = {
        name: open_label_set(path, context.folder) for name, path in _label_sets(context, options).items()
    }
    return rater_figures(sets, judged(run)) if sets else {}


def _label_sets(context: Context, options: CalibrationOptions) -> dict[str, Path]:
    names = options.data.files if options.data else ()
    return {Path(name).as_posix(): path for name in names if is_label_set(path := context.path(name))}


def _limits(options: CalibrationOptions) -> dict[Measure, float]:
    limits: dict[Measure, float | None] = {"accuracy": options.min_accuracy, "kappa": options.min_kappa}
    return {figure: limit for figure, limit in limits.items() if limit is not None}


def _gates(metrics: Mapping[str, Agreement], options: CalibrationOptions) -> tuple[GateResult, ...]:
    return tuple(
        GateResult(
            f"min-{figure}",
            metric,
            each.value(figure),
            float(limit),
            figure,
            cases=each.n,
            in_percent=isinstance(limit, Percentage),
        )
        for figure, limit in _limits(options).items()
        for metric, each in metrics.items()
    )


def _labelled_tasks(
    context: Context, target: Target, options: CalibrationOptions
) -> tuple[list[Task], list[str]]:
    """And what that leaves out."""
    every = every_task(context, target, options, _has_label)
    unlabelled, tasks = len(every) - every.allowed, wanted_tasks(every, options)
    if tasks and unlabelled and options.observer:
        options.observer.notice(f"Left out: {counted(unlabelled, 'case')} with no label.")
    if not tasks and (name := next(iter(_label_sets(context, options)), None)):
        fix = "have its raters label it; " + command("labels status", name) + " shows the progress"
        raise InputError(f"{name} has no label yet, so there is nothing to agree with", fix, code="no-labels")
    if not tasks:
        in_data = either(
            "add an `expected` column", "name one with " + option("columns", "COLUMN", key="expected")
        )
        cause = "no case has `expected`, so there is nothing to agree with"
        raise InputError(cause, in_data if options.data else "add it to the cases", code="no-labels")
    warn_of(subjects_of(tasks), target.catalog, options, target)
    left_out = [f"{counted(unlabelled, 'case')} with no label left out"] * bool(unlabelled)
    repeated = [
        structs.replace(task, jobs=tuple(structs.replace(job, repeat=repeat) for job in task.jobs))
        for repeat in range(options.repeat)
        for task in tasks
    ]
    return repeated, left_out + not_chosen(len(tasks), every.allowed)


def _has_label(task: Task) -> bool:
    """A case for a template that isn't there is kept, as a missing verdict."""
    job = task.jobs[0]
    if task.eval_set or job.template is None:
        return not task.eval_set or is_comparable(task.expected)
    return is_comparable(job.expected) and kind_of(job.template).verdict_type(job.template) != "output"


def _run_files(context: Context, out: Location | None, models: list[str]) -> list[Location | None]:
    """One for each model, named after `out`."""
    if out is None or Path(out) == Path(os.devnull):
        return [out] * len(models)
    if is_stream(context.path(out)):
        cause = f"each model gets a run file of its own, and {out} is not a file"
        raise InputError(cause, "give " + option("out") + " a file's name", code="bad-option")
    paths: list[Location | None] = []
    taken = set()
    for model in models:
        path, number = _named(Path(out), model), 1
        while path.name.casefold() in taken:
            number += 1
            path = _named(Path(out), f"{model}-{number}")
        require_no_link(context.path(path).parent, context.path(path))
        taken.add(path.name.casefold())
        paths.append(path)
    return paths


def _named(path: Path, model: str) -> Path:
    return path.with_stem(f"{path.stem}-{re.sub(r'[^A-Za-z0-9.]+', '-', model).strip('-')}")
