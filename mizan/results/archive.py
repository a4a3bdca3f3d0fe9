"""The workspace's run files, under `.mizan/runs`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mizan.arguments import BadValueError, checked, is_location, location
from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.files import make_folder, require_no_link, write_new
from mizan.messages import command, either, option
from mizan.results.headline import Headline
from mizan.results.run import Run, RunInfo
from mizan.results.run_file import StoredSummary, read_ends, read_run
from mizan.text import suggest

LATEST = "latest"
STATE = ".mizan"


class Listed(NamedTuple):
    path: Path
    info: RunInfo
    summary: StoredSummary | None
    """None for a run that was stopped, or is still going."""

    @property
    def verdict(self) -> str | None:
        return self.summary["verdict"] if self.summary else "incomplete"

    @property
    def headline(self) -> Headline:
        """An earlier release stored none, so its file is read whole."""
        if self.summary is None:
            return Headline("incomplete", "Not finished")
        try:
            return self.summary.get("headline") or read_run(self.path).headline
        except (InputError, OSError):
            return Headline("incomplete", "Damaged")

    @property
    def errors(self) -> int | None:
        if self.summary is None:
            return None
        return self.summary["absent"] + sum(each["errors"] for each in self.summary["metrics"].values())

    @property
    def models(self) -> list[str]:
        return self.summary.get("models", []) if self.summary else []

    def to_json(self) -> dict[str, Any]:
        about = {name: getattr(self.info, name) for name in ("id", "started", "target", "data", "total")}
        return about | {
            "models": self.models,
            "errors": self.errors,
            "verdict": self.verdict,
            "headline": self.headline.to_json(),
            "file": str(self.path),
        }


def state_file(root: Path, folder: str, name: str) -> Path:
    """A place under the workspace's `.mizan`, which is made so that git ignores it."""
    path = root / STATE / folder / name
    require_no_link(root, path)
    make_folder(path.parent)
    with suppress(FileExistsError):
        write_new(root / STATE / ".gitignore", b"*\n")
    return path


def new_run_path(root: Path, info: RunInfo) -> Path:
    return state_file(root, "runs", f"{info.id}.jsonl")


def list_runs(context: Context) -> list[Listed]:
    """The newest first."""
    return sorted(_readable(context.root), key=lambda each: (each.info.started, each.info.id), reverse=True)


def find_run(context: Context, name: str) -> Path:
    """A path, `latest`, or an id, or enough of its start or end."""
    if context.path(name).is_file():
        return context.path(name)
    runs = list_runs(context)
    if not runs:
        cause = "there are no runs here" if name == LATEST else f"there is no file {name}"
        saving = either(" with " + option("save", True))
        remedy = either("run " + command("eval run") + saving + " first", "name a run file")
        raise InputError(cause, remedy, code="unknown-name")
    matches = [each for each in runs if each.info.id.startswith(name) or each.info.id.endswith(name)]
    if name == LATEST or len(matches) == 1:
        return (matches or runs)[0].path
    remedy = suggest(name, [each.info.id for each in matches or runs], most=5)
    if matches:
        raise InputError(f"more than one run matches `{name}`", remedy, code="ambiguous-target")
    raise InputError(f"no run or file is named `{name}`", remedy, code="unknown-name")


def given_run(context: Context, name: str, run: Location | Run) -> Run:
    """`name` is that of the argument."""
    if isinstance(run, Run):
        return run
    return read_run(find_run(context, os.fspath(checked(name, run, _run_location))))


def _run_location(value: object) -> Any:
    if not is_location(value):
        raise BadValueError("give a `Run`, or a run's file or id")
    return location(value)


def _readable(root: Path) -> Iterator[Listed]:
    for path in (root / STATE / "runs").glob("*.jsonl"):
        with suppress(InputError, OSError):
            yield Listed(path, *read_ends(path))
