"""A git commit as a tree, read from the repository's objects with no checkout."""

from __future__ import annotations

import io
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from mizan.errors import SourceError
from mizan.files import require_no_link, write_atomically
from mizan.messages import setting
from mizan.sources.git import Git
from mizan.sources.tree import Entry, Origin, Revision, require_file

# A few tiny objects can describe billions of paths.
MAX_LISTING_BYTES = 32 << 20
# Starting git costs as much as reading a hundred small files, so neighbours are read together.
_BATCH_BYTES = 4 << 20
_SMALL_BYTES = 128 << 10
_BATCHES_KEPT = 4

# Names that leave a folder or reach into `.git` on some filesystem. Windows drops trailing dots and spaces,
# and macOS ignores some invisible characters.
_UNSAFE_NAME = re.compile(r"[. ]*$|(\.git|git~1)[. ]*(:|$)|[a-z]:|.*[\\\x00-\x1f]", re.I | re.S)
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,16}\Z")


@dataclass(slots=True)
class _Listing:
    entries: dict[str, Entry] = field(default_factory=lambda: {"": Entry("", "folder")})
    children: dict[str, list[Entry]] = field(default_factory=lambda: {"": []})
    blobs: dict[str, str] = field(default_factory=dict)
    batches: list[list[str]] = field(default_factory=lambda: [[]])
    batch_of: dict[str, int] = field(default_factory=dict)
    last_batch_bytes: int = 0

    def add(self, entry: Entry, object_id: str) -> None:
        siblings = self.children.get(entry.path.rpartition("/")[0])
        if siblings is None or entry.path in self.entries or entry.path.startswith("/"):
            return
        siblings.append(entry)
        self.entries[entry.path] = entry
        if entry.kind == "folder":
            self.children[entry.path] = []
        elif entry.kind == "file":
            self.blobs[entry.path] = object_id
            if entry.size <= _SMALL_BYTES and object_id not in self.batch_of:
                self._batch(object_id, entry.size)

    def _batch(self, blob: str, size: int) -> None:
        if self.last_batch_bytes + size > _BATCH_BYTES:
            self.batches.append([])
            self.last_batch_bytes = 0
        self.batches[-1].append(blob)
        self.batch_of[blob] = len(self.batches) - 1
        self.last_batch_bytes += size


class GitTree:
    """One commit's files. A submodule, or anything with a name that is unsafe on disk, is `other`.

    It keeps no process open, so there is nothing to close, and threads can share it.
    """

    def __init__(self, git: Git, origin: Origin, cache: Path, label: Callable[[str], str]) -> None:
        self.origin = origin
        self.submodules: dict[str, str] = {}
        """The commit of each, by its path."""
        self._git = git
        self._cache = cache
        self._label = label
        self._lock = threading.Lock()
        self._listing = _Listing()
        self._batch = lru_cache(_BATCHES_KEPT)(self._read_batch)
        for entry, object_id in self._list():
            self._listing.add(entry, object_id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GitTree) and (self._git, self.origin) == (other._git, other.origin)

    def __hash__(self) -> int:
        return hash(self.origin)

    def entry(self, path: str) -> Entry | None:
        return self._listing.entries.get(path)

    def entries(self, folder: str) -> list[Entry]:
        return sorted(self._listing.children.get(folder, ()), key=lambda each: each.path)

    def read(self, path: str) -> bytes:
        require_file(self, path)
        blob = self._listing.blobs[path]
        if blob not in self._listing.batch_of:
            return self._git.run("cat-file", "blob", blob)
        with self._lock:
            return self._batch(self._listing.batch_of[blob])[blob]

    def local_file(self, path: str) -> Path:
        require_file(self, path)
        blob = self._listing.blobs[path]
        extension = _EXTENSION.search(path)
        on_disk = self._cache / "v1-files" / (blob + (extension[0] if extension else ""))
        with writing_to(self._cache):
            require_no_link(self._cache, on_disk)
            if not on_disk.exists():
                with closing(self._git.stream("cat-file", "blob", blob)) as chunks:
                    write_atomically(on_disk, chunks)
        return on_disk

    @property
    def root_name(self) -> str:
        return re.split("[/:]", unquote(self.origin.url).rstrip("/"))[-1].removesuffix(".git")

    def label(self, path: str) -> str:
        return self._label(path)

    def revision(self, path: str) -> Revision:
        return Revision(self.origin.commit, dirty=False)

    def inner(self, git: Git, commit: str, path: str) -> GitTree:
        """The submodule at `path`, read through `git`."""
        origin = self.origin._replace(commit=commit)
        return GitTree(git, origin, self._cache, lambda name: self.label(f"{path}/{name}"))

    def _list(self) -> Iterator[tuple[Entry, str]]:
        listing = bytearray()
        command = ("ls-tree", "-r", "-t", "-l", "-z", "--full-tree", self.origin.commit)
        with closing(self._git.stream(*command)) as chunks:
            for chunk in chunks:
                listing += chunk
                if len(listing) > MAX_LISTING_BYTES:
                    raise SourceError(
                        f"{self.label('')} has too many files to list "
                        f"(over {MAX_LISTING_BYTES >> 20} MiB of names)",
                        "check out the folder that you need, and give its path",
                        code="unreadable-file",
                    )
        for line in os.fsdecode(bytes(listing)).split("\0")[:-1]:
            about, _, path = line.partition("\t")
            mode, _, object_id, size = about.split()
            if size == "BAD":
                raise self._damaged()
            if mode == "160000" and _entry(path, "040000", size).kind == "folder":
                self.submodules[path] = object_id
            yield _entry(path, mode, size), object_id

    def _read_batch(self, number: int) -> dict[str, bytes]:
        blobs = self._listing.batches[number]
        request = "".join(f"{blob}\n" for blob in blobs).encode()
        reply = io.BytesIO(self._git.run("cat-file", "--batch", "--buffer", stdin=request))
        contents = {}
        for blob in blobs:
            size = reply.readline().split()[-1]
            if not size.isdigit():
                raise self._damaged()
            contents[blob] = reply.read(int(size))
            reply.readline()
        return contents

    def _damaged(self) -> SourceError:
        return SourceError(
            f"{self._git.folder} lacks files of commit {self.origin.commit[:12]}",
            "fetch it again",
            code="git-failed",
        )


@contextmanager
def writing_to(cache: Path) -> Iterator[None]:
    """Report a full, read-only or misplaced cache in words."""
    try:
        yield
    except OSError as error:
        raise SourceError(
            f"can't write to the pack cache {cache}: {error.strerror or error}",
            "choose another folder with " + setting("pack-cache", "DIR"),
            code="unwritable-file",
        ) from None


def _entry(path: str, mode: str, size: str) -> Entry:
    if _UNSAFE_NAME.match(_INVISIBLE.sub("", path.rpartition("/")[2])):
        return Entry(path, "other")
    if mode.startswith("100"):
        return Entry(path, "file", int(size))
    if mode == "040000":
        return Entry(path, "folder")
    return Entry(path, "link" if mode == "120000" else "other")
