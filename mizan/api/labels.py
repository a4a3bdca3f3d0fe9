"""Label sets, and the estimates that they give."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from mizan import arguments
from mizan.api.rating import list_label_sets
from mizan.arguments import checked, optional, per_metric
from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.evaluation.data.label_sets import LabelSet, open_label_set, record_of
from mizan.evaluation.options import declarations
from mizan.evaluation.ranking.options import GoodOptions
from mizan.results.archive import given_run
from mizan.results.run import Run
from mizan.trust.labels import drawing, estimation, status
from mizan.trust.labels.drawing import Drawn
from mizan.trust.labels.estimation import Estimation, MetricEstimate
from mizan.trust.labels.sampling import digest_of, results_of
from mizan.trust.labels.status import LabelStatus

__all__ = [
    "Drawn",
    "Estimation",
    "LabelStatus",
    "MetricEstimate",
    "draw_labels",
    "estimate",
    "label_sets_of",
    "label_status",
]


def draw_labels(
    context: Context, run: Location | Run, out: Location, *, n: int, seed: int, metric: str | None
) -> Drawn:
    return drawing.draw_labels(
        context,
        given_run(context, "run", run),
        checked("out", out, arguments.location),
        checked("n", n, arguments.whole_number(1)),
        checked("seed", seed, arguments.whole_number()),
        checked("metric", metric, optional(arguments.text)),
    )


def label_sets_of(context: Context, run: Run) -> dict[str, str]:
    """The workspace's label sets that were drawn from these very cases, each with its template."""
    found = {}
    for name in (each.folder for each in list_label_sets(context)):
        with suppress(InputError, OSError):
            record = record_of(context.root / name)
            if record.run_digest == digest_of(results_of(run, record.template)):
                found[name] = record.template
    return found


def label_status(context: Context, labels: Location) -> LabelStatus:
    return status.label_status(_open(context, checked("labels", labels, arguments.location)))


def estimate(
    context: Context,
    run: Location | Run,
    labels: Location | Iterable[Location],
    *,
    good: Any,
    max_errors: int | None,
    **gates: Any,
) -> Estimation:
    limits = {
        name: checked(
            name, given, per_metric(arguments.number() if name == "min_score" else arguments.share())
        )
        for name, given in gates.items()
        if given is not None
    }
    folders = checked("labels", labels, arguments.several(arguments.location))
    return estimation.estimate(
        given_run(context, "run", run),
        [_open(context, each) for each in folders],
        checked("good", good, optional(declarations(GoodOptions)["good"].read)),
        limits,
        checked("max_errors", max_errors, optional(arguments.whole_number(0))),
    )


def _open(context: Context, folder: Location) -> LabelSet:
    return open_label_set(context.path(folder), context.folder)
