"""Turning what the user typed into a place in a tree."""

from __future__ import annotations

import os
from pathlib import Path

from mizan.confinement import current_confinement, out_of_reach, require_reach
from mizan.errors import SourceError
from mizan.messages import option
from mizan.sources.confined import confined
from mizan.sources.folder import FolderTree
from mizan.sources.tree import Source, Tree
from mizan.sources.workspace import find_git_root
from mizan.text import nearest


def is_git_url(text: str | os.PathLike[str], here: Path | None = None) -> bool:
    """Whether `open_source` reads `text` as a URL. A path that exists is never one."""
    text = os.fspath(text)
    if os.path.lexists(Path(here or "", text)):
        return False
    from mizan.sources.urls import looks_like_url

    return looks_like_url(text)


def open_source(
    text: str | os.PathLike[str],
    *,
    ref: str | None = None,
    cache: Path | None = None,
    offline: bool = False,
    here: Path | None = None,
) -> Source:
    """Open a local path or a git URL, at `ref` if there is one.

    A local tree starts at the enclosing repository, else at the top of the filesystem, so that a caller
    can look upwards from the path. `cache` holds clones, and `offline` uses nothing else for a URL.
    A relative path starts at `here`.
    """
    text = os.fspath(text)
    if not text or "\0" in text:
        raise SourceError(
            "the source is empty or not a name", "give a path or a git URL", code="missing-source"
        )
    source = confined(
        _open_url(text, ref, cache, offline) if is_git_url(text, here) else _open_path(text, ref, cache, here)
    )
    if source.tree.entry(source.path) is None:
        raise _missing(source)
    return source


def _open_path(text: str, ref: str | None, cache: Path | None, here: Path | None) -> Source:
    typed = os.path.expanduser(text)  # noqa: PTH111 - pathlib raises on `~draft.yaml`
    require_reach(Path(here or "", typed), text)
    on_disk = Path(os.path.realpath(Path(here or "", typed)))
    git_root = find_git_root(on_disk)
    folder = FolderTree(git_root or Path(on_disk.anchor), here)
    path = "/".join(on_disk.parts[len(folder.root.parts) :])
    if not ref:
        return Source(folder, path, folder.label(path), root=folder.root)
    if git_root is None:
        name = Source(folder, path, folder.label(path)).title
        raise SourceError(
            f"{name} is not in a git repository, so it has no `{ref}`",
            "leave out " + option("ref"),
            code="no-working-tree",
        )
    from mizan.sources.checkout import open_commit

    tree = open_commit(git_root, ref, cache_folder(cache), folder.label)
    return Source(tree, path, tree.label(path), tree.origin, git_root)


def seen_from(here: Path | None, now: Source, ref: str) -> Source:
    """The same place in the repository that `ref` belongs to, which for a submodule may be the outer one."""
    from mizan.sources.git import Git
    from mizan.sources.submodules import outer_repository

    assert now.root is not None
    root = outer_repository(now.root, here or Path.cwd())
    if root == now.root or Git(root).commit_of(ref) is None:
        return now
    path = (now.root / now.path).relative_to(root).as_posix()
    return confined(Source(FolderTree(root, here), path, now.name, root=root))


def _open_url(text: str, ref: str | None, cache: Path | None, offline: bool) -> Source:
    if current_confinement():
        raise out_of_reach(text)
    from mizan.sources.urls import parse_url

    url = parse_url(text)
    from mizan.sources.cache import CloneCache

    tree = CloneCache(cache_folder(cache), url).open(ref or None, offline=offline)
    return Source(tree, url.inner, tree.label(url.inner), tree.origin)


def cache_folder(chosen: Path | None = None) -> Path:
    """Where clones are kept."""
    from platformdirs import user_cache_path

    return (chosen or user_cache_path("mizan") / "packs").absolute()


def _missing(source: Source) -> SourceError:
    where = f" in commit {source.origin.commit[:12]}" if source.origin else ""
    near = _near_path(source.tree, source.path)
    fix = f"did you mean `{source.tree.label(near)}`?" if near else "check the path"
    return SourceError(f"{source.name} does not exist{where}", fix, code="missing-source")


def _near_path(tree: Tree, path: str) -> str | None:
    """The path that exists once each mistyped name in `path` is corrected."""
    found = ""
    for name in path.split("/"):
        prefix = f"{found}/" if found else ""
        if tree.entry(prefix + name) is None:
            names = [each.name for each in tree.entries(found)]
            same_stem = (each for each in names if each.rpartition(".")[0] == name)
            name = next(same_stem, None) or nearest(name, names) or ""
        if not name:
            return None
        found = prefix + name
    return found
