"""What type a media file is: by its content, else by its extension.

A judge drops a file whose type is wrong and still gives a score, so any doubt is a refusal.
"""

from __future__ import annotations

import base64
import errno
import hashlib
import posixpath
import re
from collections.abc import Container
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from mizan.confinement import require_reach, require_stored_reach
from mizan.errors import InputError
from mizan.evaluation.containers import refined_type
from mizan.kinds.requests import Media
from mizan.packs.model import DATA_URL
from mizan.text import late_pattern, shortened

# The names that Vertex AI lists, which `mimetypes` and the detectors don't all give.
_EXTENSIONS = {
    "image/png": "png apng",
    "image/jpeg": "jpg jpeg",
    "image/webp": "webp",
    "image/heic": "heic",
    "image/heif": "heif",
    "audio/wav": "wav",
    "audio/mpeg": "mp3 mpga",
    "audio/flac": "flac",
    "audio/mp4": "m4a",
    "audio/ogg": "ogg oga opus",
    "audio/x-aac": "aac",
    "audio/webm": "weba",
    "audio/pcm": "pcm",
    "video/mp4": "mp4 m4v",
    "video/quicktime": "mov",
    "video/webm": "webm",
    "video/mpeg": "mpg mpeg",
    "video/x-flv": "flv",
    "video/wmv": "wmv",
    "video/3gpp": "3gp 3gpp",
}
# No judge is sent these. They are read here, to make a picture or frames from.
CONVERTED_TYPES = {
    "image/gif": "gif",
    "image/bmp": "bmp",
    "image/tiff": "tif tiff",
    "image/avif": "avif",
    "video/x-matroska": "mkv",
    "video/x-msvideo": "avi",
}
_KNOWN = _EXTENSIONS | CONVERTED_TYPES
TYPES = {extension: mime for mime, extensions in _KNOWN.items() for extension in extensions.split()}
_BEST_FORMATS = {"image": "PNG, JPEG or WebP", "audio": "WAV, MP3 or FLAC", "video": "MP4, MOV or WebM"}
# These have one signature each, so a file without it is not one, whatever its name.
_ALWAYS_DETECTED = ("image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp")
_HEAD_BYTES = 8192
_GCS_OBJECT = late_pattern(r"gs://[a-z0-9][a-z0-9._-]*/[^\r\n]*[^/\r\n]")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def type_by_name(name: str) -> str | None:
    return TYPES.get(Path(name).suffix[1:].lower())


def remote_media(uri: str, modality: str) -> Media:
    if not _GCS_OBJECT.fullmatch(uri):
        raise InputError(
            f"`{shortened(uri)}` is not an object in Cloud Storage",
            "write it as gs://BUCKET/NAME",
            code="unusable-input",
        )
    require_stored_reach(uri)
    mime = _by_extension(uri, modality)
    # The extension is all there is to go by, and WebM has just the one for sound and for video.
    mime = "audio/webm" if mime == "video/webm" and family_of(modality) == "audio" else mime
    return Media(modality, _checked(mime, modality, uri, _EXTENSIONS), uri=uri)


def local_media(path: Path, modality: str) -> Media:
    require_reach(path)
    fix = f"give the path or gs:// URI of the {modality}"
    try:
        if not path.is_file():
            raise InputError(f"{shortened(str(path), 200)} is not a file", fix, code="unusable-input")
        status = path.stat()
        return _read_media(path.resolve(), path, modality, status.st_size, status.st_mtime_ns)
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            fix += ". If this is its base64, put `data:;base64,` before it"
        raise InputError(
            f"can't read {shortened(str(path), 200)}: {error.strerror}", fix, code="unusable-input"
        ) from None


def inline_media(url: bytes, modality: str) -> Media:
    """Of a `data:` URL. The type that it declares counts for as much as a file's extension."""
    header, _, payload = url.partition(b",")
    header, data = header.strip().lower(), unquote_to_bytes(payload)
    if header.endswith(b"base64"):
        digits = b"".join(data.split()).rstrip(b"=")
        try:
            data = base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
        except ValueError:
            cause = "its `data:` URL is not whole, or not base64"
            raise InputError(cause, "encode the file again", code="unusable-input") from None
    declared = header.removeprefix(b"data:").partition(b";")[0].decode(errors="replace")
    return _held(data, "its `data:` URL", modality, declared if declared in _KNOWN else None)


def media_in_memory(data: bytes, modality: str) -> Media:
    return inline_media(data, modality) if _is_inline(data) else _held(data, "its content", modality)


def _is_inline(content: bytes) -> bool:
    return bool(DATA_URL.match(content[:_HEAD_BYTES].decode("latin-1")))


def _held(data: bytes, name: str, modality: str, declared: str | None = None) -> Media:
    mime = _checked(_type_of(BytesIO(data), name, modality, declared), modality, name)
    return Media(modality, mime, size=len(data), sha256=hashlib.sha256(data).hexdigest(), data=data)


def detected_type(data: bytes) -> str | None:
    """The type of bytes that are plainly not text."""
    head = data[:_HEAD_BYTES]
    # Text may start like a signature by chance ("BMW" is a bitmap's), or in UTF-16 by its BOM.
    if _is_text(head) and not head.startswith(b"%PDF-"):
        return None
    import filetype

    found = filetype.guess(head)
    return found and str(TYPES.get(found.extension, found.mime))


@lru_cache(maxsize=4096)
def _read_media(resolved: Path, path: Path, modality: str, size: int, modified: int) -> Media:
    """Cached, so that a large file that many cases share is read once."""
    with resolved.open("rb") as stream:
        if _is_inline(stream.peek(_HEAD_BYTES)):
            return inline_media(stream.read(), modality)
        mime = _checked(_type_of(stream, str(path), modality), modality, str(path))
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return Media(modality, mime, path=resolved, size=stream.tell(), sha256=digest)


def _type_of(stream: BinaryIO, name: str, modality: str, declared: str | None = None) -> str:
    head = stream.read(_HEAD_BYTES)
    if head.startswith(b"version https://git-lfs"):
        raise InputError(
            f"{name} is a Git LFS pointer, not the {modality} itself",
            "run `git lfs pull`",
            code="unusable-input",
        )
    if mime := detected_type(head):
        return refined_type(mime, head, stream)
    # Raw samples have no header, so they may start like anything.
    if not head or (_is_text(head) and not name.lower().endswith(".pcm") and declared != "audio/pcm"):
        found = "holds text" if head else "is empty"
        raise InputError(
            f"{name} {found}, and the input is {modality}",
            f"give it {_formats(modality)}",
            code="unusable-input",
        )
    mime = declared or _by_extension(name, modality)
    if mime in _ALWAYS_DETECTED:
        raise InputError(
            f"{name} is not the {mime} that {'it declares' if declared else 'its name says'}",
            f"save it again as {_formats(modality)}",
            code="unusable-input",
        )
    return mime


def _is_text(head: bytes) -> bool:
    return head.startswith((b"\xff\xfe", b"\xfe\xff")) or not _CONTROL_BYTES.search(head)


def _by_extension(name: str, modality: str) -> str:
    if mime := TYPES.get(posixpath.splitext(name)[1][1:].lower()):
        return mime
    raise InputError(
        f"can't tell what type {name} is",
        f"use {_formats(modality)}, with its usual extension",
        code="unusable-input",
    )


def _checked(mime: str, modality: str, name: str, readable: Container[str] = _KNOWN) -> str:
    if not mime.startswith(f"{family_of(modality)}/"):
        raise InputError(
            f"{name} is {mime}, and the input is {modality}",
            f"give it {_formats(modality)}",
            code="unusable-input",
        )
    if mime not in readable:
        raise InputError(
            f"{name} is {mime}, which judges don't read",
            f"convert it to {_formats(modality)}",
            code="unusable-input",
        )
    return mime


def _formats(modality: str) -> str:
    return _BEST_FORMATS[family_of(modality)]


def family_of(modality: str) -> str:
    return "audio" if modality == "music" else modality
