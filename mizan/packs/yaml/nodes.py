"""Where each key and value of a document stands. Only built for a document that is asked."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from yaml import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
)

from mizan.packs.yaml.loader import is_merge_key
from mizan.packs.yaml.sections import Section

_NONE: Mapping[str | int, Node] = MappingProxyType({})


class Node:
    """A key or value, from `start` to `end` in its file's text. An alias is the node that it names."""

    __slots__ = ("children", "end", "keys", "start", "style", "text")

    def __init__(self, start: int, end: int, text: str | None = None, style: str = "") -> None:
        self.start = start
        self.end = end
        self.text = text
        """A scalar's content, before it is given a type."""
        self.style = style
        """A scalar's quote or block indicator."""
        self.children = self.keys = _NONE


def compose(section: Section) -> Node:
    """The root node of a section that has been loaded, and so is well formed and within the limits."""
    return _Composer(section).root()


class _Composer:
    def __init__(self, section: Section) -> None:
        self._next = section.events()
        self._offset = section.start
        self._anchors: dict[str, Node] = {}

    def root(self) -> Node:
        return self._node(self._next())

    def _node(self, event: Any) -> Node:
        if type(event) is AliasEvent:
            return self._anchors[event.anchor or ""]
        start, end = self._offset + event.start_mark.index, self._offset + event.end_mark.index
        if type(event) is ScalarEvent:
            node = Node(start, end, event.value, event.style or "")
        else:
            node = Node(start, end)
            last = self._entries(node) if type(event) is MappingStartEvent else self._items(node)
            node.end = self._offset + last.end_mark.index
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _items(self, node: Node) -> Any:
        items: dict[str | int, Node] = {}
        while type(event := self._next()) is not SequenceEndEvent:
            items[len(items)] = self._node(event)
        node.children = items
        return event

    def _entries(self, node: Node) -> Any:
        keys: dict[str | int, Node] = {}
        values: dict[str | int, Node] = {}
        merged: list[Node] = []
        while type(event := self._next()) is not MappingEndEvent:
            key, value = self._node(event), self._node(self._next())
            name: str | int = key.text or ""
            if name == "<<" and is_merge_key(event):
                merged += value.children.values() if 0 in value.children else [value]
            elif name not in keys:
                keys[name], values[name] = key, value
        for mapping in merged:
            for name, key in mapping.keys.items():
                if name not in keys:
                    keys[name], values[name] = key, mapping.children[name]
        node.keys, node.children = keys, values
        return event
