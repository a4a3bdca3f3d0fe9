"""Reading and joining run files, and the types that results hold."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.evaluation.options import EvaluationOptions
from mizan.results import merging, run_file
from mizan.results.answers import Estimate, answer_of
from mizan.results.archive import LATEST, Listed, find_run, list_runs, new_run_path
from mizan.results.calibration.figures import Agreement, Calibration
from mizan.results.comparison.figures import Comparison
from mizan.results.comparison.per_metric import Difference
from mizan.results.gates import GateResult
from mizan.results.headline import GateLine, Headline
from mizan.results.result import Failure, Outcome, Provenance, Result, SetResult
from mizan.results.run import Run
from mizan.results.summary import MetricSummary

__all__ = [
    "Agreement",
    "Calibration",
    "Comparison",
    "Difference",
    "Estimate",
    "Failure",
    "GateLine",
    "GateResult",
    "Headline",
    "Listed",
    "MetricSummary",
    "Outcome",
    "Provenance",
    "Result",
    "Run",
    "SetResult",
    "answer_of",
    "list_runs",
    "merge_runs",
    "read_run",
]


def read_run(context: Context, run: Location = LATEST) -> Run:
    """Read a run file: by its path, or in the workspace by its id or as `latest`."""
    return run_file.read_run(find_run(context, os.fspath(run)))


def merge_runs(
    context: Context, parts: Sequence[Location], *, out: Location | None = None, **gates: Any
) -> tuple[Run, list[str]]:
    """Join runs, or folders of them, into a new run file. Returns it, and the shards that are missing."""
    limits = EvaluationOptions(**gates).gates
    place = None if out is None else context.output(out)
    files = [file for part in parts for file in _files(context, part, place)]
    paths = [find_run(context, os.fspath(each)) for each in files]
    run, lacking = merging.merge_runs([run_file.read_run(each) for each in paths], limits)
    place = place or new_run_path(context.root, run.info)
    run = replace(run, path=place)
    run_file.write_run(run, run_file.claim_run_file(place, paths))
    return run, lacking


def _files(context: Context, part: Location, out: Path | None) -> list[Location]:
    if not context.path(part).is_dir():
        return [part]
    found = [
        each
        for each in sorted(context.path(part).rglob("*.jsonl"))
        if not out or each.resolve() != out.resolve()
    ]
    if not found:
        raise InputError(f"{part} holds no run file, which would end in .jsonl", code="unreadable-file")
    return list(found)
