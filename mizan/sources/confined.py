"""A tree that shows only what a confinement allows, since a folder's or a commit's may start further up."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mizan.confinement import Confinement, current_confinement
from mizan.sources.tree import Entry, Revision, Source, Tree, require_file


class ConfinedTree(NamedTuple):
    base: Tree
    root: Path
    limits: Confinement

    @property
    def root_name(self) -> str:
        return self.base.root_name

    def shows(self, path: str) -> bool:
        """The folders on the way to an allowed one are shown too, with nothing else in them."""
        place = self.root / path
        return self.limits.holds(place) or any(each.is_relative_to(place) for each in self.limits.folders)

    def entry(self, path: str) -> Entry | None:
        return self.base.entry(path) if self.shows(path) else None

    def entries(self, folder: str) -> list[Entry]:
        return (
            [each for each in self.base.entries(folder) if self.shows(each.path)]
            if self.shows(folder)
            else []
        )

    def read(self, path: str) -> bytes:
        require_file(self, path)
        return self.base.read(path)

    def local_file(self, path: str) -> Path:
        require_file(self, path)
        file = self.base.local_file(path)
        return file if file == self.root / path else self.limits.lend(file)

    def label(self, path: str) -> str:
        return self.base.label(path)

    def revision(self, path: str) -> Revision:
        return self.base.revision(path)


def confined_tree(tree: Tree, root: Path) -> Tree:
    limits = current_confinement()
    return ConfinedTree(tree, root, limits) if limits else tree


def confined(source: Source) -> Source:
    limits = current_confinement()
    if limits is None or isinstance(source.tree, ConfinedTree):
        return source
    assert source.root is not None
    tree, changed = ConfinedTree(source.tree, source.root, limits), source.changed_paths
    return replace(source, tree=tree, changed_paths=lambda: list(filter(tree.shows, changed())))
