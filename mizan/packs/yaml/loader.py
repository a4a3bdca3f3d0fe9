"""Builds a document's data from the parser's events, within the limits."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
)

from mizan.diagnostics import Rule
from mizan.packs.file import Problem
from mizan.packs.rules import MAX_DEPTH, MAX_NODES
from mizan.packs.yaml.sections import Section
from mizan.text import late_pattern, nearest, shortened

_CORE = "tag:yaml.org,2002:"
_RESOLVED_TAGS = {_CORE + name for name in ("int", "float", "bool", "null")}
_KNOWN_TAGS = _RESOLVED_TAGS | {"!"} | {_CORE + name for name in ("str", "map", "seq", "merge", "timestamp")}
# Long text weighs more each time that an alias repeats it, or a small file could expand to gigabytes.
_CHARACTERS_PER_NODE = 1000
TOO_DEEP = f"this is nested more than {MAX_DEPTH} levels deep, which is the limit; flatten it"
QUOTE_IT = "put the whole value in quotes, or under `|` on lines of its own"
_PLACEHOLDER = late_pattern(r"\{\{ *\w+ *\}\}|\{\{")
_TOO_MANY = (
    f"by here there are more than {MAX_NODES:,} keys and values, aliases expanded, which is the limit; "
    "use fewer aliases, or split the document"
)


class UnreadableError(Exception):
    """The document can't be read any further."""

    def __init__(self, problem: Problem, masks: Sequence[int] = ()) -> None:
        self.problem = problem
        self.masks = masks
        """The characters to read as text, where that is what the author will have meant."""


class _Anchored(NamedTuple):
    value: Any
    written: str | None
    nodes: int
    height: int


def is_merge_key(event: Any) -> bool:
    return type(event) is ScalarEvent and event.value == "<<" and not event.style


DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
    "A mapping has the same key twice.",
    "One of the two values would be dropped without a word.",
    bad='kind: pointwise\nkind: boolean\nmetricPromptTemplate: "Rate this: {{response}}"',
    good='kind: boolean\nmetricPromptTemplate: "Rate this: {{response}}"',
)
UNKNOWN_ALIAS = Rule(
    "unknown-alias",
    "error",
    "An alias has no anchor.",
    "To YAML, `*name` repeats the value that `&name` marked earlier.",
    bad="name: *Tone",
    good='name: "*Tone"',
    setting="metadata",
)
RECURSIVE_ALIAS = Rule(
    "recursive-alias",
    "error",
    "An alias is inside the value that it repeats.",
    "The value would have no end.",
    bad="tags: &tags [brand, *tags]",
    good="tags: [brand]",
    setting="metadata",
)
BAD_MERGE = Rule(
    "bad-merge",
    "error",
    "The merge key `<<` is given something other than a mapping.",
    "It copies keys in, which only a mapping has.",
    bad="autorater:\n  <<: gemini-3.8-flash",
    good="autorater:\n  <<: {model: gemini-3.8-flash}",
)
COMPLEX_KEY = Rule(
    "complex-key",
    "error",
    "A key is a list or a mapping.",
    "Keys are always text.",
    bad="[name]: Tone",
    good="name: Tone",
    setting="metadata",
)
YAML_TAG = Rule(
    "yaml-tag",
    "warning",
    "A value has a YAML tag that Mizan doesn't know.",
    "A pack is data: a tag includes no file and runs no code.",
    bad="description: !include tone.md",
    good="description: Rates the tone.",
    setting="metadata",
)
NESTING_TOO_DEEP = Rule(
    "nesting-too-deep",
    "error",
    "Values are nested more than 64 deep.",
    "No template needs it, and it can crash the programs that read one.",
    bad="tags: " + "[" * 65 + "]" * 65,
    good="tags: [brand]",
    setting="metadata",
)
TOO_MANY_NODES = Rule(
    "too-many-nodes",
    "error",
    "A document has over 100,000 values once its aliases are expanded.",
    "A few lines of aliases can stand for more values than any check could visit.",
    bad="responseSchema:\n  a: &a [x, x, x, x, x, x, x, x, x, x]\n"
    "  b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n"
    "  c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n"
    "  d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n"
    "  e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d]\n"
    "  f: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e]",
    good='kind: custom_schema\nmetricPromptTemplate: "Rate this: {{response}}"\nresponseSchema:\n'
    "  properties: {pros: &text {type: string}, cons: *text}",
)


class Loader:
    """Reads one section. Faults that don't stop it gather in `problems`."""

    def __init__(self, section: Section, nodes: int = 0) -> None:
        self.problems: list[Problem] = []
        self.repeated = 0
        """How many nodes the aliases have added."""
        self._section = section
        self._nodes = nodes
        self._deepest = 0
        self._closer: Any = None
        self._anchors: dict[str, _Anchored | None] = {}

    def load(self) -> Any:
        """The data, which is None for an empty document."""
        self._next = self._section.events()
        first = self._next()
        data = first and self._value(first, 0)
        while self._next():  # What follows the document may yet be a syntax error.
            pass
        return data

    def _value(self, event: Any, depth: int) -> Any:
        if type(event) is AliasEvent:
            return self._alias(event, depth).value
        if event.anchor is not None:
            return self._anchor(event, depth)
        return self._content(event, depth)

    def _content(self, event: Any, depth: int) -> Any:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise UnreadableError(_at(event, TOO_MANY_NODES, _TOO_MANY))
        if event.tag is not None and event.tag not in _KNOWN_TAGS:
            self._report_tag(event)
        if type(event) is ScalarEvent:
            plain = not event.style if event.tag is None else event.tag in _RESOLVED_TAGS
            return resolve(event.value) if plain else event.value
        self._descend(event, depth + 1)
        if type(event) is MappingStartEvent:
            return self._mapping(event, depth + 1)
        items = []
        while type(item := self._next()) is not SequenceEndEvent:
            items.append(self._value(item, depth + 1))
        self._closer = item
        return items

    def _descend(self, event: Any, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise UnreadableError(_at(event, NESTING_TOO_DEEP, TOO_DEEP))

    def _mapping(self, start: Any, depth: int) -> dict[str, Any]:
        data: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        seen: dict[str, Any] = {}
        while type(event := self._next()) is not MappingEndEvent:
            key = self._key(event, start, depth)
            value = self._value(self._next(), depth)
            if key in seen:
                self._report_duplicate(key, event, seen[key])
                continue
            seen[key] = event
            if key == "<<" and is_merge_key(event):
                merged = self._merged(event, value)
            else:
                data[key] = value
        self._closer = event
        return merged | data if merged else data

    def _key(self, event: Any, mapping: Any, depth: int) -> str:
        key: str | None = None
        if type(event) is ScalarEvent:
            key = event.value
            if event.anchor is None and event.tag is None:
                self._nodes += 1
            else:
                self._value(event, depth)
        elif type(event) is AliasEvent:
            key = self._alias(event, depth).written
        if key is None:
            self._value(event, depth)  # So that endless brackets are reported as too deep.
            raise self._complex_key(event, mapping)
        return key

    def _complex_key(self, key: Any, mapping: Any) -> UnreadableError:
        text = self._section.text
        for start in (mapping.end_mark.index - 1, key.start_mark.index):
            if text.startswith("{{", start):
                return needs_quotes(text, start)
        message = "a key must be text, not a list or a mapping; if this is text, put it in quotes"
        return UnreadableError(_at(key, COMPLEX_KEY, message))

    def _merged(self, key: Any, value: Any) -> dict[str, Any]:
        mappings = value if isinstance(value, list) else [value]
        if all(isinstance(each, dict) for each in mappings):
            return {name: item for each in reversed(mappings) for name, item in each.items()}
        message = "`<<` merges mappings; give it an alias of one, as in `<<: *defaults`, or a list of them"
        self.problems.append(_at(key, BAD_MERGE, message))
        return {}

    def _anchor(self, event: Any, depth: int) -> Any:
        nodes, deepest = self._nodes, self._deepest
        self._anchors[event.anchor], self._deepest = None, depth
        value = self._content(event, depth)
        scalar = type(event) is ScalarEvent
        length = (event if scalar else self._closer).end_mark.index - event.start_mark.index
        weight = self._nodes - nodes + length // _CHARACTERS_PER_NODE
        self._anchors[event.anchor] = _Anchored(
            value, event.value if scalar else None, weight, self._deepest - depth
        )
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> _Anchored:
        if event.anchor not in self._anchors:
            raise self._unknown_alias(event)
        if (anchored := self._anchors[event.anchor]) is None:
            message = f"`*{event.anchor}` is inside the value that it names, which would never end; remove it"
            raise UnreadableError(_at(event, RECURSIVE_ALIAS, message))
        self._descend(event, depth + anchored.height)
        self._nodes += anchored.nodes
        self.repeated += anchored.nodes
        if self._nodes > MAX_NODES:
            raise UnreadableError(_at(event, TOO_MANY_NODES, _TOO_MANY))
        return anchored

    def _unknown_alias(self, event: Any) -> UnreadableError:
        match = nearest(event.anchor, self._anchors)
        fix = (
            f"did you mean `*{match}`?" if match else "define it first, or if this is text, put it in quotes"
        )
        message = (
            f"`*{event.anchor}` is an alias, but no `&{event.anchor}` is above it in this document; {fix}"
        )
        problem = _at(event, UNKNOWN_ALIAS, message)
        return UnreadableError(problem._replace(correction=f"*{match}" if match else ""))

    def _report_duplicate(self, key: str, event: Any, first: Any) -> None:
        line = self._section.line_number(first.start_mark.index)
        fix = "merge several as `<<: [*a, *b]`" if is_merge_key(event) else "remove or rename one of them"
        message = f"duplicate key `{shortened(key, 60)}`, first set on line {line}; {fix}"
        self.problems.append(_at(event, DUPLICATE_KEY, message))

    def _report_tag(self, event: Any) -> None:
        tag = event.tag.replace(_CORE, "!!")
        message = (
            f"`{shortened(tag, 60)}` is a YAML tag, which Mizan ignores; "
            "remove it, or if it is part of the text, put the text in quotes"
        )
        self.problems.append(Problem(YAML_TAG, message, event.start_mark.index, len(tag)))


UNQUOTED_PLACEHOLDER = Rule(
    "unquoted-placeholder",
    "error",
    "An unquoted value starts with `{{`.",
    "To YAML, `{` opens a mapping.",
    bad="metricPromptTemplate: {{response}} is to be rated.",
    good='metricPromptTemplate: "{{response}} is to be rated."',
)
UNQUOTED_TEXT = Rule(
    "unquoted-text",
    "error",
    "Unquoted text starts with a character that YAML reserves.",
    "Characters such as `@` and the backtick can start only quoted text.",
    bad="maintainers:\n  - @brand-team",
    good='maintainers:\n  - "@brand-team"',
    setting="metadata",
)


def needs_quotes(text: str, start: int) -> UnreadableError:
    """For a value that starts with a character which means something to YAML."""
    if placeholder := _PLACEHOLDER.match(text, start):
        message = f"YAML reads an unquoted `{{{{` as a mapping, not as a placeholder; {QUOTE_IT}"
        problem = Problem(UNQUOTED_PLACEHOLDER, message, start, len(placeholder[0]))
        return UnreadableError(problem, range(*placeholder.span()))
    first = "a backtick" if text[start] == "`" else f"`{text[start]}`"
    message = f"unquoted text can't start with {first}; {QUOTE_IT}"
    return UnreadableError(Problem(UNQUOTED_TEXT, message, start), [start])


def _at(event: Any, rule: Rule, message: str) -> Problem:
    return Problem(rule, message, event.start_mark.index, event.end_mark.index - event.start_mark.index)


_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
# Integers are bounded so that each one can be converted to a float, and back to text.
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})"
    r"|(?P<prefixed>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,250})"
    r"|[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?"
)


def resolve(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] > "9" or not (number := _NUMBER.fullmatch(text)):
        return text
    if number["decimal"]:
        return int(text)
    return int(text, 0) if number["prefixed"] else float(text)
