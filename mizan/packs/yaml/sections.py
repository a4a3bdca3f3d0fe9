"""The stretch of a file that holds one document, and the parser's events for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from yaml import CBaseLoader, ScalarEvent

from mizan.packs.file import File
from mizan.text import late_pattern

NextEvent = Callable[[], Any]

# These markers end a document wherever they stand, so each document can be parsed without the others.
_BOUNDARY = late_pattern(
    r"(?<![^\r\n])(?:"
    r"(?:%(?:YAML|TAG) [^\r\n]*+\s*+(?:#[^\r\n]*+\s*+){0,9}){0,9}(?<![^\r\n])---(?!\S)"
    r"|(?P<end>\.\.\.(?:[ \t]+#[^\r\n]*|[ \t]*)(?![^\r\n])))"
)
# Added to a character, this gives one for private use, which means nothing to YAML.
_MASK = 0xF0000


class Section(NamedTuple):
    """One YAML document. The marks of its events count characters from `start`."""

    file: File
    start: int
    end: int
    masked: frozenset[int] = frozenset()
    """Characters that are syntax errors, and are read as ordinary text so that reading can go on."""

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    def masking(self, offsets: Iterable[int]) -> Section:
        return self._replace(masked=self.masked.union(offsets))

    def line_number(self, offset: int) -> int:
        return self.file.line_number(self.start + offset)

    def events(self) -> NextEvent:
        """Gives the events one by one, from the document's first node on."""
        next_event = self._masked_events() if self.masked else CBaseLoader(self.text).get_event
        next_event()  # The start of the stream,
        next_event()  # and of the document.
        return next_event

    def _masked_events(self) -> NextEvent:
        text = self.text
        unmask = {_MASK + ord(text[offset]): text[offset] for offset in self.masked}
        pieces = (text[start + 1 : end] for start, end in pairwise([-1, *sorted(self.masked), len(text)]))
        masks = [chr(_MASK + ord(text[offset])) for offset in sorted(self.masked)]
        parser = CBaseLoader("".join(map(str.__add__, pieces, [*masks, ""])))

        def next_event() -> Any:
            event = parser.get_event()
            if isinstance(event, ScalarEvent):
                event.value = event.value.translate(unmask)
            return event

        return next_event


def yaml_sections(file: File) -> Iterator[Section]:
    start = 0
    if "---" in file.text or "..." in file.text:
        for boundary in _BOUNDARY.finditer(file.text):
            if boundary.start() > start:
                yield Section(file, start, boundary.start())
            start = boundary.end() if boundary["end"] else boundary.start()
    yield Section(file, start, len(file.text))
