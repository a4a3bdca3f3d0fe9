"""Messages that name an option, a setting, an input, an extra or a command without spelling it.

Each front end spells those its own way: as a flag in a terminal, a keyword in Python, or a control's label in
the workbench. A `Message` is a `str`, in Python's spelling, that also keeps its parts. Build one with `+` or
`joined`, since an f-string would keep only the spelling.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, Self


class Term(NamedTuple):
    """Something that a user can give, change or run."""

    kind: Literal["option", "setting", "input", "extra", "command", "terminal"]
    name: str
    """An option's is that of the keyword argument, and a command's is its words, such as `pack update`.

    For `terminal`, it is words that only make sense there.
    """
    value: str | None = None
    """What to give it. For an extra, how to install it; for a command, its arguments."""
    key: str | None = None
    """For an option that takes a mapping, the key that `value` goes under."""


class _Advice(NamedTuple):
    """Ways out. A front end leaves out those that it can't offer, and `lead` with the last of them."""

    lead: str
    ways: tuple[str, ...]


Spelling = Callable[[Term], str | None]
"""A front end's words for a term; None where its users have no such thing."""


_LONGEST_QUOTE, _CUT_QUOTE = 240, 100
_QUOTE = r"(?<![^\s(])(?:`[^`]+`|'[^'\n]+')(?![\w`])"
# By a command and its arguments, or by the command alone. One that Python has nothing for is named as it is.
_WITHOUT_A_TERMINAL: dict[object, str] = {
    ("eval run", None): "`evaluate`",
    ("eval calibrate", None): "`calibrate`",
    ("pack lint", "--list-rules"): "docs/reference/rules.md",
    "labels draw": "`draw_labels`",
    "labels status": "`label_status`",
}


class Message(str):
    parts: tuple[str | Term | _Advice, ...]

    def __new__(cls, *given: str | Term | _Advice) -> Self:
        parts = tuple(part for each in given for part in _parts(each))
        message = super().__new__(cls, _words(parts, in_python, in_python))
        message.parts = parts
        return message

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.parts

    def __str__(self) -> str:
        return self

    def __add__(self, other: str) -> str:
        return Message(self, other)

    def __radd__(self, other: str) -> str:
        return Message(other, self)


def option(name: str, value: object = None, *, key: str | None = None) -> str:
    return Message(Term("option", name, None if value is None else str(value), key))


def setting(name: str, value: str | None = None) -> str:
    return Message(Term("setting", name, value))


def case_input(name: str) -> str:
    return Message(Term("input", name))


def command(name: str, arguments: str | None = None) -> str:
    return Message(Term("command", name, arguments))


def for_terminal(words: str) -> str:
    """Words that only someone at a terminal can use. The message must read well without them."""
    return either(Message(Term("terminal", words)))


def either(*ways: str) -> str:
    """`A, or B`. A way that names a term is left out where the front end has no such thing."""
    return Message(_Advice("", ways))


def advised(cause: str, remedy: str | None) -> str:
    """`cause; remedy`, or two sentences where the remedy starts with a capital."""
    if not remedy:
        return cause
    lead = "" if remedy[0].isspace() else ". " if remedy[0].isupper() else "; "
    return Message(cause, _Advice(lead, (remedy,)))


def joined(separator: str, pieces: Iterable[str]) -> str:
    return Message(*[part for piece in pieces for part in (separator, piece)][1:])


def clipped(text: str) -> str:
    """With each value that it quotes cut to a line, however long a cell or an argument was."""
    if len(text) <= _LONGEST_QUOTE and "\n" not in text:
        return text
    if isinstance(text, Message):
        return Message(*(clipped(part) if isinstance(part, str) else part for part in text.parts))
    text = re.sub(_QUOTE, lambda found: found[0][0] + _first_line(found[0][1:-1]) + found[0][-1], text)
    text = re.sub(r"\S{301,}", lambda found: _first_line(found[0]), text)
    # A value may have quotes of its own, or stand in none. Mizan's own lists are indented.
    text = re.sub(r"\n+(?:(?!  ).*\n){8,}", " … ", text)
    return re.sub(r"(?m)^(.{500}).{300,}(.{200})$", r"\1 … \2", text)


def _first_line(value: str) -> str:
    line = value.partition("\n")[0]
    return value if line == value and len(line) <= _LONGEST_QUOTE else line[:_CUT_QUOTE] + "…"


def spelled(text: str, spelling: Spelling, otherwise: Callable[[Term], str] | None = None) -> str:
    """As plain text, for one front end's users.

    `otherwise` is for a term that they lack, where it can't be left out. By default it is Python's spelling.
    """
    return _words(text.parts, spelling, otherwise or in_python) if isinstance(text, Message) else text


def terms_in(text: str) -> Iterator[Term]:
    for part in _parts(text):
        if isinstance(part, Term):
            yield part
        elif isinstance(part, _Advice):
            yield from (term for way in part.ways for term in terms_in(way))


def in_python(term: Term) -> str:
    """Also the spelling of what is stored, and of reports, since it suits any reader."""
    kind, name, value, key = term
    if kind == "terminal":
        return name
    if kind == "option" and key is not None:
        return f"`{name}={ {key: value}!r}`"
    if kind == "option":
        return f"`{name}`" if value is None else f"`{name}={_literal(value)}`"
    if kind == "setting":
        return f"the setting `{name}`" + ("" if value is None or value.isupper() else f" set to `{value}`")
    if kind == "input":
        return f"`fields={{{name!r}: …}}`"
    if kind == "extra":
        return value or f"the `{name}` extra"
    return _WITHOUT_A_TERMINAL.get((name, value)) or _WITHOUT_A_TERMINAL.get(name) or command_line(term)


def command_line(term: Term) -> str:
    return f"`mizan {term.name} {term.value}`" if term.value else f"`mizan {term.name}`"


def parts_to_json(text: str) -> list[Any]:
    """So that a message which is stored can be spelled again by whoever reads it."""
    return [
        part
        if isinstance(part, str)
        else part._asdict()
        if isinstance(part, Term)
        else {"lead": part.lead, "ways": [parts_to_json(way) for way in part.ways]}
        for part in _parts(text)
    ]


def parts_from_json(parts: list[Any]) -> str:
    """Raises TypeError or LookupError where they are not what `parts_to_json` gives."""
    return Message(
        *(
            part
            if isinstance(part, str)
            else _Advice(part["lead"], tuple(map(parts_from_json, part["ways"])))
            if "ways" in part
            else Term(**part)
            for part in parts
        )
    )


def _parts(text: str | Term | _Advice) -> tuple[str | Term | _Advice, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def _words(
    parts: Iterable[str | Term | _Advice], spelling: Spelling, otherwise: Callable[[Term], str]
) -> str:
    words: list[str] = []
    for part in parts:
        if isinstance(part, _Advice):
            ways = [spelled(way, spelling) for way in part.ways if _is_offered(way, spelling)]
            words.append(part.lead + ", or ".join(ways) if ways else "")
        elif not isinstance(part, Term):
            words.append(part)
        elif _continues_mapping(said := spelling(part) or otherwise(part), words):
            words[-2:] = [f"{words[-2].removesuffix('}`')}, {said.partition('{')[2]}"]
        else:
            words.append(said)
    return "".join(words)


def _continues_mapping(said: str, before: list[str]) -> bool:
    """A flag is given once for each key, and Python's keyword once for all."""
    keyword, opens, _ = said.partition("={")
    return bool(opens and before[1:] and before[-1] == " " and before[-2].startswith(keyword + opens))


def _is_offered(way: str, spelling: Spelling) -> bool:
    terms = (part for part in _parts(way) if isinstance(part, Term))
    return all(map(spelling, terms)) and bool(spelled(way, spelling))


def _literal(value: str) -> str:
    return value if value in ("True", "False") or value.replace(".", "", 1).isdigit() else repr(value)
