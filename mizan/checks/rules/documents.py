"""One document's faults: its structure, then its meaning, with nothing that only follows from another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from mizan.checks.rules.cases import case_faults
from mizan.checks.rules.ids import id_faults
from mizan.checks.rules.references import References
from mizan.checks.rules.sets import set_faults
from mizan.checks.rules.structure import Structure, check_structure
from mizan.checks.rules.templates import template_faults
from mizan.diagnostics import Fault, Rule
from mizan.packs.build import build_cases, build_set, build_template
from mizan.packs.document import Document
from mizan.packs.memory import remembered
from mizan.packs.model import API_VERSION, Case, Definition, EvalSet, Template
from mizan.packs.pack import DEFINITION_FOLDERS, WRONG_FOLDER, Pack
from mizan.packs.reader import DECLARED_KINDS
from mizan.text import listed, nearest

_TELLING_KEYS = {
    "kind": "MetricTemplate",
    "members": "EvalSet",
    "cases": "Cases",
    "requiresApiVersion": "Pack",
}


class PackContext(NamedTuple):
    """What a document is checked against."""

    pack: Pack
    references: References
    twins: Mapping[Document, Document]


Content = Template | EvalSet | list[Case] | None
MoreRules = Callable[[Document, Content, PackContext, Sequence[Fault]], Iterable[Fault]]
"""Further checks of a document, which are also given what validation found in it."""


UNKNOWN_DOCUMENT = Rule(
    "unknown-document",
    "error",
    "A document is none of Mizan's kinds.",
    "There is no schema to check it with, and nothing would run it.",
    bad="---\ntitle: Notes",
    good="# Notes can go in comments.",
    setting="pack-file",
)


def document_faults(
    document: Document, context: PackContext, more: MoreRules | None = None
) -> Iterator[Fault]:
    kind = _kind(document)
    if kind is None:
        message = f"this is not a Mizan document; give it `apiVersion: {API_VERSION}` and a `kind`"
        yield UNKNOWN_DOCUMENT.fault(("kind",), f"{message}, one of {listed(DECLARED_KINDS)}")
    elif document.kind not in (kind, "unknown"):
        yield from _misfiled(document, kind)
    else:
        structure = _structure(document, kind)
        yield from structure.faults
        content = _content(document, kind)
        faults = list(_independent(_meaning(document, content, context), structure))
        yield from faults
        if more:
            yield from _independent(more(document, content, context, faults), structure)


@remembered
def _structure(document: Document, kind: str) -> Structure:
    return check_structure(document.data, kind)


@remembered
def _template_faults(template: Template) -> list[Fault]:
    return list(template_faults(template))


def _kind(document: Document) -> str | None:
    """What to check a document as: what it says, else what its place or its keys suggest."""
    data = document.data if isinstance(document.data, dict) else {}
    declared = data.get("kind")
    if document.kind in DEFINITION_FOLDERS.values() and declared in DECLARED_KINDS:
        return str(declared)
    if document.kind != "unknown":
        return document.kind
    spec = data.get("spec")
    by_keys = (kind for key, kind in _TELLING_KEYS.items() if isinstance(spec, dict) and key in spec)
    return next(by_keys, None) or nearest(str(declared), DECLARED_KINDS)


def _misfiled(document: Document, kind: str) -> Iterator[Fault]:
    folders: dict[str, str] = {each: f"`{name}/`" for name, each in DEFINITION_FOLDERS.items()}
    place = {**folders, "Cases": "`examples/`", "Pack": "`mizan-pack.yaml`"}[kind]
    message = f"a document of the kind `{kind}` is not read from this folder; move it to {place}"
    yield WRONG_FOLDER.fault(("kind",), message)
    if kind != "Pack":  # The Go tool passes over a manifest here, whatever it holds.
        yield from check_structure(document.data, kind).faults


def _content(document: Document, kind: str) -> Content:
    if kind == "MetricTemplate":
        return build_template(document)
    if kind == "EvalSet":
        return build_set(document)
    return build_cases(document) if document.kind in ("Cases", "Case") else None


def _meaning(document: Document, content: Content, context: PackContext) -> Iterator[Fault]:
    if isinstance(content, Definition):
        yield from id_faults(document, context.pack, context.twins.get(document))
    if isinstance(content, Template):
        yield from _template_faults(content)
    elif isinstance(content, EvalSet):
        yield from set_faults(content, context.references)
    elif content:
        yield from case_faults(content, document, context.pack, context.references)


def _independent(faults: Iterable[Fault], structure: Structure) -> Iterable[Fault]:
    """The faults that don't follow from one of structure."""
    if not structure.doubts:
        return faults
    is_unsure = cache(lambda reads: any(map(structure.doubts_any_of, reads)))
    return (each for each in faults if not is_unsure(each.reads) and not structure.doubts_value(each.path))
