"""Orders as the workspace's `.mizan` keeps them, with their uploads and the pages of what they found."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from mizan.api.orders import Found, Order, carry_out, options_of, runs_of, with_data_name
from mizan.api.recording import Recording
from mizan.api.reports import render_calibration, render_comparison, render_probing, render_ranking
from mizan.context import Context
from mizan.errors import InputError, MizanError, as_expected
from mizan.evaluation.options import Options
from mizan.files import remove_own, require_no_link, write_atomically
from mizan.judges.base import Observer
from mizan.packs.evidence import UNKNOWN_RATERS, Measurement
from mizan.records import from_json
from mizan.results.archive import STATE, state_file
from mizan.results.calibration.figures import Calibration
from mizan.results.comparison.figures import Comparison
from mizan.results.headline import Headline
from mizan.results.probing import Probing
from mizan.results.ranking.figures import Ranking
from mizan.results.run import RunInfo
from mizan.trust.evidence import of_calibration, of_probing
from mizan.trust.options import CalibrationOptions, ProbeOptions

VERSION = 1
_ORDERS, _UPLOADS, _RUNS = "orders", "uploads", "runs"
_FILES = ((_ORDERS, ".json"), (_ORDERS, ".html"), (_RUNS, ".jsonl"))
_KEY, _DIGEST = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}"), re.compile(r"[0-9a-f]{24}")


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedOrder:
    key: str
    """It names the order's files, and its run file."""
    started: str
    order: Order
    headline: Headline | None = None
    """None until it has run to its end."""
    total: int = 0
    missing: int = 0
    measured: tuple[tuple[str, Measurement], ...] = ()
    """What can be recorded as evidence, by template."""
    recorded: tuple[str, ...] = ()
    """The evidence files that it went into."""

    def __post_init__(self) -> None:
        if not _KEY.fullmatch(self.key) or not _DIGEST.fullmatch(self.order.upload or "0" * 24):
            raise ValueError("these name files")

    @property
    def can_resume(self) -> bool:
        return self.headline is None or bool(self.missing)

    @property
    def lacks_raters(self) -> bool:
        return any(each.labelled_by == UNKNOWN_RATERS for _, each in self.measured)


@dataclass(frozen=True, slots=True)
class FinishedOrder:
    saved: SavedOrder
    found: Found
    page: str | None
    """Of what a run file alone can't show again."""


def new_order(order: Order) -> SavedOrder:
    info = RunInfo(target=order.id, total=0)
    return SavedOrder(key=info.id, started=info.started, order=order)


def run_order(
    context: Context, saved: SavedOrder, staged: Path | None, spell: Callable[[str], str], **watching: Any
) -> FinishedOrder:
    """From its start, or again, when the cache has the verdicts that came before.

    `staged` holds an upload that is not kept yet, and `watching` is the options `observer` and `stop`.
    """
    order, observer = saved.order, watching.get("observer") or Observer()
    saved = SavedOrder(key=saved.key, started=saved.started, order=order)
    place: dict[str, Any] = {}
    try:
        if staged and order.upload:
            _keep_upload(context, staged, order.upload)
        _write(context, saved)
        if order.kind != "probes":
            out = state_file(context.root, _RUNS, f"{saved.key}.jsonl")
            place = {"save": True} if order.kind == "comparison" else {"out": out}
        upload, is_kept = upload_folder(context, order), True
    except (MizanError, OSError) as error:
        upload, is_kept = staged or upload_folder(context, order), False
        observer.notice("This run is not being saved, as " + as_expected(error).cause + ".")
    options = options_of(context, order, upload, **place, **watching)
    found = carry_out(context, options)
    saved = replace(
        saved,
        headline=found.headline,
        total=sum(each.info.total for each in runs_of(found)),
        missing=sum(each.errors for each in runs_of(found)),
        measured=tuple(_measured(context, found, options)),
    )
    page = _page(found, order.data_name, spell)
    if is_kept:
        if page:
            write_atomically(state_file(context.root, _ORDERS, f"{saved.key}.html"), page.encode())
        _write(context, saved)
    return FinishedOrder(saved, found, page)


def _measured(context: Context, found: Found, options: Options) -> Iterable[tuple[str, Measurement]]:
    if found.verdict in ("failed", "incomplete"):
        return ()
    if isinstance(found, Calibration) and isinstance(options, CalibrationOptions):
        return of_calibration(context, found, options)
    return (
        of_probing(found, options) if isinstance(found, Probing) and isinstance(options, ProbeOptions) else ()
    )


def _page(found: Found, data: str, spell: Callable[[str], str]) -> str | None:
    match found:
        case Calibration():
            models = tuple(replace(each, run=with_data_name(each.run, data)) for each in found.models)
            return render_calibration(replace(found, models=models), spell)
        case Comparison():
            return render_comparison(found, spell)
        case Ranking():
            return render_ranking(replace(found, run=found.run and with_data_name(found.run, data)), spell)
        case Probing():
            return render_probing(replace(found, run=with_data_name(found.run, data)), spell)
    return None


def record_order(context: Context, saved: SavedOrder, labelled_by: str | None = None) -> SavedOrder:
    """Keep its figures in the pack as evidence. No judge is asked again."""
    order, measured = saved.order, saved.measured
    raters = {"labelled_by": labelled_by} if labelled_by else {}
    options = options_of(context, order, upload_folder(context, order), record=True, **raters)
    if raters:
        named = {"labelled_by": options.labelled_by}
        measured = tuple((id, replace(m, **named, options={**m.options, **named})) for id, m in measured)
    files = Recording(context, options, by_member=order.kind == "probes").keep_earlier(measured)
    _write(context, saved := replace(saved, recorded=files))
    return saved


def list_orders(context: Context) -> dict[str, SavedOrder]:
    """By key. One that is damaged, or of a later release, is left out, and its run file is still listed."""
    found = {}
    for path in (context.root / STATE / _ORDERS).glob("*.json"):
        with suppress(InputError, OSError, ValueError, LookupError, TypeError, RecursionError):
            stored = json.loads(_own(context, _ORDERS, path.name).read_bytes())
            if stored["version"] == VERSION and stored["key"] == path.stem:
                found[path.stem] = from_json(SavedOrder, stored)
    return found


def saved_page(context: Context, saved: SavedOrder) -> str | None:
    path = _own(context, _ORDERS, f"{saved.key}.html")
    return path.read_text("utf-8", "replace") if saved.headline and path.is_file() else None


def delete_order(context: Context, saved: SavedOrder) -> bool:
    """With its run file, and its upload unless another order has it too."""
    others = (each.order.upload for key, each in list_orders(context).items() if key != saved.key)
    upload = None if saved.order.upload in others else upload_folder(context, saved.order)
    own = [_own(context, folder, saved.key + suffix) for folder, suffix in _FILES]
    for path in filter(None, (*own, upload)):
        remove_own(path)
    return True


def _write(context: Context, saved: SavedOrder) -> None:
    stored = json.dumps({"version": VERSION, **asdict(saved)})
    write_atomically(state_file(context.root, _ORDERS, f"{saved.key}.json"), stored.encode())


def _own(context: Context, folder: str, name: str) -> Path:
    """A clone may bring a link that leads anywhere."""
    require_no_link(context.root, path := context.root / STATE / folder / name)
    return path


def upload_folder(context: Context, order: Order) -> Path | None:
    return _own(context, _UPLOADS, order.upload) if order.upload else None


def stage_upload(path: Path, content: Iterable[bytes]) -> None:
    """Into a temporary folder, until a run of it starts."""
    write_atomically(path, content)


def upload_digest(staged: Path) -> str:
    """Of its files' names and contents, so that the same upload is kept once."""
    files = [(name, _file_digest(path, path.stat().st_mtime_ns)) for name, path in _files(staged)]
    return hashlib.sha256(json.dumps(files).encode()).hexdigest()[:24]


@lru_cache(maxsize=65536)
def _file_digest(path: Path, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    paths = (each for each in sorted(folder.rglob("*")) if each.is_file() and each.name[0] != ".")
    return ((each.relative_to(folder).as_posix(), each) for each in paths)


def _keep_upload(context: Context, staged: Path, digest: str) -> None:
    kept = state_file(context.root, _UPLOADS, digest)
    for name, path in _files(staged):
        require_no_link(kept, kept / name)
        if not (kept / name).exists():
            with path.open("rb") as stream:
                write_atomically(kept / name, iter(lambda: stream.read(2**20), b""))
