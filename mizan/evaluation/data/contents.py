"""A data file's bytes and text, unpacked, and a block at a time, so that a log of any size fits in memory."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from mizan.confinement import require_reach
from mizan.errors import InputError
from mizan.evaluation.options import Options
from mizan.evaluation.rows import unix_lines
from mizan.messages import option

GIVE_DATA = (
    "give "
    + option("data")
    + " a file of CSV, TSV, JSON Lines, JSON, YAML, .xlsx or Parquet, or a folder of media"
)
BLOCK = 1024 * 1024
_GZIP = b"\x1f\x8b\x08"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Contents:
    def __init__(self, path: Path, label: str) -> None:
        require_reach(path, label)
        self.label = label
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._path, self._held, self._is_packed = path, None, False
        if not path.is_file():
            # A pipe can be read only once.
            self._held = self.read()
        self._is_packed = self.read(len(_GZIP)) == _GZIP
        self.head = self.read(BLOCK)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            with self._path.open("rb") if self._held is None else io.BytesIO(self._held) as stream:
                yield cast(BinaryIO, gzip.GzipFile(fileobj=stream) if self._is_packed else stream)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            cause = f"{self.label} is a gzip file that is cut short or damaged"
            raise InputError(cause, "copy or pack it again", code="bad-data") from None
        except OSError as error:
            raise InputError(
                f"can't read {self.label}: {error.strerror}", GIVE_DATA, code="unreadable-file"
            ) from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)


class Text:
    """It can be gone through any number of times. Its lines end in `\\n`."""

    def __init__(self, contents: Contents, options: Options) -> None:
        self._contents = contents
        self._encoding = options.encoding or "utf-8"
        self._whole = None
        # Only the whole of a file can tell what else it is in.
        if len(contents.head) < BLOCK or not self._fits(named=bool(options.encoding)):
            self._whole = unix_lines(options.decode(contents.read(), contents.label).lstrip("\ufeff"))
        self.head = next(self.blocks(), "")

    def blocks(self) -> Iterator[str]:
        if self._whole is not None:
            yield self._whole
            return
        with self._open() as stream:
            yield stream.read(BLOCK).lstrip("\ufeff")
            yield from iter(partial(stream.read, BLOCK), "")

    def lines(self, first: int) -> Iterator[str]:
        return islice(self._lines(), first - 1, None)

    def _lines(self) -> Iterator[str]:
        if self._whole is not None:
            # Not StringIO, which would copy the text at four bytes a character.
            yield from map(re.Match.group, _LINE.finditer(self._whole))
            return
        with self._open() as stream:
            yield stream.readline().lstrip("\ufeff")
            yield from stream

    @contextmanager
    def _open(self) -> Iterator[io.TextIOWrapper]:
        with self._contents.open() as stream, io.TextIOWrapper(stream, self._encoding) as text:
            yield text

    def _fits(self, *, named: bool) -> bool:
        try:
            return all(named or "\0" not in each for each in self.blocks())
        except UnicodeError:
            return False
