"""Finding data, and looking at it before a run."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from mizan.context import Context
from mizan.errors import InputError, MizanError
from mizan.evaluation.data.glimpse import Filling, Glimpse, glimpse, sheets_of
from mizan.evaluation.data.label_sets import is_label_set
from mizan.evaluation.media import type_by_name
from mizan.evaluation.options import Options
from mizan.evaluation.ranking.contest import output_binder
from mizan.evaluation.ranking.options import RankingOptions
from mizan.evaluation.targets import resolve_target
from mizan.evaluation.tasks import given_row, subject_binder
from mizan.messages import option
from mizan.packs.pack import PACKS, is_yaml, visible_entries
from mizan.sources.folder import FolderTree
from mizan.sources.tree import Entry

__all__ = ["DATA_SUFFIXES", "DataKind", "Filling", "Glimpse", "find_data", "glimpse_data", "sheets_of"]

DataKind = Literal["file", "label set", "folder"]
DATA_SUFFIXES = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".jsonl",
    ".ndjson",
    ".json",
    ".yaml",
    ".yml",
    ".parquet",
    ".log",
    ".gz",
)
_MOST_FOUND, _MOST_FOLDERS = 500, 5000
_NOT_DATA = ("node_modules", "venv", "__pycache__", "pack-schema")


def glimpse_data(context: Context, options: Options, rows: int = 5) -> Glimpse:
    """The first rows of the first of `options.data`, even where its columns don't yet fit the target."""
    if options.data is None:
        raise InputError("there is no data to look at", "give " + option("data"), code="missing-option")
    target = resolve_target(context, options)
    binder = (
        output_binder(target, options)
        if isinstance(options, RankingOptions)
        else subject_binder(target, options)
    )
    return glimpse(context, binder, given_row(context, binder, options), options, rows)


def find_data(folder: Path, media: Collection[str] = ()) -> dict[str, DataKind]:
    """What may be data, by its path from `folder`, the nearest first. Links and hidden folders are left out.

    A folder counts if it holds, at any depth, a file with an extension of `media`. The top one is `.`.
    """
    found: dict[str, DataKind] = {}
    for path, kind in _walk(folder.resolve(), media):
        found[path] = kind
        if len(found) == _MOST_FOUND:
            break
    return found


def searched_folders(top: Path) -> Iterator[tuple[str, list[Entry] | None]]:
    """Each with what is in it, the nearest first. A label set is not looked into, and has None."""
    tree, folders = FolderTree(top, top), [""]
    for folder in islice(folders, _MOST_FOLDERS):
        try:
            entries = None if is_label_set(top / folder) else visible_entries(tree, folder)
        except (MizanError, OSError):
            continue  # A folder that may not be read holds nothing of this user's.
        folders += [
            each.path for each in entries or () if each.kind == "folder" and each.name not in _NOT_DATA
        ]
        yield folder, entries


def _walk(top: Path, media: Collection[str]) -> Iterator[tuple[str, DataKind]]:
    for folder, entries in searched_folders(top):
        if entries is None:
            yield folder or ".", "label set"
            continue
        files = [each.path for each in entries if each.kind == "file"]
        in_pack = folder.partition("/")[0] == PACKS
        described = {
            stem for each in files if type_by_name(each) for stem in (each, posixpath.splitext(each)[0])
        }
        for path in files:
            stem, suffix = posixpath.splitext(path)
            is_sidecar = suffix.lower() == ".json" and stem in described
            if suffix.lower() in DATA_SUFFIXES and not is_sidecar and not (in_pack and is_yaml(path)):
                yield path, "file"
        if not in_pack and any(posixpath.splitext(each)[1].lower() in media for each in files):
            yield from (
                (each.as_posix(), "folder") for each in (*reversed(Path(folder).parents), Path(folder))
            )
