"""Running templates and sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mizan.context import Context
from mizan.evaluation.jobs import Task
from mizan.evaluation.judging import Judging
from mizan.evaluation.options import EvaluationOptions
from mizan.evaluation.readiness import subjects_of, warn_of
from mizan.evaluation.recording import run_tasks
from mizan.evaluation.targets import resolve_target
from mizan.evaluation.tasks import (
    check_gates_apply,
    every_task,
    not_chosen,
    not_run,
    take_shard,
    wanted_tasks,
)
from mizan.results.run import Run, Shard

if TYPE_CHECKING:
    from mizan.evaluation.preview import Preview


def evaluate(context: Context, options: EvaluationOptions) -> Run:
    name, tasks, judging, shard, left_out = _prepare(context, options)
    return run_tasks(tasks, judging, name, options.gates, shard=shard, left_out=left_out)


def preview(context: Context, options: EvaluationOptions) -> Preview:
    from mizan.evaluation.preview import preview_tasks

    _, tasks, judging, *_ = _prepare(context, options)
    return preview_tasks(tasks, judging)


def _prepare(
    context: Context, options: EvaluationOptions
) -> tuple[str, list[Task], Judging, Shard | None, list[str]]:
    target, shard = resolve_target(context, options), None
    every = every_task(context, target, options)
    tasks = wanted_tasks(every, options)
    left_out = not_chosen(len(tasks), len(every)) + not_run(target, options)
    judging = Judging(context, target.catalog, options)
    check_gates_apply(tasks, options.gates, judging.observer)
    warn_of(subjects_of(tasks), target.catalog, options, target)
    if options.shard:
        number, of = options.shard
        tasks, shard = take_shard(tasks, number, of, judging)
    return target.name, tasks, judging, shard, left_out
