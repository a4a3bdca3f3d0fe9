"""Data files in a regression test. A change can edit its own labels, so the base commit has the say."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from mizan.changes.history import History
from mizan.context import Context, Location
from mizan.errors import InputError
from mizan.evaluation.data.locations import places_of
from mizan.evaluation.jobs import Task
from mizan.evaluation.targets import Target
from mizan.evaluation.tasks import committed_tasks, has_labels
from mizan.messages import option
from mizan.sources.tree import Source, Tree
from mizan.text import suggest
from mizan.trust.options import RegressionOptions


class LabelFiles:
    """The files of `base_data`, as the base commit has them."""

    def __init__(self, context: Context, history: History, options: RegressionOptions) -> None:
        self.warnings: list[str] = []
        self._context, self._options = context, options
        self._now, self._base = history.now.source, history.then.source
        self._paths: dict[str, list[str]] = {}
        for id, files in (options.base_data or {}).items():
            if not (history.now.find(id) or history.then.find(id)):
                cause = option("base_data") + f" names `{id}`, and no template or set has that id"
                raise InputError(cause, suggest(id, history.now.ids()), code="unknown-name")
            self._paths[id] = [path for each in files if (path := self._committed(id, each))]

    def of(self, *ids: str) -> Callable[[Target], list[Task]] | None:
        """What binds the files that were given for any of these ids."""
        paths = dict.fromkeys(path for id in ids for path in self._paths.get(id, ()))

        def bind(target: Target) -> list[Task]:
            files = [replace(self._base, path=path) for path in paths]
            tasks = committed_tasks(target, files, self._options)
            if self._options.max_drop is not None and not has_labels(tasks):
                cause = option("max_drop") + f" has nothing to measure, as {', '.join(paths)} has no labels"
                raise InputError(cause, "name their column `expected`", code="unmeasurable-gate")
            return tasks

        return bind if paths else None

    def _committed(self, id: str, file: Location) -> str | None:
        path = _tree_path(self._context, self._now, file)
        if path and self._base.tree.entry(path):
            if _content(self._base.tree, path) != _content(self._now.tree, path):
                self.warnings.append(f"{id}: {path} has changed, and the test takes the base commit's.")
            return path
        if not (path and self._now.tree.entry(path)):
            cause = option("base_data") + f" names {path or file}, which is not a file of this repository"
            raise InputError(cause, "check the path", code="unreadable-file")
        self.warnings.append(f"{id}: the base commit has no {path}, so the test takes no account of it.")
        return None


def edited_data(context: Context, history: History, options: RegressionOptions) -> Iterator[str]:
    """A warning for each file of `data` that the change has edited, or put in the place of another."""
    now, base = history.now.source, history.then.source
    places = places_of(context, options.data) if options.data else ()
    for path in (_tree_path(context, now, each.path) for each in places):
        if (
            path
            and (old := _earlier_file(path, now, base))
            and _content(base.tree, old) != _content(now.tree, path)
        ):
            yield f"{now.tree.label(path)} differs from {base.tree.label(old)}, and was taken as it is now."


def _earlier_file(path: str, now: Source, base: Source) -> str | None:
    """The same path, or else a file of its sort that is gone."""
    if base.tree.entry(path):
        return path
    alike = (each for each in base.changed_paths() if Path(each).suffix == Path(path).suffix)
    return next((each for each in alike if now.tree.entry(each) is None), None)


def _tree_path(context: Context, now: Source, file: Location) -> str | None:
    """By its name where that will do, since a change could turn any part of it into a link."""
    assert now.root is not None
    places = (Path(locate(context.path(file))) for locate in (os.path.abspath, os.path.realpath))
    return next(
        (each.relative_to(now.root).as_posix() for each in places if each.is_relative_to(now.root)), None
    )


def _content(tree: Tree, path: str) -> object:
    """Git may change the ends of lines in a checkout, and keeps no empty folder."""
    entry = tree.entry(path)
    if entry and entry.kind == "folder":
        return {each.name: held for each in tree.entries(path) if (held := _content(tree, each.path))}
    return tree.read(path).replace(b"\r\n", b"\n") if entry and entry.kind == "file" else None
