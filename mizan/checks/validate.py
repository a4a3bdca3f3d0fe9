"""Runs the checks over packs, or over a part of one, and gives each fault its place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
from typing import TYPE_CHECKING, Any

from mizan.checks.ignores import Ignores
from mizan.checks.rules.cases import case_faults
from mizan.checks.rules.documents import MoreRules, PackContext, document_faults
from mizan.checks.rules.ids import twins
from mizan.checks.rules.references import References
from mizan.checks.secrets import concealed
from mizan.diagnostics import Diagnostic, Fault
from mizan.packs.discovery import Catalog
from mizan.packs.document import Document
from mizan.packs.memory import remembered
from mizan.packs.model import Case, Definition
from mizan.packs.pack import Pack
from mizan.sources.tree import Source

if TYPE_CHECKING:
    from mizan.checks.linter import Linter


@dataclass(frozen=True, slots=True)
class Findings:
    """What `validate` found."""

    diagnostics: tuple[Diagnostic, ...]
    """Every finding, in order of file, line and column."""
    files: int
    """How many files were checked."""
    packs: int
    """How many packs they are in. A template or set on its own counts as one."""

    @property
    def errors(self) -> int:
        """How many of the diagnostics are errors."""
        return sum(each.severity == "error" for each in self.diagnostics)

    @property
    def warnings(self) -> int:
        """How many of the diagnostics are warnings."""
        return sum(each.severity == "warning" for each in self.diagnostics)

    @property
    def hints(self) -> int:
        """How many of the diagnostics are hints, which only `lint` gives."""
        return sum(each.severity == "hint" for each in self.diagnostics)

    @property
    def ok(self) -> bool:
        """Whether there is no error. Warnings don't count."""
        return not self.errors

    def to_json(self) -> dict[str, Any]:
        """The diagnostics, and how many are errors and warnings."""
        diagnostics = [each.to_json() for each in self.diagnostics]
        return {"diagnostics": diagnostics, "errors": self.errors, "warnings": self.warnings}


@dataclass(eq=False, repr=False)
class _Selection:
    """The part of a pack that was named: the labels of some files, or None for all."""

    pack: Pack
    references: References
    labels: set[str] | None

    @property
    def place(self) -> Source:
        return replace(self.references.catalog.source, path=self.pack.path)

    def documents(self) -> list[Document]:
        return [each for each in self.pack.documents if self.labels is None or each.file.label in self.labels]

    def problems(self) -> list[Diagnostic]:
        return [each for each in self.pack.problems if self.labels is None or each.file in self.labels]

    def evidence(self) -> dict[str, list[Diagnostic]]:
        from mizan.checks.evidence import PackEvidence  # A run checks templates, and no evidence.

        found = PackEvidence(self.pack).findings()
        return {label: each for label, each in found.items() if self.labels is None or label in self.labels}


def check_catalogs(catalogs: list[Catalog], linter: Linter | None = None) -> Findings:
    """Check what each catalog names. A pack that several of them lie in is checked once."""
    selections = _select(catalogs)
    found: set[Diagnostic] = set()
    for catalog in catalogs:
        found.update(linter.choice.among(catalog.problems, catalog.source) if linter else catalog.problems)
    files: set[str] = set()
    for selection in selections:
        evidence = selection.evidence()
        in_pack = chain(_findings(selection, linter), *evidence.values())
        files.update(evidence)
        found.update(linter.choice.among(in_pack, selection.place) if linter else in_pack)
        files.update(each.file.label for each in selection.documents())
        files.update(
            each.file for each in selection.problems() if each.severity == "error" or each.source_line
        )
    return Findings(tuple(sorted(map(concealed, found))), len(files), len(selections))


def check_catalog(catalog: Catalog) -> list[Diagnostic]:
    """What is wrong with what a source names. Of a pack that it names a part of, only that part's faults."""
    return list(check_catalogs([catalog]).diagnostics)


def check_pack(pack: Pack, catalog: Catalog) -> list[Diagnostic]:
    """What is wrong with a whole pack."""
    return sorted({*pack.problems, *_diagnose(pack.documents, pack, References(catalog))})


def check_documents(documents: list[Document], pack: Pack, catalog: Catalog) -> list[Diagnostic]:
    return list(_diagnose(documents, pack, References(catalog)))


def check_cases(cases: list[Case], document: Document, pack: Pack, catalog: Catalog) -> list[Diagnostic]:
    """What is wrong with some of a document's cases."""
    return list(map(document.diagnose, case_faults(cases, document, pack, References(catalog))))


def check_definition(
    definition: Definition, catalog: Catalog, more: MoreRules | None = None
) -> list[Diagnostic]:
    """What is wrong with one template or set, or with the syntax of its file."""
    pack, document = catalog.pack_of(definition), definition.document
    syntax = (each for each in pack.problems if each.file == document.file.label)
    return sorted({*syntax, *_diagnose([document], pack, References(catalog), more)})


def _select(catalogs: Iterable[Catalog]) -> list[_Selection]:
    selections: dict[Pack, _Selection] = {}
    for catalog in catalogs:
        references = References(catalog)
        for pack in catalog.packs:
            selection = selections.setdefault(pack, _Selection(pack, references, set()))
            if catalog.focus is None:
                selection.labels = None
            elif selection.labels is not None:
                paths = [catalog.focus, *(each.path for each in pack.tree.entries(catalog.focus))]
                selection.labels.update(map(pack.tree.label, paths))
    return list(selections.values())


def _findings(selection: _Selection, linter: Linter | None) -> Iterator[Diagnostic]:
    """But for those that a comment silences."""
    documents = selection.documents()
    found = selection.problems()
    found += _diagnose(documents, selection.pack, selection.references, linter.faults if linter else None)
    found += linter.text_findings(documents) if linter else ()
    ignores = Ignores(documents)
    yield from filterfalse(ignores.silences, found)
    yield from linter.ignore_findings(ignores) if linter else ()


def _diagnose(
    documents: list[Document], pack: Pack, references: References, more: MoreRules | None = None
) -> Iterator[Diagnostic]:
    context = PackContext(pack, references, twins(pack, set(documents)))
    for document in documents:
        if faults := tuple(document_faults(document, context, more)):
            yield from _placed(document, faults)


@remembered
def _placed(document: Document, faults: tuple[Fault, ...]) -> list[Diagnostic]:
    # A copy takes its tree of positions with it. Kept, thousands of those slow the collector down.
    return list(map(copy(document).diagnose, faults))
