"""One document of a file: its data, and the way from a key path back to its place in the text."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from mizan.diagnostics import Diagnostic, Fault, KeyPath
from mizan.packs.yaml.nodes import Node, compose
from mizan.packs.yaml.sections import Section

if TYPE_CHECKING:
    from mizan.packs.yaml.spans import SpanMap

DocumentKind = Literal["Pack", "MetricTemplate", "EvalSet", "Cases", "Case", "unknown"]
"""What a document is checked as. A `Case` is a bare one, with no `apiVersion`."""


class Document:
    """`data` may be of any type but None. Values that aliases repeat are shared, so it is read-only."""

    library: object = None
    """The `Library` that a program got it from, which lets its template be run alone."""

    def __init__(self, section: Section, data: Any, kind: DocumentKind) -> None:
        self.file = section.file
        self.data = data
        self.kind = kind
        self._section = section

    def __repr__(self) -> str:
        return f"<{self.kind} in {self.file.label}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy has no positions, and no library, which holds every pack and its repository."""
        return Document, (self._section, self.data, self.kind)

    def with_data(self, data: Any) -> Document:
        """The same text with other data, and with nothing that was remembered of the old."""
        return Document(self._section, data, self.kind)

    def diagnose(self, fault: Fault) -> Diagnostic:
        """Give a fault its place. In `examples/`, an error becomes a warning."""
        start, end = self._place(fault)
        correction = self._correction(fault, start, end)
        return self.file.diagnostic(fault.rule, fault.severity, fault.message, start, end - start, correction)

    def line_of(self, path: KeyPath) -> int:
        return self.diagnose(Fault("", path, "")).line

    def written(self, path: KeyPath) -> str | None:
        """A scalar's text as typed, such as `1.10` for the number 1.1; None for anything else."""
        node = self.node(path)
        return node.text if node else None

    def node(self, path: KeyPath) -> Node | None:
        _, node, found = self._walk(path)
        return node if found else None

    def locate(self, path: KeyPath, span: tuple[int, int]) -> tuple[int, int]:
        """Where those characters of the scalar at `path` stand in the file's text."""
        return self._span_map(self._walk(path)[1]).locate(*span)

    @property
    def span(self) -> tuple[int, int]:
        """Where its `text` stands in the file's."""
        return self._section.start, self._section.end

    @property
    def text(self) -> str:
        """Its own part of the file, comments included."""
        return self._section.text

    def _place(self, fault: Fault) -> tuple[int, int]:
        # Most hints are about a key that `spec` or `metadata` lacks. Their place needs no tree of nodes.
        if self._lacks(fault.path) and (place := self._top_level_place(fault.path[0])):
            return place
        key, node, found = self._walk(fault.path)
        if found and fault.span and node.text and not fault.on_key:
            return self._span_map(node).locate(*fault.span)
        if key and (fault.on_key or not found or not self._is_inline(node)):
            return key.start, key.end
        return node.start, node.end

    def _correction(self, fault: Fault, start: int, end: int) -> str:
        """Quotes and anchors stay. There is none where the fault is shown elsewhere, as on a block's key."""
        if not fault.meant or fault.span:
            return fault.meant or ""
        key, value, found = self._walk(fault.path)
        node = key if fault.on_key else value
        if not (found and node and node.text and (node.start, node.end) == (start, end)):
            return ""
        before, word, after = self.file.text[start:end].rpartition(node.text)
        return before + fault.meant + after if word else ""

    def _lacks(self, path: KeyPath) -> bool:
        part = (
            self.data.get(path[0]) if path[1:] and path[0] != "<<" and isinstance(self.data, dict) else None
        )
        return isinstance(part, dict) and path[1] not in part

    def _top_level_place(self, name: str | int) -> tuple[int, int] | None:
        """Where only one line starts with the key, as in nearly every file."""
        text, key = self.text, f"\n{name}:"
        start = self._section.start + text.find(key) + 1
        return (start, start + len(str(name))) if text.count(key) == 1 else None

    def _is_inline(self, node: Node) -> bool:
        """Whether a value is something to point at, unlike a block under its key, or nothing at all."""
        if node.text is None:
            return self.file.text[node.start] in "[{"
        return node.end > node.start and node.style not in ("|", ">")

    def _walk(self, path: KeyPath) -> tuple[Node | None, Node, bool]:
        """The key and value at `path` or else at its nearest ancestor, and whether it is the former."""
        key, node = None, self._root
        for step in path:
            if step not in node.children:
                return key, node, False
            key, node = node.keys.get(step), node.children[step]
        return key, node, True

    def _span_map(self, node: Node) -> SpanMap:
        from mizan.packs.yaml.spans import SpanMap

        if node not in self._span_maps:
            self._span_maps[node] = SpanMap(self.file.text, node)
        return self._span_maps[node]

    @cached_property
    def _root(self) -> Node:
        return compose(self._section)

    @cached_property
    def _span_maps(self) -> dict[Node, SpanMap]:
        return {}
