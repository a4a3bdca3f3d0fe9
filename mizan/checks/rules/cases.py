"""Cases, against the inputs of what they run and the files that they name."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mizan.checks.bindings import sources_of
from mizan.checks.rules.references import References
from mizan.checks.rules.sets import member_template
from mizan.diagnostics import Fault, KeyPath, Rule
from mizan.kinds import find_kind
from mizan.packs.document import Document
from mizan.packs.model import DATA_URL, Case, EvalSet, Template
from mizan.packs.pack import Pack
from mizan.text import late_pattern, listed, nearest, shortened, suggest

_CASE_KEYS = ("metric", "fields", "expected")
_NOT_RELATIVE = late_pattern(r"[/\\~]|[A-Za-z][A-Za-z0-9+.-]*:[/\\]")


class _Slot(NamedTuple):
    """An input, and the fields of a case that can fill it."""

    names: tuple[str, ...]
    is_text: bool
    needed: bool


DUPLICATE_CASE = Rule(
    "duplicate-case",
    "warning",
    "Two cases for one template have the same id.",
    "Their results couldn't be told apart.",
    bad="metric: acme/tone\ncases:\n  - {id: hello, fields: {response: Hello}}\n"
    "  - {id: hello, fields: {response: Bye}}",
    good="metric: acme/tone\ncases:\n  - {id: hello, fields: {response: Hello}}\n"
    "  - {id: bye, fields: {response: Bye}}",
    setting="cases",
)
MISSPELT_CASE_KEY = Rule(
    "misspelt-case-key",
    "warning",
    "A key of a case looks like a slip for `metric`, `fields` or `expected`.",
    "Any other key is kept as a tag, so a misspelt `expected` would check nothing.",
    bad="metric: acme/tone\ncases:\n  - fields: {response: Hello}\n    expect: 5",
    good="metric: acme/tone\ncases:\n  - fields: {response: Hello}\n    expected: 5",
    setting="cases",
)


def case_faults(cases: list[Case], document: Document, pack: Pack, references: References) -> Iterator[Fault]:
    ids: set[str] = set()
    for case in cases:
        if case.id and f"{case.metric} {case.id}" in ids:
            message = f"an earlier case has the id `{shortened(case.id)}`; give this one another"
            yield DUPLICATE_CASE.fault((*case.path, "id"), message)
        ids.add(f"{case.metric} {case.id}")
        misspelt = _misspelt_keys(case, document)
        for key, meant in misspelt.items():
            message = f"`{key}` is kept only as a tag; did you mean `{meant}`?"
            yield MISSPELT_CASE_KEY.fault((*case.path, key), message, on_key=True, meant=meant)
        if not {"metric", "fields"}.intersection(misspelt.values()):
            yield from _target_faults(case, document, pack, references)


def _written(case: Case, document: Document) -> dict[str, object]:
    data = document.data
    for step in case.path:
        data = data[step]
    return dict(data)


def _misspelt_keys(case: Case, document: Document) -> dict[str, str]:
    absent = [key for key in _CASE_KEYS if key not in _written(case, document)]
    return {key: meant for key in case.tags if absent and (meant := nearest(key, absent))}


UNKNOWN_METRIC = Rule(
    "unknown-metric",
    "warning",
    "A case names a template or set that is not in this tree.",
    "The case can't be run.",
    bad="metric: acme/tones\ncases:\n  - fields: {response: Hello}",
    good="metric: acme/tone\ncases:\n  - fields: {response: Hello}",
    setting="cases",
)


def _target_faults(case: Case, document: Document, pack: Pack, references: References) -> Iterator[Fault]:
    target = references.find(case.metric) if case.metric else only_target(pack)
    if case.metric and not target:
        owner = case.path if "metric" in _written(case, document) else ("spec",)
        yield from references.not_found(case.metric, UNKNOWN_METRIC, (*owner, "metric"))
    if target and (slots := _slots(target, references)) is not None:
        yield from _field_faults(case, target.id, slots)
        media = {name for slot in slots if not slot.is_text for name in slot.names}
        for name in media.intersection(case.fields):
            yield from _media_faults((*case.path, "fields", name), case.fields[name], document, pack)


def only_target(pack: Pack) -> Template | EvalSet | None:
    """What a case that names nothing runs, unless the command names something."""
    candidates = pack.sets or pack.templates
    return candidates[0] if len(candidates) == 1 else None


def _slots(target: Template | EvalSet, references: References) -> list[_Slot] | None:
    """None where some of the target's inputs can't be known."""
    if isinstance(target, Template):
        return list(_template_slots(target, {})) if references.has_sound_inputs(target) else None
    slots: list[_Slot] = []
    unbound = set(target.inputs.values())
    for member in target.members:
        template = member_template(member, references)
        if template is None or not all(map(template.input, member.bind.values())):
            return None
        sources = sources_of(target, member, template)
        slots += _template_slots(template, sources)
        unbound.difference_update(sources)
    return slots if target.members and not unbound else None


def _template_slots(template: Template, sources: Mapping[str, tuple[str, ...]]) -> Iterator[_Slot]:
    kind = find_kind(template.kind)
    needs = kind.needs(template) if kind else ()
    for each in template.inputs:
        yield _Slot(sources.get(each.name, (each.name,)), each.modality == "text", each.name in needs)


UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    "A case has a field that is not an input.",
    "The judge would never see it.",
    bad="metric: acme/tone\ncases:\n  - fields: {respones: Hello}",
    good="metric: acme/tone\ncases:\n  - fields: {response: Hello}",
    setting="cases",
)
MISSING_FIELD = Rule(
    "missing-field",
    "error",
    "A case lacks a required input.",
    "The case can't be run.",
    bad="metric: acme/tone\ncases:\n  - expected: 5",
    good="metric: acme/tone\ncases:\n  - fields: {response: Hello}\n    expected: 5",
    setting="cases",
    reads=(("gcs",), ("spec", "cases", ..., "gcs")),
)
MEDIA_FOR_TEXT = Rule(
    "media-for-text",
    "error",
    "A case gives a file to a text input.",
    "The input's declared modality decides what it takes.",
    bad="metric: acme/tone\ncases:\n  - gcs: {response: gs://bucket/copy.txt}",
    good="metric: acme/tone\ncases:\n  - fields: {response: Hello}",
    setting="cases",
)


def _field_faults(case: Case, target: str, slots: list[_Slot]) -> Iterator[Fault]:
    given = dict.fromkeys(case.fields, "fields") | dict.fromkeys(case.gcs, "gcs")
    known = list(dict.fromkeys(name for slot in slots for name in slot.names))
    meant = set(given)
    for name in (name for name in given if name not in known):
        spare = [each for each in known if each not in given] or known
        guess = nearest(name, spare)
        meant.add(guess or name)
        message = f"`{target}` has no input `{shortened(name)}`; {suggest(name, spare)}"
        yield UNKNOWN_FIELD.fault((*case.path, given[name], name), message, on_key=True, meant=guess)
    unfilled = (slot for slot in slots if slot.needed and meant.isdisjoint(slot.names))
    if missing := dict.fromkeys(slot.names[0] for slot in unfilled):
        message = (
            f"`{target}` needs {listed(missing)}; add {'them' if len(missing) > 1 else 'it'} to `fields`"
        )
        yield MISSING_FIELD.fault((*case.path, "fields"), message, on_key=True)
    text = {name for slot in slots if slot.is_text for name in slot.names}
    for name in text.intersection(case.gcs):
        message = f"the input `{name}` is text, so it can't take a file; write its text under `fields`"
        yield MEDIA_FOR_TEXT.fault((*case.path, "gcs", name), message, on_key=True)


MISSING_MEDIA = Rule(
    "missing-media",
    "error",
    "A case names a media file that is not there.",
    "The case can't be run. A path is relative to the case's own file.",
    bad="metric: acme/logo\ncases:\n  - fields: {image: lgoo.png}",
    good="metric: acme/logo\ncases:\n  - fields: {image: logo.png}",
    setting="cases",
)
MEDIA_OUTSIDE_PACK = Rule(
    "media-outside-pack",
    "error",
    "A case names a file outside the pack's folder.",
    "A pack must not be able to send your other files to a judge.",
    bad="metric: acme/logo\ncases:\n  - fields: {image: ../../logo.png}",
    good="metric: acme/logo\ncases:\n  - fields: {image: logo.png}",
    setting="cases",
)


def _media_faults(path: KeyPath, value: str, document: Document, pack: Pack) -> Iterator[Fault]:
    if not value or value.startswith("gs://") or DATA_URL.match(value):
        return
    place = posixpath.normpath(posixpath.join(posixpath.dirname(document.file.path), value))
    inside = f"{place}/".startswith(f"{pack.folder}/") if pack.folder else place.split("/")[0] != ".."
    if _NOT_RELATIVE.match(value) or not inside:
        message = (
            f"`{shortened(value)}` is outside the pack's folder; "
            "copy the file in and give its path from this file, or use a `gs://` URI"
        )
        yield MEDIA_OUTSIDE_PACK.fault(path, message)
    elif (entry := pack.tree.entry(place)) is None or entry.kind != "file":
        folder, name = posixpath.split(place)
        near = nearest(name, (each.name for each in pack.tree.entries(folder) if each.kind == "file"))
        fix = f"did you mean `{near}`?" if near else "give a path from this file, and not through a link"
        meant = near and posixpath.join(posixpath.dirname(value), near)
        yield MISSING_MEDIA.fault(path, f"there is no file `{shortened(value)}`; {fix}", meant=meant)
