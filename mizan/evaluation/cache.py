"""Replies that gave a verdict, one file for each call, so that a crash loses only the calls in flight."""

# Every call passes through here, and `os` on strings costs a fraction of `pathlib`.
# ruff: noqa: PTH103, PTH108, PTH120

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any

import msgspec

from mizan.evaluation.jobs import Job
from mizan.evaluation.judging import Answer, Prepared
from mizan.files import cache_folder
from mizan.judges.base import Observer, Route
from mizan.kinds.requests import Media, Question, Reply, Request
from mizan.records import from_json
from mizan.results.result import Result

_VERSION = "v1"
_BLOCK = 1 << 14
# No real count, time or score is larger, and sums of these stay finite.
_MOST = 2**53

Key = bytes | None
"""A digest of all that decides a call's reply. None where the reply is not to be kept or shared."""


class _StoredReply(msgspec.Struct):
    """A `Reply` as it is stored. The fields with defaults are missing from an earlier release's entries."""

    text: str
    score: Annotated[float, msgspec.Meta(gt=-_MOST, lt=_MOST)] | None
    choice: str | None
    raw: tuple[str, ...]
    tokens: dict[str, Annotated[int, msgspec.Meta(ge=0, lt=_MOST)]]
    seconds: Annotated[float, msgspec.Meta(ge=0, lt=_MOST)]
    served_model: str | None = None
    adaptations: tuple[str, ...] = ()
    media_changes: dict[str, str] = {}
    chances: list[list[Annotated[float, msgspec.Meta(ge=0, le=1)]]] = []


class VerdictCache:
    """All that decides what is cached: which calls have a key, which replies are kept, and for how long."""

    def __init__(self, observer: Observer, *, enabled: bool) -> None:
        self._observer = observer
        self._folder = str(cache_folder("verdicts") / _VERSION) if enabled else None
        self._is_writable = True
        self._schema: object = None
        self._schema_json = "null"

    def keys(self, job: Job, prepared: Prepared) -> tuple[Key, ...]:
        route, made, requests = prepared.route, prepared.provenance, prepared.plan.requests
        if job.fresh or not (self._folder and route and route.cacheable):
            return (None,) * len(requests)
        start = _key_start(made.template, made.spec_hash, route, job.repeat)
        return tuple(
            [hashlib.sha256(f"{start}{self._encoded(each)}]".encode()).digest() for each in requests]
        )

    def _encoded(self, request: Request) -> str:
        """A template's questions share their schema, which costs more to encode than all the rest."""
        if not isinstance(request, Question):
            return _as_json(request)
        if request.schema is not self._schema:
            self._schema, self._schema_json = request.schema, _as_json(request.schema)
        parts, system = ", ".join(map(_as_json, request.parts)), _as_json(request.system)
        sample = "null" if request.sample is None else request.sample
        return (
            f'{{"parts": [{parts}], "system": {system}, "schema": {self._schema_json}, "sample": {sample}}}'
        )

    def answers(self, keys: Sequence[Key], prepared: Prepared) -> list[Answer | None]:
        """Where all are there, their verdict shows whether they are sound. Otherwise each is tried alone."""
        found = [*map(self._get, keys)]
        if all(found):
            return found
        return [each if each and each.reply and _is_sound(each.reply, prepared) else None for each in found]

    def _get(self, key: Key) -> Answer | None:
        """None also for an entry that is damaged, which the next call replaces."""
        if key is None:
            return None
        try:
            entry = _entry_in(_read(self._place(key)))
        except (OSError, ValueError, RecursionError):
            return None
        return Answer(Reply._make(_reply_values(entry)), seconds=entry.seconds, cached=True, cost=0.0)

    def keep(self, key: Key, answer: Answer, prepared: Prepared, result: Result | None) -> None:
        """A reply that has just come. `result` is that of its case, if it has no other call."""
        if key is None or answer.reply is None:
            return
        if (result and not result.error) or _is_sound(answer.reply, prepared):
            self._write(key, _as_json({**answer.reply._asdict(), "seconds": round(answer.seconds, 3)}))

    def review(self, keys: Sequence[Key], answers: Sequence[Answer | None], result: Result) -> None:
        """Replies that are each sound may still give no verdict together, and that must not last."""
        if result.error and (result.error.kind == "split" or all(each and each.cached for each in answers)):
            for key in filter(None, keys):
                with suppress(OSError):
                    os.unlink(self._place(key))

    def _write(self, key: bytes, text: str) -> None:
        """In place, with no rename: half an entry is not JSON, and so is a miss."""
        place, flags = self._place(key), os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_NOFOLLOW", 0)
        try:
            try:
                file = os.open(place, flags, 0o600)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(place), exist_ok=True)
                file = os.open(place, flags, 0o600)
            try:
                os.write(file, text.encode())
            finally:
                os.close(file)
        except OSError as error:
            was_writable, self._is_writable = self._is_writable, False
            if was_writable:
                self._observer.notice(f"Verdicts are not being cached in {self._folder}: {error.strerror}.")

    def _place(self, key: bytes) -> str:
        name = key.hex()
        return f"{self._folder}{os.sep}{name[:2]}{os.sep}{name[2:]}.json"


def _read(place: str) -> bytes:
    file = os.open(place, os.O_RDONLY)
    try:
        data = os.read(file, _BLOCK)
        return data if len(data) < _BLOCK else data + os.read(file, os.fstat(file).st_size)
    finally:
        os.close(file)


@lru_cache(maxsize=256)
def _key_start(template: str, spec_hash: str, route: Route, repeat: int) -> str:
    """A key is the hash of a JSON pair: what many calls share, which is encoded here, then the request."""
    judge: tuple[str, ...] = (route.judge, route.model, route.service, route.endpoint, route.location)
    judge += (route.params,) if route.params else ()
    return f"[{_as_json((template, spec_hash, judge, repeat))}, "


def _entry_in(data: bytes) -> _StoredReply:
    try:
        return _decode_entry(data)
    except msgspec.DecodeError:
        # msgspec refuses half of a character, which a reply may hold.
        return from_json(_StoredReply, json.loads(data.decode()))


def _is_sound(reply: Reply, prepared: Prepared) -> bool:
    """Whether it would give a verdict if each of the case's calls answered so."""
    try:
        prepared.plan.conclude([reply] * len(prepared.plan.requests))
    except Exception:
        return False
    return True


def _plain(value: Any) -> Any:
    """Media counts by its content, wherever the file is."""
    if isinstance(value, Media):
        return {"media": value.sha256 or value.uri, "type": value.mime_type}
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


_reply_values = attrgetter(*Reply._fields)
_decode_entry = msgspec.json.Decoder(_StoredReply).decode
_as_json = json.JSONEncoder(default=_plain, check_circular=False).encode
