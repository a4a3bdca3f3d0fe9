"""The ways in which Mizan writes and removes files. `tests/test_writes.py` holds all other code to them.

A path that Mizan makes up passes `require_no_link` first, and one that a user names, `Context.output`.
"""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from mizan.errors import InputError
from mizan.messages import either, option
from mizan.workflow_commands import GuardedStream, may_reach_runner

_SCRATCH_FILES = f".mizan-{'[0-9a-f]' * 12}.tmp"
_DESCRIPTOR_FOLDERS = (Path("/dev/fd"), Path("/proc/self/fd"))


def cache_folder(name: str) -> Path:
    """It is the user's, and never the workspace's, which may be a stranger's and could bring its own."""
    from platformdirs import user_cache_path

    return user_cache_path("mizan") / name


def require_no_link(root: Path, path: Path) -> None:
    """Refuse a link between `root` and `path`, or at it: a clone can bring one that leads anywhere."""
    for name in path.relative_to(root).parts:
        root /= name
        if is_link(root):
            raise InputError(
                f"{root} is a link, which Mizan never writes through", "move it away", code="unsafe-path"
            )


def is_link(path: Path) -> bool:
    """Windows' junctions count."""
    try:
        status = path.lstat()
    except OSError:
        return False
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def is_same_file(first: Path, second: Path) -> bool:
    """By any name, and whether or not it exists yet."""
    with suppress(OSError, ValueError):
        return os.path.realpath(first) == os.path.realpath(second) or first.samefile(second)
    return False


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or this process's own output, which is added to and never replaced."""
    return (path.exists() and not path.is_file() and not path.is_dir()) or _descriptor(path) is not None


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, mode: int | None = None) -> None:
    """A crash leaves either the old file or the new one."""
    write_together({path: data}, mode=mode)


def write_together(files: Mapping[Path, bytes | Iterable[bytes] | None], *, mode: int | None = None) -> None:
    """Write all beside their places, then rename each into place, in order. None removes a file."""
    staged: dict[Path, Path | None] = {}
    try:
        for path, data in files.items():
            staged[path] = None if data is None else _write_beside(path, data, mode)
        for path, scratch in staged.items():
            scratch.replace(path) if scratch else path.unlink()
    except BaseException:
        for scratch in filter(None, staged.values()):
            scratch.unlink(missing_ok=True)
        raise


@contextmanager
def writing_whole(path: Path) -> Iterator[Path]:
    """For a library that writes a file by name. Yields a scratch file, which is then renamed into place."""
    scratch = _write_beside(path, b"", None)
    try:
        yield scratch
        with scratch.open("r+b") as stream:
            os.fsync(stream.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_named(path: Path, data: bytes) -> None:
    """To a place that a user named, which may be a stream, or a link of their own."""
    if is_stream(path):
        with _open_stream(path) as stream:
            stream.write(data)
    else:
        write_atomically(Path(os.path.realpath(path)), data)


def write_new(path: Path, data: bytes) -> None:
    """Raises FileExistsError if anything is there, even a link to nothing. Of two at once, one wins."""
    make_folder(path.parent)
    stream = path.open("xb")
    try:
        with stream:
            stream.write(data)
    except BaseException:
        path.unlink()
        raise


def require_writable(path: Path) -> None:
    """Raise the OSError that `write_named` would."""
    if not is_stream(path):
        _write_beside(Path(os.path.realpath(path)), b"", None).unlink()


def make_folder(path: Path, mode: int = 0o777) -> None:
    try:
        path.mkdir(mode, parents=True, exist_ok=True)
    except FileExistsError:
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path)) from None


def remove_own(path: Path) -> None:
    """Remove a file or a folder that Mizan made, if it is there. No link is followed."""
    with suppress(FileNotFoundError):
        if path.is_dir() and not is_link(path):
            for each in list(path.iterdir()):
                remove_own(each)
            path.rmdir()
            return
        if sys.platform == "win32" and not is_link(path):
            path.chmod(stat.S_IWRITE)  # Git's objects are read-only, and there that stops their removal.
        path.unlink()


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def remove_scratch(folder: Path) -> None:
    """What a write that was killed has left."""
    for abandoned in folder.glob(_SCRATCH_FILES):
        abandoned.unlink(missing_ok=True)


class OutputFile:
    """A file that one command has to itself until it closes it. What is there stays until it is written.

    The lock is the system's own, on the file itself, so it holds under any name and ends with the process.
    """

    def __init__(self, path: Path, *, new: bool = False) -> None:
        """`new` is for a name that was just made up, which nobody else can want."""
        self.path = path
        self._is_stream = not new and is_stream(path)
        if self._is_stream:
            self._stream = _open_stream(path)
            return
        self._real = path if new else Path(os.path.realpath(path))
        self._made = [each for each in (self._real, *self._real.parents) if not each.exists()]
        make_folder(self._real.parent)
        self._stream = path.open("x+b" if new else "a+b", buffering=1 << 17)
        if not new and not self._lock():
            self._stream.close()
            raise InputError(
                f"another command is writing {path}",
                either("let it finish", "give " + option("out") + " another name"),
                code="busy",
            )

    def first_line(self, most: int) -> bytes:
        """Of what is there now."""
        if self._is_stream:
            return b""
        self._stream.seek(0)
        return self._stream.readline(most)

    def emptied(self) -> BinaryIO:
        if not self._is_stream:
            self._stream.seek(0)
            self._stream.truncate()
        return self._stream

    def write_whole(self, data: bytes) -> None:
        """All of it, or nothing."""
        if self._is_stream:
            with closing(self._stream):
                self._stream.write(data)
            return
        self._let_go_on_windows()
        write_atomically(self._real, data)

    def close(self) -> None:
        """A file that was made only to be held goes again."""
        with suppress(OSError), closing(self._stream):
            if not self._is_stream and self._made and not self._real.stat().st_size:
                self._let_go_on_windows()
                made, self._made = self._made, []
                self._real.unlink()
                for folder in made[1:]:
                    folder.rmdir()

    def _lock(self) -> bool:
        from filelock import lock_descriptor

        # Some network file systems have no locks, and can be written all the same.
        with suppress(OSError):
            if not lock_descriptor(self._stream.fileno(), blocking=False):
                return False
        # Its last holder may have replaced or removed it since it was opened.
        return self._real.exists() and os.path.samestat(os.fstat(self._stream.fileno()), self._real.stat())

    def _let_go_on_windows(self) -> None:
        """There, a file that anyone has open can't be replaced or removed."""
        if sys.platform == "win32":
            self._stream.close()


def _descriptor(path: Path) -> int | None:
    """The open file of this process that `path` stands for, as `/dev/stdout` does under `>> log`."""
    if path.parent in _DESCRIPTOR_FOLDERS and path.name.isdecimal():
        return int(path.name)
    for number in (1, 2):
        with suppress(OSError):
            if (status := path.stat()).st_ino and os.path.samestat(status, os.fstat(number)):
                return number
    return None


def _open_stream(path: Path) -> BinaryIO:
    number = _descriptor(path)
    standard = {1: sys.stdout, 2: sys.stderr}.get(number or 0)
    if standard and may_reach_runner(standard):
        return cast(BinaryIO, GuardedStream(standard.buffer))
    return path.open("wb") if number is None else os.fdopen(os.dup(number), "wb")


def _write_beside(path: Path, data: bytes | Iterable[bytes], mode: int | None) -> Path:
    """A scratch file to rename over `path`. Without `mode`, it has that of the file that is there."""
    make_folder(path.parent)
    with suppress(FileNotFoundError):
        present = path.lstat().st_mode
        if not stat.S_ISREG(present):
            cause = f"{path} is not an ordinary file, so it can't be replaced"
            raise InputError(cause, "use another path", code="unsafe-path")
        mode = present & 0o777 if mode is None else mode
    scratch = path.with_name(f".mizan-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
        if mode is not None:
            scratch.chmod(mode)
    except BaseException as error:
        with suppress(OSError):
            scratch.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise
    return scratch
