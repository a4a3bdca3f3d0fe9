"""A document's data, apart from how it is written."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from mizan.diagnostics import KeyPath
from mizan.errors import InputError
from mizan.packs.rules import MAX_DEPTH
from mizan.text import late_pattern, printable, shortened

_SURROGATE = late_pattern("[\ud800-\udfff]")


def as_data(value: Any, depth: int = 0) -> Any:
    """`value` as the reader would give it back: dictionaries with text keys, lists and scalars."""
    if depth > MAX_DEPTH:
        raise InputError(
            f"a value is nested more than {MAX_DEPTH} levels deep, which is the limit",
            "flatten it",
            code="invalid-template",
        )
    if isinstance(value, Mapping):
        return {as_data(str(key)): as_data(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(each, depth + 1) for each in value]
    if isinstance(value, str) and _SURROGATE.search(value):
        cause = f"`{printable(shortened(value, 60))}` is not valid Unicode"
        raise InputError(cause, "give it as UTF-8", code="invalid-template")
    return value


def frozen(value: Any) -> Hashable:
    """Equal for data that means the same: `true` is not 1, NaN is itself, and key order is nothing."""
    if isinstance(value, dict):
        return frozenset((key, frozen(each)) for key, each in value.items())
    if isinstance(value, list):
        return tuple(map(frozen, value))
    # As bytes, they equal nothing else that a document can hold.
    scalar: Hashable = repr(value).encode() if isinstance(value, bool) or value != value else value
    return scalar


def same(one: Any, other: Any) -> bool:
    return one is other or frozen(one) == frozen(other)


def dotted(path: KeyPath) -> str:
    """As in `spec.inputs[0].name`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
