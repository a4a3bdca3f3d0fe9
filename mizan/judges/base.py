"""What every judge offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, Protocol

from mizan.kinds.requests import Reply, Request

UNNAMED_MODEL = "default"
"""Stands for whichever model a server has, where the user names none."""


class Route(NamedTuple):
    """Where a request goes."""

    judge: str
    model: str
    service: str
    """Such as `EvaluateInstances`, `generateContent` or `embedded`."""
    place: str
    """For people: a project and location, a host, or this machine."""
    endpoint: str = ""
    location: str = ""
    note: str = ""
    """Said once before the first call, such as that the call leaves the usual region."""
    storage: str = ""
    """The address of a store, where the request's local files are copied there first."""
    cacheable: bool = True
    """Whether the route says enough of who answers for a verdict to be used again."""
    params: str = ""
    """What the user adds to each request, as a JSON object with sorted keys. Empty for nothing."""
    billing: Literal["tokens", "uncounted", "free"] = "tokens"
    """`uncounted` is for a judge that may cost money, and never reports tokens."""
    is_slow: bool = False

    def announcement(self) -> list[str]:
        return [f"Judge: {self.judge}, {self.model} ({self.place})", *self.note.splitlines()]


class Observer:
    """Hears what a long job is doing. Front ends override it; by default nothing is shown."""

    def notice(self, message: str) -> None:
        """Something the user should know."""

    @contextmanager
    def progress(self, title: str, total_bytes: int | None) -> Iterator[Callable[[int], None]]:
        """A transfer, or with no total a wait. Yields a function that takes the bytes just done."""
        yield lambda done: None

    @contextmanager
    def verdicts(self, total: int) -> Iterator[Callable[[str, bool], None]]:
        """A run. Yields a function that takes each result's status, and whether it was cached."""
        yield lambda status, cached: None

    def arrived(self, verdict: str) -> None:
        """One verdict in a line, from a judge that is slow enough for each to be worth showing."""


class Judge(Protocol):
    """Built as `Judge(config, observer)`, which is cheap and imports no SDK."""

    name: str
    assesses: bool
    """Whether it takes an `Assessment` as well as a `Question`."""
    polls: bool = False
    """Whether it takes a `Poll` as well."""
    counts_calls: bool = False
    """Whether it calls `spend_calls` itself, since one `ask` may send several requests."""
    serves_gemini: bool
    """Whether a template's `autorater.model` means anything to it."""
    default_model: str
    picture_model: str = ""
    """The default for a request with media, where that is another."""
    concurrency: int
    """How many calls to make at once unless told otherwise."""

    def route(self, request: Request, model: str) -> Route:
        """Where `request` would go, or a `MizanError` that says why it can't. No SDK, no network.

        `check_inline_media` refuses the media that the judge's declaration leaves out.
        """

    def is_place(self, model: str) -> bool:
        """Whether this name says where to send a call or to get files from, and not only what to ask for."""
        return False

    def connect(self, route: Route) -> None:
        """Get ready for calls on `route`: extra, credentials, client or model. Safe to repeat."""

    def ask(self, request: Request, route: Route) -> Reply:
        """One attempt, with a deadline, from any thread. Raises only `VerdictError`."""

    def close(self) -> None: ...
