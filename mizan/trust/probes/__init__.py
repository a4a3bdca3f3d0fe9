"""Testing a judge with no labels, by changing its cases in ways that should not move a verdict."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from mizan.context import Context
from mizan.evaluation.jobs import Task
from mizan.evaluation.judging import Judging
from mizan.evaluation.preview import Preview, preview_tasks
from mizan.evaluation.readiness import subjects_of, warn_of
from mizan.evaluation.recording import run_tasks
from mizan.evaluation.targets import Target, resolve_target
from mizan.evaluation.tasks import every_task, not_chosen, wanted_tasks
from mizan.results.gates import Gates
from mizan.results.probing import Probing
from mizan.trust.options import ProbeOptions
from mizan.trust.probes.counting import count
from mizan.trust.probes.plan import ProbePlan, plan_probes

__all__ = ["ProbePlan", "ProbePreview", "preview_probe", "probe"]


@dataclass(frozen=True, slots=True)
class ProbePreview:
    plans: list[ProbePlan]
    preview: Preview

    def to_json(self) -> dict[str, Any]:
        return self.preview.to_json() | {"metrics": {each.metric: each.to_json() for each in self.plans}}


def probe(context: Context, options: ProbeOptions) -> Probing:
    target, plans, left_out = _planned(context, options)
    judging, gates = Judging(context, target.catalog, options), Gates(max_errors=options.max_errors)
    run = run_tasks(_tasks(plans), judging, target.name, gates, left_out=left_out)
    results = iter(run.results)
    metrics = {plan.metric: count(plan, [next(results) for _ in plan.jobs]) for plan in plans}
    return Probing(metrics, run, options.max_fooled)


def preview_probe(context: Context, options: ProbeOptions) -> ProbePreview:
    target, plans, _ = _planned(context, options)
    return ProbePreview(plans, preview_tasks(_tasks(plans), Judging(context, target.catalog, options)))


def _planned(context: Context, options: ProbeOptions) -> tuple[Target, list[ProbePlan], list[str]]:
    """With what the plans leave out."""
    target = resolve_target(context, options)
    every = every_task(context, target, options)
    tasks = wanted_tasks(every, options)
    plans = plan_probes([job for task in tasks for job in task.jobs], options)
    warn_of(subjects_of(tasks), target.catalog, options, target)
    sets = dict.fromkeys(task.eval_set.id for task in tasks if task.eval_set)
    of_sets = [f"the members of {id} were probed one by one, and its own score was not" for id in sets]
    return target, plans, [*not_chosen(len(tasks), len(every)), *of_sets]


def _tasks(plans: list[ProbePlan]) -> list[Task]:
    return [Task((job,)) for plan in plans for job in plan.jobs]
