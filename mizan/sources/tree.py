"""The read-only view of files that everything above reads packs through."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from mizan.errors import SourceError


@dataclass(frozen=True, slots=True)
class Entry:
    """A name in a tree. Paths are relative to its root, with `/`; the root itself is the empty path."""

    path: str
    kind: Literal["file", "folder", "link", "other"]
    size: int = 0
    stamp: Hashable = field(default=None, compare=False, repr=False)
    """While a file's stamp is the same, so are its bytes. None where only reading them can tell."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Revision(NamedTuple):
    """Which commit files came from. Both fields are None outside git."""

    commit: str | None = None
    dirty: bool | None = None


class Tree(Protocol):
    """A folder or a git commit. It never follows a link, and never leaves its root."""

    @property
    def root_name(self) -> str:
        """That of the folder or the repository."""

    def entry(self, path: str) -> Entry | None:
        """What is at `path`; None where there is nothing, or the way there passes through a link."""

    def entries(self, folder: str) -> list[Entry]:
        """A folder's direct children, sorted by name; none where it is not a folder."""

    def read(self, path: str) -> bytes:
        """A regular file's bytes. Raises `SourceError` for anything else."""

    def local_file(self, path: str) -> Path:
        """A file on disk with those bytes, for media that is too large to hold in memory."""

    def label(self, path: str) -> str:
        """How to name `path` to the user: for a folder, relative to the caller's where it is inside."""

    def revision(self, path: str) -> Revision:
        """The commit, and whether anything under `path` differs from it."""


class Origin(NamedTuple):
    """What it takes to open the same commit again. The URL holds no credential and no inner path."""

    url: str
    ref: str | None
    commit: str


@dataclass(frozen=True, slots=True)
class Source:
    """A place in a tree that the user named."""

    tree: Tree
    path: str
    name: str
    """What to call it in messages. It never holds a credential."""
    origin: Origin | None = None
    """None for a working folder."""
    root: Path | None = None
    """Where the tree starts on this machine; None for a URL."""
    changed_paths: Callable[[], Sequence[str]] = field(default=tuple, compare=False, repr=False)
    """For a commit to compare with, the files and submodules anywhere that may differ in the working tree."""

    @property
    def title(self) -> str:
        """Its name as the subject of a sentence, where a bare dot would be overlooked."""
        return "this folder" if self.name == "." else self.name


_NOT_A_FILE = {
    "folder": ("is a folder", "name a file in it"),
    "link": ("is a link, which Mizan never follows", "put the file itself there"),
    "other": ("is not a regular file with a portable name", "put one there"),
}


def require_file(tree: Tree, path: str) -> None:
    """Raise `SourceError` unless `path` is a regular file."""
    found = tree.entry(path)
    if found is None:
        raise SourceError(
            f"{tree.label(path)} does not exist, or is reached through a link or `..`",
            "check the path",
            code="unreadable-file",
        )
    if found.kind != "file":
        problem, remedy = _NOT_A_FILE[found.kind]
        raise SourceError(f"{tree.label(path)} {problem}", remedy, code="unreadable-file")
