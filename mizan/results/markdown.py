"""Markdown in which users' text stays text, on GitHub and elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from mizan.results.headline import Headline
from mizan.text import late_pattern, printable

_MARKUP = late_pattern(r"[\\`*_\[\]<>&|~$#]|^[-+=:]")
_LIST_NUMBER = late_pattern(r"^(\d+)([.)])(?= |$)")
# GitHub finds mentions, references, emoji and addresses after it has undone the escapes, so each is split
# by a word joiner, which has no width.
_AUTOLINK = late_pattern(r"(?<=[@#:])(?=\S)|(?<=www)(?=\.)|(?<=gh-)(?=\d)", re.I)
_MARKS = {"good": "✅", "bad": "❌", "warn": "⚠️", "neutral": "⚪"}
_JOINER = "&#8288;"


def markdown_text(text: str) -> str:
    """`text` on one line that renders as typed, in a paragraph, a heading or a table's cell."""
    line = " ".join(printable(text).split())
    escaped = _JOINER.join(_MARKUP.sub(r"\\\g<0>", piece) for piece in _AUTOLINK.split(line))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def marked_title(headline: Headline) -> str:
    """Markdown has no colours, so a sign stands for one."""
    return f"{_MARKS[headline.tone]} {headline.title}"


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell is Markdown already: pass what users wrote through `markdown_text` first."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headers, ["---"] * len(headers), *rows))
