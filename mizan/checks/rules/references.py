"""Looking up the ids that sets and cases name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mizan.checks.rules.structure import check_structure
from mizan.diagnostics import Fault, KeyPath, Rule
from mizan.packs.build import metadata_text
from mizan.packs.discovery import Catalog
from mizan.packs.document import Document
from mizan.packs.model import ID, EvalSet, Template
from mizan.packs.pack import Pack
from mizan.text import nearest

_ID_LINE = rf"(?i)\bid: *[\"']?({ID.pattern})"


@dataclass(eq=False, repr=False)
class References:
    """A catalog's definitions, and which of them are too broken to hold others to."""

    catalog: Catalog
    _sound: dict[str, bool] = field(default_factory=dict)
    _guesses: dict[str, str | None] = field(default_factory=dict)

    def find(self, id: str) -> Template | EvalSet | None:
        return self.catalog.find(id)

    def has_sound_inputs(self, template: Template) -> bool:
        if template.id not in self._sound:
            structure = check_structure(template.document.data, "MetricTemplate")
            self._sound[template.id] = not structure.doubts_any_of(("spec", "inputs"))
        return self._sound[template.id]

    def not_found(self, id: str, rule: Rule, path: KeyPath) -> Iterator[Fault]:
        """The fault of an id that names nothing, unless its file is reported as broken."""
        if id in self._damaged_ids:
            return
        if id not in self._guesses:
            self._guesses[id] = self._guess(id)
        guess = self._guesses[id]
        fix = f"did you mean `{guess}`?" if guess else "add it, or correct the id"
        yield rule.fault(path, f"no template `{id}` is in this tree; {fix}", meant=guess)

    def _guess(self, id: str) -> str | None:
        # Whole ids would all seem alike for the pack's name that they share.
        namespace, _, slug = id.partition("/")
        ids = sorted(self.catalog.ids(), key=lambda each: each.startswith(f"{namespace}/"))
        by_slug = {each.partition("/")[2]: each for each in ids}
        return by_slug.get(nearest(slug, by_slug) or "/")

    @cached_property
    def _damaged_ids(self) -> set[str]:
        return {id for pack in self.catalog.packs for id in _likely_ids(pack)}


def _likely_ids(pack: Pack) -> Iterator[str]:
    """The ids that the pack's unreadable and unidentified documents would have, once mended."""
    files = [each.file for each in pack.problems if each.severity == "error"]
    files += (each.file.label for each in pack.documents if _is_unidentified(each))
    if not pack.one_file:
        yield from (f"{pack.name}/{posixpath.basename(each).rpartition('.')[0]}" for each in files)
    elif files and pack.documents:
        yield from map(str.lower, re.findall(_ID_LINE, pack.documents[0].file.text))


def _is_unidentified(document: Document) -> bool:
    if document.kind in ("MetricTemplate", "EvalSet"):
        return not ID.fullmatch(metadata_text(document, "id"))
    return document.kind == "unknown"
