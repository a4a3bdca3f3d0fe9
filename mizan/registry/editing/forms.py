"""A document as a form has it: its data while it is changed, and putting that back in the draft."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mizan.checks.schemas import schema_of
from mizan.errors import InputError
from mizan.kinds import KINDS, find_kind, kind_named
from mizan.packs.document import DocumentKind
from mizan.packs.edit import replace_document
from mizan.packs.model import MODALITIES, PROMPTS, Template
from mizan.packs.placeholders import PLACEHOLDER, placeholder_names
from mizan.packs.values import as_data, same
from mizan.registry.authoring.fields import Data, Keys, value_at
from mizan.registry.authoring.inference import add_kind_defaults, as_template, inputs_read, list_modalities
from mizan.registry.editing.drafts import Draft
from mizan.registry.editing.renames import ROLE_PATHS, implied_roles, require_free_name
from mizan.text import kind_word

_INPUTS, _KIND, _FLIP = ("spec", "inputs"), ("spec", "kind"), ("spec", "autorater", "flipEnabled")
_OF_SOME_KINDS = frozenset().union(*(kind_named(each).uses for each in KINDS))


class FormValues:
    """No change is refused for being wrong, since the checks say that. `data` is never changed in place."""

    def __init__(self, kind: DocumentKind, data: Data) -> None:
        self.kind = kind
        self.data = data
        """What was typed, with a template's inputs following its placeholders."""
        self.typed = data
        """It also keeps what the kind has no use for, should the kind be changed back."""
        self.unsure_media: tuple[str, ...] = ()
        """Those of inputs that are gone, where it can't be told which new input stands for them."""
        self._first = as_template(data)
        # Placeholders are compared with these, and not with the last keystroke's.
        self._settled = data

    @property
    def template(self) -> Template:
        return as_template(self.data)

    @property
    def kind_name(self) -> str:
        """A template's, under its usual name."""
        kind = find_kind(self.template.kind)
        return kind.name if kind else self.template.kind

    def has_use_for(self, path: Keys) -> bool:
        """Whether the template's kind reads it, or it is written all the same."""
        if self.kind != "MetricTemplate" or value_at(self.data, path) is not None:
            return True
        kind = find_kind(self.template.kind)
        key = "baselineFieldName" if path == _FLIP else path[1]
        return key not in _OF_SOME_KINDS or bool(kind and key in kind.uses)

    def choices_at(self, path: Keys) -> list[str]:
        """What the format allows there."""
        if path == ("spec", "native", "metric"):
            return list(getattr(find_kind(self.template.kind), "roles", ()))
        schema: Any = schema_of(self.kind)
        for key in path:
            schema = schema["properties"][key]
            schema = schema.get("items", schema)
        return list(KINDS) if path == _KIND else list(schema["enum"])

    def type(self, typed: Data) -> None:
        self.typed = typed
        self.data = self._followed() if self.kind == "MetricTemplate" else typed

    def settle(self, data: Data) -> None:
        """For a change that was made to `data`, such as to an input."""
        if self.kind == "MetricTemplate":
            data = _with_modalities(data, self.template)
        unused = {key: each for key, each in _spec(self.typed).items() if key not in _spec(self.data)}
        self.data = self._settled = data
        self.typed = {**data, "spec": unused | _spec(data)} if unused else data
        self.unsure_media = ()

    def change_kind(self, name: str) -> None:
        kind = kind_named(name)
        written = as_template(self._settled).kind
        data = with_value(self.typed, _KIND, written if find_kind(written) is kind else kind_word(name))
        template = as_template(data)
        first = next((each.name for each in template.inputs if each.modality == "text"), "response")
        if "heuristic" in kind.uses and not template.heuristic:
            data = with_value(data, ("spec", "heuristic"), {"type": "contains", "target": first})
        roles = getattr(kind, "roles", None)
        if roles and template.native.get("metric") not in roles:
            data = with_value(data, ("spec", "native"), {"metric": next(iter(roles))})
            data = with_value(
                data, ("spec", "native", "responseField"), None if first == "response" else first
            )
        if kind is not find_kind(self._first.kind):
            data = as_data(data)
            add_kind_defaults(data, {})
        self.type(data)

    def add_input(self, name: str) -> None:
        template = self.template
        require_free_name(template, name)
        data = with_value(self.data, _INPUTS, [*_entries(self.data), _declared(name)])
        if self.has_use_for(PROMPTS[0]):
            data = with_value(data, PROMPTS[0], f"{template.prompt.rstrip()}\n{{{{{name}}}}}\n".lstrip())
        self.settle(data)

    def rename_input(self, old: str, new: str) -> None:
        if old != new:
            require_free_name(self.template, new)
            self.settle(_with_placeholder(_with_input(self.data, old, new), old, f"{{{{{new}}}}}"))

    def remove_input(self, name: str) -> None:
        self.settle(_with_placeholder(_with_input(self.data, name, None), name, ""))

    def _followed(self) -> Data:
        data, old, now = self.typed, as_template(self._settled), as_template(self.typed)
        self.unsure_media = ()
        if same(now.spec, old.spec) or not isinstance(now.spec.get("inputs") or [], list):
            return data
        was, named = (placeholder_names(each.prompt, each.system) for each in (old, now))
        gone = [each for name in was if name not in named and (each := now.input(name))]
        added = [name for name in named if name not in was and not now.input(name)]
        for each, name in zip(gone, added, strict=True) if len(gone) == len(added) else ():
            data = _with_input(data, each.name, name)
        if added and (len(gone) != len(added) or len({each.modality for each in gone}) > 1):
            self.unsure_media = tuple(
                dict.fromkeys(each.modality for each in gone if each.modality != "text")
            )
        data = self._without_unused(data)
        now = as_template(data)
        read = inputs_read(now)
        unread = set(inputs_read(old)) - set(read)
        kept = [
            entry for each, entry in zip(now.inputs, _entries(data), strict=True) if each.name not in unread
        ]
        entries = [*kept, *(_declared(name) for name in read if not now.input(name))]
        return _with_modalities(
            data if entries == _entries(data) else with_value(data, _INPUTS, entries or None), old
        )

    def _without_unused(self, data: Data) -> Data:
        kind = find_kind(as_template(data).kind)
        if kind is None:
            return data
        # What the file had for this very kind is left to the checks.
        had = self._first.spec if kind is find_kind(self._first.kind) else {}
        unused = _OF_SOME_KINDS.difference(kind.uses, had)
        data = {**data, "spec": {key: each for key, each in _spec(data).items() if key not in unused}}
        is_pair = "baselineFieldName" in kind.uses
        is_stray = not is_pair and value_at(had, _FLIP[1:]) is None and value_at(data, _FLIP) is not None
        return with_value(data, _FLIP, None) if is_stray else data


def with_value(data: Any, path: Keys, value: Any) -> Data:
    """A copy with `value` at `path`. None removes the key, and any mapping inside that this leaves empty."""
    copy = dict(data) if isinstance(data, dict) else {}
    if path[1:]:
        value = with_value(copy.get(path[0]), path[1:], value) or None
    if value is None:
        copy.pop(path[0], None)
    else:
        copy[path[0]] = value
    return copy


def fill_in(draft: Draft, shown: Data, data: Data) -> Draft:
    """Makes in the text what was changed in a form, which had `shown`. Only the lines concerned change."""
    document = draft.document()
    if document is None:
        raise InputError(
            "the form can't be used while the YAML can't be read", "mend that first", code="uneditable"
        )
    return replace(draft, text=replace_document(document, _merged(document.data, shown, data)))


def _merged(written: Any, shown: Any, wanted: Any) -> Any:
    """What was changed in the text meanwhile, such as the version, stays."""
    if same(shown, wanted):
        return written
    shown = {} if shown is None else shown
    if not all(isinstance(each, dict) for each in (written, shown, wanted)):
        return wanted
    untouched = {key for key in wanted if key in shown and same(shown[key], wanted[key])}
    merged = {
        key: _merged(written.get(key), shown.get(key), each)
        for key, each in wanted.items()
        if key in written or key not in untouched
    }
    return merged | {key: each for key, each in written.items() if key not in shown and key not in wanted}


def _spec(data: Data) -> Data:
    return dict(as_template(data).spec)


def _entries(data: Data) -> Sequence[Any]:
    entries = value_at(data, _INPUTS)
    return entries if isinstance(entries, list) else []


def _declared(name: str) -> Data:
    return {"name": name, "modality": name if name in MODALITIES else "text", "required": True}


def _with_input(data: Data, old: str, new: str | None) -> Data:
    """Renamed or removed, in its declaration and its roles."""
    template = as_template(data)
    entries = [
        {**entry, "name": new} if each.name == old else entry
        for each, entry in zip(template.inputs, _entries(data), strict=True)
        if new or each.name != old
    ]
    for path in [
        *(each for each in ROLE_PATHS if value_at(data, each) == old),
        *implied_roles(template, old),
    ]:
        data = with_value(data, path, new)
    return with_value(data, _INPUTS, entries or None)


def _with_placeholder(data: Data, name: str, text: str) -> Data:
    for path in PROMPTS:
        if isinstance(prompt := value_at(data, path), str):
            data = with_value(
                data, path, PLACEHOLDER.sub(lambda at: text if at[1] == name else at[0], prompt)
            )
    return data


def _with_modalities(data: Data, old: Template) -> Data:
    copy = {**data, "spec": _spec(data)}
    list_modalities(copy, old, None)
    return copy
