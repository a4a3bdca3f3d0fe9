"""One module for each kind: what it needs, how it is asked, how its reply is read."""

from __future__ import annotations

from importlib import import_module

from mizan.kinds.base import Kind
from mizan.packs.model import Template

# Each kind's name, which its module and its class have too, and the other names that it may be written by.
KINDS: dict[str, tuple[str, ...]] = {
    "pointwise": ("single",),
    "pairwise": ("compare",),
    "rubric": (),
    "custom_schema": (),
    "boul": ("bool", "boolean"),
    "choice": ("classify",),
    "score": ("grade",),
    "heuristic": (),
    "computation": (),
    "prebuilt": (),
}
_BY_ANY_NAME = {each: name for name, aliases in KINDS.items() for each in (name, *aliases)}
_loaded: dict[str, Kind] = {}


def kind_named(name: str) -> Kind:
    """By its name or an alias. It is imported on first use, since most commands meet few kinds."""
    name = _BY_ANY_NAME[name]
    if name not in _loaded:
        module = import_module(f"{__name__}.{name}")
        _loaded.setdefault(name, getattr(module, name.title().replace("_", ""))(name))
    return _loaded[name]


def find_kind(name: str) -> Kind | None:
    return kind_named(name) if name in _BY_ANY_NAME else None


def kind_of(template: Template) -> Kind:
    """The kind of a template that is known to be valid."""
    return kind_named(template.kind)
