"""A case as it was given, before a template says what each value is."""

from __future__ import annotations

import hashlib
import json
import os
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from mizan.confinement import require_reach
from mizan.diagnostics import Fault
from mizan.errors import InputError, MizanError
from mizan.evaluation.media import detected_type, inline_media, local_media, media_in_memory, remote_media
from mizan.kinds.requests import Media, Part
from mizan.kinds.strict_json import is_number
from mizan.packs.model import DATA_URL, Case
from mizan.packs.pack import Pack
from mizan.text import decode, late_pattern, shortened

MOST_TEXT_BYTES = 8 * 1024 * 1024
# What a case has besides its inputs, named so that an input can still be called `id` or `expected`.
CASE_ID, CASE_EXPECTED = "case.id", "case.expected"
_PLAIN_NUMBER = late_pattern(r"[-+]?[0-9.]+")


@dataclass(frozen=True, slots=True)
class Stored:
    """A `gs://` URI that was given as one, so it is media whatever the input is."""

    uri: str


Decode = Callable[[bytes, str], str]
"""Gives the text of a file, from its content and its name."""
Given = str | Path | bytes | Stored
"""Text, which to a media input is a path or URI; a file, or its content; or an object in Cloud Storage."""


def file_in(folder: Path, name: str) -> Path:
    return Path(name).expanduser() if name.startswith(("~/", f"~{os.sep}")) else folder / name


class Row(Struct, kw_only=True, eq=False):
    given: Mapping[str, Given]
    id: str | None = None
    expected: Any = None
    tags: Mapping[str, Any] = {}
    ready: Mapping[tuple[str, str], Part] = {}
    """By name and modality, the values that many rows share, and so were read beforehand."""
    find_file: Callable[[str], Path] = Path
    decode: Decode = decode
    where: Callable[[str | None], str] | None = None
    """Names the row, or a field of it, for a message. None for inputs that were given directly."""

    def value(self, name: str, modality: str) -> Part:
        if (name, modality) in self.ready:
            return self.ready[name, modality]
        given = self.given[name]
        if modality == "text":
            return _text(given, self.decode)
        if isinstance(given, Stored):
            return remote_media(given.uri, modality)
        if isinstance(given, bytes):
            return media_in_memory(given, modality)
        if isinstance(given, Path):
            return local_media(given, modality)
        if DATA_URL.match(given):
            return inline_media(given.encode(errors="replace"), modality)
        if given.strip().startswith("gs://"):
            return remote_media(given.strip(), modality)
        if "://" in given:
            raise InputError(
                f"{shortened(given)} is never downloaded",
                "give a local file or a gs:// URI",
                code="unusable-input",
            )
        return local_media(self.find_file(given.strip()), modality)

    def placed(self, error: MizanError, name: str | None = None) -> MizanError:
        """The error, said to be in this row, or in a field of it."""
        place = self.where(name) if self.where else name and f"input `{name}`"
        return error.at(place) if place else error


def case_row(case: Case, pack: Pack) -> Row:
    document = case.document
    assert document is not None

    def where(name: str | None) -> str:
        path = () if name is None else ("expected",) if name == CASE_EXPECTED else ("fields", name)
        place = document.diagnose(Fault("", (*case.path, *path), ""))
        return f"{place.file}:{place.line}"

    # As typed, since YAML reads the choice `1.10` as the number 1.1.
    typed = document.written((*case.path, "expected")) if is_number(case.expected) else None
    return Row(
        given={**case.fields, **{name: Stored(uri) for name, uri in case.gcs.items()}},
        id=case.id,
        expected=typed if typed and _PLAIN_NUMBER.fullmatch(typed) else case.expected,
        tags=case.tags,
        find_file=partial(_file_in_pack, pack, posixpath.dirname(document.file.path)),
        where=where,
    )


def fingerprint(values: Mapping[str, Part]) -> str:
    """The id of a case that has none. Media counts by content, so it is the same on every machine."""
    plain = {
        name: each.sha256 or each.uri if isinstance(each, Media) else each for name, each in values.items()
    }
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _file_in_pack(pack: Pack, folder: str, name: str) -> Path:
    path = posixpath.normpath(posixpath.join(folder, name))
    if path.startswith(("/", "../")) or not f"/{path}".startswith(f"/{pack.folder}/".replace("//", "/")):
        raise InputError(
            f"`{name}` is outside the pack, and a pack reads no other file",
            "move it inside",
            code="unsafe-path",
        )
    entry = pack.tree.entry(path)
    if entry is None or entry.kind != "file":
        raise InputError(
            f"{shortened(pack.tree.label(path), 200)} is not a file in the pack (links are never followed)",
            code="unusable-input",
        )
    return pack.tree.local_file(path)


def _text(given: Given, decode: Decode) -> str:
    if isinstance(given, str) and given.isascii():
        return given
    if isinstance(given, Stored):
        cause = f"it takes text, and {shortened(given.uri)} would be sent as media"
        raise InputError(cause, "download it, and give the file", code="unusable-input")
    if isinstance(given, bytes):
        return _text_of_content(given, "its content", decode)
    if isinstance(given, Path):
        return _text_of_content(_start_of(given), str(given), decode)
    try:
        given.encode()
    except UnicodeEncodeError:
        raise InputError(
            "it holds bytes that are not text", "save it as UTF-8", code="unusable-input"
        ) from None
    return given


def _start_of(path: Path) -> bytes:
    require_reach(path)
    try:
        with path.open("rb") as stream:
            return stream.read(MOST_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}", code="unreadable-file") from None


def _text_of_content(data: bytes, name: str, decode: Decode) -> str:
    if mime := detected_type(data):
        raise InputError(
            f"it takes text, and {name} is {mime}",
            "give a text file, or a template for media",
            code="unusable-input",
        )
    if len(data) > MOST_TEXT_BYTES:
        raise InputError(
            f"{name} is over the limit of 8 MiB for one text", "judge it in parts", code="unusable-input"
        )
    return unix_lines(decode(data, name))
