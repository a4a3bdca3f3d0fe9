"""Small helpers for the text that users give and read."""

from __future__ import annotations

import math
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import cast

from mizan.errors import InputError
from mizan.messages import either, option
from mizan.workflow_commands import without_workflow_commands

# Control characters but for tab and newline, the bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD_END = r"[\x00-\x20,;|\"`]"
_UNNAMED = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NAME_IT = either("save it as UTF-8", "name its encoding with " + option("encoding"))

Notice = Callable[[str], None]


class _LatePattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        vars(self)[name] = found = getattr(re.compile(self.pattern, self._flags), name)
        return found


def late_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled at its first use, for one that every command would load and few need."""
    return cast("re.Pattern[str]", _LatePattern(pattern, flags))


def decode(data: bytes, name: str, encoding: str | None = None, notice: Notice | None = None) -> str:
    """A file's text, in `encoding`, else in Unicode or Windows-1252. `notice` hears of any doubt."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError:
            remedy = "give " + option("encoding") + " the one that it was saved in, or mend that line"
            raise InputError(_misfit(data, name, encoding), remedy, code="unreadable-file") from None
    from charset_normalizer import from_bytes

    # Left to itself, the library refuses ordinary French, reads UTF-8's `✓ → ★` as cp1252, and believes a
    # `charset=` in a cell.
    matches = from_bytes(data, cp_isolation=_UNNAMED, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        remedy = _NAME_IT if notice else "save it as UTF-8"
        raise InputError(_misfit(data, name, "utf_8"), remedy, code="unreadable-file")
    text = str(match)
    if notice and "\0" in text:
        notice(
            f"{name} holds NUL characters, as binary files and UTF-16 do. If it is text, " + _NAME_IT + "."
        )
    elif notice and match.encoding == "cp1252":
        taken = f"{_misfit(data, name, 'utf_8')}, so it was read as Windows-1252 (cp1252): {_sample(text)}"
        notice(f"{taken}. If that looks wrong, " + _NAME_IT + ".")
    return text


def _misfit(data: bytes, name: str, encoding: str) -> str:
    line = data.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
    return f"{name} is not {encoding.upper().replace('_', '-')} (see line {line})"


def _sample(text: str) -> str:
    """The words with the longest runs of other letters than ASCII's, which a wrong encoding garbles most."""
    runs = sorted(islice(re.finditer(r"[^\x00-\x7f]+", text), 10_000), key=lambda run: -len(run[0]))
    words = (
        re.split(_WORD_END, text[max(run.start() - 20, 0) : run.start()])[-1]
        + re.split(_WORD_END, text[run.start() : run.start() + 20])[0]
        for run in runs[:50]
    )
    return listed(list(dict.fromkeys(words))[:3])


def printable(text: str) -> str:
    """`text` with everything that a terminal, or a CI runner, would obey spelled out instead."""
    text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    # The environment is asked last, since that is the slow part.
    obeyed = ("::" in text or "##[" in text) and os.environ.get("GITHUB_ACTIONS") == "true"
    return without_workflow_commands(text) if obeyed else text


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for.

    It is difflib's closest match. But an editor asks at each key, among thousands of ids, so the most
    promising are tried first, until no other could win.
    """
    from difflib import SequenceMatcher

    word, by_folded = word.casefold(), {each.casefold(): each for each in known}
    matcher, without_its_letters = SequenceMatcher(b=word), dict.fromkeys(map(ord, word))

    def highest_ratio(each: str) -> tuple[float, str]:
        shared = min(len(word), len(each) - len(each.translate(without_its_letters)))
        return 2 * shared / (len(each) + len(word) or 1), each

    best = (0.7, "")
    for highest, each in sorted(map(highest_ratio, by_folded), reverse=True):
        if (highest, each) < best:
            break
        matcher.set_seq1(each)
        best = max(best, (matcher.ratio(), each))
    return by_folded[best[1]] if best[1] else None


def is_slip_for(word: str, name: str) -> bool:
    """Stricter than `nearest`, for a warning that nobody asked for: `rejected` is no slip for `expected`."""
    word, name = word.casefold(), name.casefold()
    if word == name or abs(len(word) - len(name)) > 2:
        return False
    return (word[:1] == name[:1] or name[2:] in word or sorted(word) == sorted(name)) and bool(
        nearest(word, [name])
    )


def suggest(word: str, known: Iterable[str], most: int = 20) -> str:
    """The end of a message about an unknown word: the likely one, else the ones there are."""
    known = list(known)
    if match := nearest(word, known):
        return f"did you mean `{match}`?"
    if not known:
        return "there are none"
    if len(known) == 1:
        return f"use `{known[0]}`"
    rest = f" and {len(known) - most} more" if len(known) > most else ""
    return f"use one of {listed(known[:most])}{rest}"


def for_shell(*words: str) -> str:
    """As the user would type them. Only double quotes group words in both of Windows' shells."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(each if re.fullmatch(r"[\w+=:./\\~-]+", each) else f'"{each}"' for each in words)


def relative_path(path: os.PathLike[str], start: os.PathLike[str] | None = None) -> str:
    """The path as it is, where it lies on another of Windows' drives."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.fspath(path)


def listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(text: str, width: int = 120) -> str:
    """One line of at most `width` characters, for quoting in a message."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def kind_word(kind: str) -> str:
    """A kind as people read it. The format's own `boul` looks like a typo, and stays in JSON and hashes."""
    return "boolean" if kind == "boul" else kind
