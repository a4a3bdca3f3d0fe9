"""Text that looks like a credential: finding it, and keeping it out of what is printed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mizan.diagnostics import Diagnostic, Rule
from mizan.packs.file import Problem
from mizan.text import late_pattern

_START = r"(?<![A-Za-z0-9_])"
_MIXED = r"(?=[\w+/.~-]*[0-9])(?=[\w+/.~-]*[A-Za-z])"
# What it is, lower-case text that a match must hold (looking for which is far quicker), and its pattern.
_SHAPES = (
    ("a Google API key", ("aiza",), rf"{_START}(AIza[\w-]{{30,}})"),
    ("a Google access token", ("ya29.",), rf"{_START}(ya29\.[\w.-]{{20,}})"),
    ("a Google client secret", ("gocspx-",), rf"{_START}(GOCSPX-[\w-]{{20,}})"),
    ("an AWS access key", ("akia", "asia"), rf"{_START}(A[KS]IA[A-Z0-9]{{16}})\b"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), rf"{_START}(gh[pousr]_[A-Za-z0-9]{{30,}})"),
    ("a GitHub token", ("github_pat_",), rf"{_START}(github_pat_\w{{30,}})"),
    ("a GitLab token", ("glpat-",), rf"{_START}(glpat-[\w-]{{20,}})"),
    ("a Hugging Face token", ("hf_",), rf"{_START}(hf_[A-Za-z0-9]{{30,}})"),
    ("a Slack token", ("xox",), rf"{_START}(xox[abeprs]-[\w-]{{20,}})"),
    ("a Stripe key", ("k_live_",), rf"{_START}([sr]k_live_[A-Za-z0-9]{{20,}})"),
    ("an API key", ("sk-",), r"(?<![\w-])(sk-(?=[\w-]{0,80}[A-Za-z0-9]{20})[\w-]{20,})"),
    ("a signed token", ("eyj",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"),
    (
        "a private key",
        ("private key",),
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*+"
        r"(?:Proc-Type:|[A-Za-z0-9+/]{16})(?:[\w+/=\\:,]|-(?!-)|\s(?![\w-]+:\s))*+)",
    ),
    ("a password in a URL", ("://",), r"://[^\s/:@]{1,80}:(?!pass(?:word)?@)([^\s/@${}<>*]{6,200})@"),
    ("a signed URL", ("signature=",), r"(?i:signature)=([\w%+/-]{32,})"),
    ("a bearer token", ("bearer ",), rf"(?i:bearer) {_MIXED}([\w+/.~-]{{20,}})"),
    (
        "a password or key",
        ("key", "secret", "token", "passw"),
        r"(?i:api[_ -]?key|(?:access|secret)[_ -]?key|secret|token|passw(?:or)?d)[\"']? ?[:=] ?[\"']?"
        rf"(?=[\w+/.~-]{{0,80}}[A-Za-z0-9]{{12}}){_MIXED}([\w+/.~-]{{16,}})",
    ),
)
_STAND_IN = late_pattern(r"example|x{8}|your[_-]|redacted|placeholder", re.IGNORECASE)
# A line of a private key, which says nothing of itself.
_KEY_LINE = late_pattern(r"(?m)^([-+ \t]*)([A-Za-z0-9+/]{60,76}={0,2})(?=\r?$)")
_VISIBLE = re.compile(r"\S")
_QUOTED_PREFIX = 8


class Secret(NamedTuple):
    what: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """In order. Where two shapes overlap, the more specific one names it."""
    found: list[Secret] = []
    for each in sorted(_matches(text), key=lambda each: each.start):
        if found and each.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(each.end, found[-1].end))
        else:
            found.append(each)
    return found


def masked(text: str) -> str:
    """With stars for each secret, so that lines and columns stay as they are."""
    pieces, done = [], 0
    for each in find_secrets(text):
        pieces += [text[done : each.start], _VISIBLE.sub("*", text[each.start : each.end])]
        done = each.end
    return _KEY_LINE.sub(lambda found: found[1] + "*" * len(found[2]), "".join([*pieces, text[done:]]))


def concealed(diagnostic: Diagnostic) -> Diagnostic:
    """Any rule may point at a secret's line, or quote its start."""
    line, message = masked(diagnostic.source_line), masked(diagnostic.message)
    if (line, message) == (diagnostic.source_line, diagnostic.message):
        return diagnostic
    for each in find_secrets(diagnostic.source_line):
        prefix = diagnostic.source_line[each.start : each.end][:_QUOTED_PREFIX]
        message = re.sub(re.escape(prefix) + r"[^\s`]*", "*" * _QUOTED_PREFIX, message)
    return replace(diagnostic, source_line=line, message=message)


def _matches(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    for what, clues, pattern in _SHAPES:
        for clue in clues:
            if clue in lowered:
                real = (
                    each for each in re.finditer(pattern, text, re.ASCII) if not _STAND_IN.search(each[1])
                )
                yield from (Secret(what, *each.span(1)) for each in real)
                break


SECRET = Rule(
    "secret",
    "warning",
    "Text looks like a key, a token or a password.",
    "A pack is shared, stays in git's history, and has its prompts sent to a judge. The finding never "
    "shows the text. A stand-in with `example` or `xxxxxxxx` in it is passed over.",
    bad="systemInstruction: Our guide is at https://judge:w1nter-rye@wiki.example.com/voice",
    good="systemInstruction: Our guide is at https://wiki.example.com/voice",
)


def secret_problems(text: str) -> Iterator[Problem]:
    for what, start, end in find_secrets(text):
        message = f"this looks like {what}, which everyone with the pack can read; remove and revoke it"
        yield Problem(SECRET, message, start, end - start)
