"""Labelling the workspace's label sets, and settling their disagreements."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from mizan.api.data import searched_folders
from mizan.context import Context
from mizan.errors import MizanError
from mizan.evaluation.data.sheets import Label, Rating, Wanted
from mizan.registry.store import Store
from mizan.sources.folder import FolderTree
from mizan.trust.labels.rating import LONGEST_NOTE, Clash, RatingEdit, SetFolder
from mizan.trust.labels.status import LabelStatus, label_status

__all__ = [
    "LONGEST_NOTE",
    "Clash",
    "Label",
    "ListedSet",
    "Rating",
    "RatingEdit",
    "SetFolder",
    "Wanted",
    "list_label_sets",
    "listed_set",
    "open_set",
    "save_ratings",
]


@dataclass(frozen=True, slots=True)
class ListedSet:
    folder: str
    """From the workspace."""
    status: LabelStatus | MizanError
    """Or why it can't be read."""


def list_label_sets(context: Context) -> list[ListedSet]:
    """By folder. Links and hidden folders are left out."""
    folders = (folder for folder, entries in searched_folders(context.root) if folder and entries is None)
    return [listed_set(context, folder) for folder in sorted(folders)]


def listed_set(context: Context, folder: str) -> ListedSet:
    try:
        return ListedSet(folder, label_status(open_set(context, folder).whole()))
    except MizanError as error:
        return ListedSet(folder, error)


def open_set(context: Context, folder: str) -> SetFolder:
    """`folder` is from the workspace, and may neither leave it nor pass through a link."""
    return SetFolder(
        FolderTree(context.root, context.root), folder.replace("\\", "/").removeprefix("./").rstrip("/")
    )


def save_ratings(
    context: Context, folder: str, rater: str | None, edits: Iterable[RatingEdit]
) -> list[Clash]:
    """To the rater's own file, or with None, to the one that settles disagreements."""
    with Store(context).locked():
        return open_set(context, folder).save(rater, edits)
