"""A pack's file: its bytes, its text, and the lines and columns in it."""

from __future__ import annotations

import json
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mizan.diagnostics import Diagnostic, Rule, Severity
from mizan.messages import clipped
from mizan.text import late_pattern

# Not `str.splitlines`, which also breaks where editors don't.
_LINE = late_pattern(r"[^\r\n]*(?:\r\n?|\n|\Z)")


class Problem(NamedTuple):
    """A finding at characters of the text being read, for where there is no key path to name."""

    rule: Rule
    message: str
    start: int = 0
    width: int = 1
    tolerated: bool = False
    correction: str = ""


@dataclass(frozen=True)
class File:
    path: str
    """In its tree."""
    label: str
    """How to name it to the user."""
    text: str = ""
    """With its own line ends, and without a byte order mark."""
    example: bool = False
    """Whether it is in `examples/`, where every error is only a warning."""

    def line_number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def line_at(self, offset: int) -> tuple[int, int]:
        """The line's index and its start. As in an editor, an empty line follows the last line end."""
        if offset == len(self.text) and self.text.endswith(("\n", "\r")):
            return len(self._starts), offset
        index = self.line_number(offset) - 1
        return index, self._starts[index]

    def diagnose(self, problem: Problem) -> Diagnostic:
        rule, message, start, width, tolerated, correction = problem
        return self.diagnostic(rule.id, rule.severity_if(tolerated), message, start, width, correction)

    def diagnostic(
        self, rule: str, severity: Severity, message: str, start: int, width: int, correction: str = ""
    ) -> Diagnostic:
        number = self.line_number(start)
        line = self._lines[number - 1].rstrip("\r\n")
        column = min(start - self._starts[number - 1], len(line))
        if self.example and severity == "error":
            severity = "warning"
        correction = correction if column + width <= len(line) else ""
        width = max(1, min(width, len(line) - column))
        return Diagnostic(
            self.label, number, column + 1, severity, rule, clipped(message), line, width, correction
        )

    @cached_property
    def _lines(self) -> list[str]:
        """With their ends. The pattern's last match is the empty one at the end of the text."""
        return _LINE.findall(self.text)[:-1] or [""]

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._lines[:-1]), initial=0))


_BYTE_ORDER_MARKS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def decode_pack(data: bytes) -> str:
    """With its own line ends, and without a byte order mark. Raises UnicodeDecodeError."""
    return data.decode(json.detect_encoding(data)).lstrip("\ufeff")


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding of `original`, with its byte order mark if it has one."""
    for encoding in _BYTE_ORDER_MARKS:
        if original.startswith("\ufeff".encode(encoding)):
            return f"\ufeff{text}".encode(encoding)
    return text.encode(json.detect_encoding(original))
