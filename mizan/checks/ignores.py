"""The `# mizan: ignore[rule]` comments of a file, and the findings that they silence."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from mizan.diagnostics import Diagnostic, Rule
from mizan.packs.document import Document
from mizan.packs.file import File, Problem
from mizan.packs.yaml.nodes import Node
from mizan.text import late_pattern

_DIRECTIVE = late_pattern(r"(?<!\S)#[ \t]*(mizan:[ \t]*ignore\b(?:[ \t]*\[([^\]\r\n]*)\])?)")
_RULE = re.compile(r"[^\s,]+")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


@dataclass(slots=True, eq=False, repr=False)
class Ignore:
    """One rule that a comment names. It is empty where the comment names none."""

    rule: str
    file: File
    start: int
    width: int
    lines: list[range]
    """The comment's line, and those of each value whose key is on it."""
    met: list[Diagnostic] = field(default_factory=list)
    """The findings of its rule on those lines, errors included."""


class Ignores:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.all = [each for document in documents for each in _ignores(document)]
        self._by_place: dict[tuple[str, str, int], list[Ignore]] = {}
        for each in self.all:
            for line in {line for lines in each.lines for line in lines}:
                self._by_place.setdefault((each.file.label, each.rule, line), []).append(each)

    def silences(self, found: Diagnostic) -> bool:
        """An error is never silenced."""
        ignores = self._by_place.get((found.file, found.rule, found.line), [])
        for each in ignores:
            each.met.append(found)
        return bool(ignores) and found.severity != "error"


def _ignores(document: Document) -> Iterator[Ignore]:
    text = document.text
    root = document.node(()) if "mizan:" in text else None
    if root is None:
        return
    layout = _Layout(document.file, root)
    start = document.file.text.rfind(text, 0, root.start + len(text))
    for found in _DIRECTIVE.finditer(document.file.text, start, start + len(text)):
        if layout.is_in_a_value(found.start()):
            continue
        lines = layout.governed_by(document.file.line_number(found.start()))
        rules = [(each[0], found.start(2) + each.start()) for each in _RULE.finditer(found[2] or "")]
        for rule, at in rules or [("", found.start(1))]:
            yield Ignore(rule, document.file, at, len(rule or found[1]), lines)


class _Layout:
    """Where a document's text values lie, and which lines belong to the keys on each line."""

    def __init__(self, file: File, root: Node) -> None:
        self._file = file
        self._texts: list[tuple[int, int]] = []
        self._governed: dict[int, list[range]] = {}
        self._last_lines: dict[Node, int] = {}
        self._visit(root)
        self._texts.sort()

    def is_in_a_value(self, offset: int) -> bool:
        at = bisect_right(self._texts, offset, key=lambda span: span[0])
        return at > 0 and offset < self._texts[at - 1][1]

    def governed_by(self, line: int) -> list[range]:
        return [range(line, line + 1), *self._governed.get(line, [])]

    def _visit(self, node: Node) -> int:
        """Returns the node's last line. A block's own end is where the next key starts."""
        if node in self._last_lines:
            return self._last_lines[node]
        first = last = self._file.line_number(node.start)
        if node.text is not None:
            last = self._file.line_number(max(node.start, node.end - 1))
            self._add_text(node, range(first, last + 1))
        for step, child in node.children.items():
            head = node.keys.get(step, child)
            self._visit(head)
            line, end = self._file.line_number(head.start), self._visit(child)
            self._governed.setdefault(line, []).append(range(self._file.line_number(child.start), end + 1))
            last = max(last, line, end)
        self._last_lines[node] = last
        return last

    def _add_text(self, node: Node, lines: range) -> None:
        if node.style in ("|", ">"):
            header = _REST_OF_LINE.match(self._file.text, node.start)
            self._texts.append((header.end() if header else node.start, node.end))
        else:
            self._texts.append((node.start, node.end))
            # Text that runs on from its key's line leaves room for a comment only at its end.
            self._governed.setdefault(lines[-1], []).append(lines)


_MODEL = "autorater:\n  model: "
BAD_IGNORE = Rule(
    "bad-ignore",
    "warning",
    "An ignore comment names no rule, an unknown one, or an error.",
    "It silences nothing, though it reads as if it did.",
    bad=f"{_MODEL}gemini-flash-latest  # mizan: ignore[floating]",
    good=f"{_MODEL}gemini-flash-latest  # mizan: ignore[floating-model]",
)
UNUSED_IGNORE = Rule(
    "unused-ignore",
    "hint",
    "An ignore comment has no finding to silence.",
    "It is on the wrong line, or it has done its work and would hide the next such finding.",
    bad=f"{_MODEL}gemini-3.8-flash  # mizan: ignore[retired-model]",
    good=f"{_MODEL}gemini-3.8-flash",
)


def ignore_problem(ignore: Ignore, unknown_rule: Callable[[str], str]) -> Problem | None:
    """`unknown_rule` says what is wrong with an id, if it is no rule's."""
    if any(each.severity == "error" for each in ignore.met):
        message = f"`{ignore.rule}` is an error here, and no comment silences one; mend it"
    elif ignore.met:
        return None
    elif not ignore.rule:
        message = "this comment names no rule; write it as `# mizan: ignore[rule]`"
    elif not (message := unknown_rule(ignore.rule)):
        message = f"`{ignore.rule}` finds nothing here; remove the comment, or move it to the key's line"
        return Problem(UNUSED_IGNORE, message, ignore.start, ignore.width)
    return Problem(BAD_IGNORE, message, ignore.start, ignore.width)
