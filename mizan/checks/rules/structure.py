"""The structural check: what the schemas refuse, as one fault for each mistake."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from mizan.checks.rules.values import as_written, missing_key, value_fault
from mizan.checks.schemas import Schema, schema_errors, schema_of
from mizan.diagnostics import Fault, KeyPath, KeyPattern, Rule
from mizan.packs.values import dotted
from mizan.text import listed, nearest

if TYPE_CHECKING:
    from jsonschema import ValidationError


@dataclass(slots=True, eq=False, repr=False)
class Structure:
    """What is wrong with a document's shape."""

    faults: list[Fault] = field(default_factory=list)
    doubts: set[KeyPath] = field(default_factory=set)
    """The values that can't be relied on: refused, missing, or written under another key."""
    _holders: set[KeyPath] = field(default_factory=set)
    """The values that hold a doubt, so that thousands of faults are not each compared with all."""

    def doubt(self, path: KeyPath) -> None:
        self.doubts.add(path)
        self._holders.update(path[:end] for end in range(len(path)))

    def doubts_value(self, path: KeyPath) -> bool:
        """Whether the value at `path`, or one around or inside it, is in doubt."""
        return path in self._holders or any(path[:end] in self.doubts for end in range(len(path) + 1))

    def doubts_any_of(self, path: KeyPattern) -> bool:
        """Whether that holds for any value that the pattern stands for."""
        return any(
            all(step in (other, ...) for step, other in zip(path, doubt, strict=False))
            for doubt in self.doubts
        )


def check_structure(data: Any, kind: str) -> Structure:
    errors = schema_errors(data, kind)
    found = Structure()
    for error in errors:
        if error.validator == "additionalProperties":
            _add_unknown_keys(found, error, schema_of(kind), data)
    # A key that is misspelt or misplaced is not reported as missing too.
    meant = Structure()
    for path in found.doubts:
        meant.doubt(path)
    for fault, path in (each for error in errors for each in _other_faults(error, meant)):
        if path not in found.doubts or path in meant.doubts:
            found.faults.append(fault)
            found.doubt(path)
    return found


def _other_faults(error: ValidationError, meant: Structure) -> Iterator[tuple[Fault, KeyPath]]:
    path = tuple(error.absolute_path)
    if error.validator == "required":
        schema, value = cast(Schema, error.schema), cast(Schema, error.instance)
        for key in schema["required"]:
            if key not in value and not meant.doubts_value((*path, key)):
                yield missing_key(path, key, schema["properties"][key]), (*path, key)
    elif error.validator != "additionalProperties" and not (
        error.instance is None and meant.doubts_value(path)
    ):
        yield value_fault(error), path


def _add_unknown_keys(found: Structure, error: ValidationError, root: Schema, data: Any) -> None:
    path, written = tuple(error.absolute_path), cast(Schema, error.instance)
    known = cast(Schema, error.schema)["properties"]
    absent = [key for key in known if key not in written]
    misplaced: dict[KeyPath, list[str]] = {}
    for key in (key for key in written if key not in known):
        meant = nearest(key, absent)
        if not meant and (home := _home(key, path, root, data)) is not None:
            misplaced.setdefault(home, []).append(key)
            found.doubt((*home, key))
            continue
        if meant := meant or _longer_name(key, absent):
            found.doubt((*path, meant))
        found.faults.append(_unknown_key(path, key, meant, known))
    found.faults.extend(_misplaced(path, keys, home) for home, keys in misplaced.items())


def _longer_name(key: str, known: list[str]) -> str | None:
    """The known key that a short one, such as `prompt`, is part of."""
    return next((each for each in known if len(key) > 3 and key.casefold() in each.casefold()), None)


def _home(key: str, path: KeyPath, root: Schema, data: Any) -> KeyPath | None:
    """The nearest other mapping that takes `key` and doesn't have it yet."""
    homes = [home for home, known in _mappings(root, data, ()) if key in known]
    if any(isinstance(step, int) for step in path):
        # A list's entry can catch its parents' keys by indentation, but nobody else's.
        homes = [home for home in homes if home == path[: len(home)]]
    return min(homes, key=lambda home: (home[:1] != path[:1], len(home)), default=None)


def _mappings(schema: Schema, value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, set[str]]]:
    """Each mapping of the schema outside lists, with the keys that it still has room for."""
    written = value if isinstance(value, Mapping) else {}
    known = schema.get("properties", {})
    yield path, known.keys() - written.keys()
    for key, each in known.items():
        # A generator writes the provenance, so a stray `method` or `recipe` is not meant for it.
        if key != "rubricProvenance":
            yield from _mappings(each, written.get(key), (*path, key))


UNKNOWN_KEY = Rule(
    "unknown-key",
    "error",
    "A key is misspelt, misplaced or not part of the format.",
    "Its value would be ignored, and the template would not do what it seems to.",
    bad="autorater:\n  samplingcount: 4",
    good="autorater:\n  samplingCount: 4",
)


def _unknown_key(path: KeyPath, key: str, meant: str | None, known: Schema) -> Fault:
    fix = f"did you mean `{meant}`?" if meant else f"remove it, or use one of {listed(known)}"
    return UNKNOWN_KEY.fault(
        (*path, key), f"unknown key `{as_written(key)}`; {fix}", on_key=True, meant=meant
    )


def _misplaced(path: KeyPath, keys: list[str], home: KeyPath) -> Fault:
    verb, them = ("belongs", "it") if len(keys) == 1 else ("belong", "them")
    place = f"under `{dotted(home)}`" if home else "at the top level"
    message = f"{listed(keys)} {verb} {place}; move {them} there, or check the indentation"
    return UNKNOWN_KEY.fault((*path, keys[0]), message, on_key=True)
