"""An order: any kind of run on one template or set, as plain values to store and carry out again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal

from mizan.api.cases import case_form
from mizan.api.evaluation import evaluate, preview
from mizan.api.ranking import Ranking, preview_ranking, rank
from mizan.api.trust import (
    Probing,
    calibrate,
    preview_calibration,
    preview_probe,
    preview_regression,
    probe,
    regress,
)
from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.options import EvaluationOptions, Options
from mizan.evaluation.preview import Preview
from mizan.evaluation.ranking.options import RankingOptions
from mizan.results.calibration.figures import Calibration
from mizan.results.comparison.figures import Comparison
from mizan.results.run import Run
from mizan.text import relative_path
from mizan.trust.options import CalibrationOptions, ProbeOptions, RegressionOptions

OrderKind = Literal["report", "calibration", "comparison", "ranking", "probes"]
Found = Run | Calibration | Comparison | Ranking | Probing

_OPTIONS: dict[OrderKind, type[Options]] = {
    "report": EvaluationOptions,
    "calibration": CalibrationOptions,
    "comparison": RegressionOptions,
    "ranking": RankingOptions,
    "probes": ProbeOptions,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """A stored one may be a stranger's, so it can name no judge, no output and no file outside its folder."""

    kind: OrderKind
    id: str
    title: str
    data: str | None = None
    """Its path from the upload, or else from the workspace. None is the pack's own cases."""
    upload: str | None = None
    """The digest of the files that came from a browser."""
    columns: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    """The inputs that are the same for every row."""
    label_map: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    limit: int | None = None
    sample: int | None = None
    max_cost: float | None = None
    group: str | None = None
    system: str | None = None
    good: str | None = None
    answer: str | None = None
    probes: tuple[str, ...] = ()
    max_pairs: int | None = None

    @property
    def data_name(self) -> str:
        return (
            "The pack's cases" if self.data is None else "Uploaded files" if self.data == "." else self.data
        )

    def overlaps(self, other: Order) -> bool:
        """Whether the two, if they ran at once, could pay for the same calls."""
        return (self.id, self.data, self.upload) == (other.id, other.data, other.upload)


def options_of(context: Context, order: Order, upload: Path | None, **more: Any) -> Any:
    """`upload` is the folder where the order's uploaded files are now."""
    kind = _OPTIONS[order.kind]
    names = ("limit", "sample", "max_cost", "group", "system", "good", "answer", "probes", "max_pairs")
    given = {name: getattr(order, name) for name in names if name in kind.__dataclass_fields__}
    if kind is RegressionOptions:
        given["against"] = "HEAD"
    if order.data is not None:
        given |= {name: getattr(order, name) for name in ("columns", "label_map", "sheet", "encoding")}
        given |= _data_options(context, order, order.data, upload)
    # As `metric`, an id is never taken for a path or a URL.
    return kind(metric=order.id, **given, **more)


def _data_options(context: Context, order: Order, data: str, upload: Path | None) -> dict[str, Any]:
    folder = upload or context.root
    if not (folder / data).resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"`{data}` is outside the workspace", "choose the examples again", code="unsafe-path"
        )
    # To any other input, a text would be the path of a file to send.
    inputs = case_form(context, order.id).inputs if order.texts else ()
    texts = {each.name for each in inputs if each.modality == "text"} & order.texts.keys()
    is_inside = folder.is_relative_to(context.root)
    return {
        "data": Path(relative_path(folder / data, context.folder)) if is_inside else folder / data,
        "fields": {name: order.texts[name] for name in sorted(texts)},
        "media_within": (context.root, folder),
        "media_among": upload,
    }


def preview_order(context: Context, options: Options) -> Preview:
    match options:
        case CalibrationOptions():
            return preview_calibration(context, options)
        case RegressionOptions():
            return preview_regression(context, options)
        case RankingOptions():
            return preview_ranking(context, options)
        case ProbeOptions():
            return preview_probe(context, options).preview
    assert isinstance(options, EvaluationOptions)
    return preview(context, options)


def carry_out(context: Context, options: Options) -> Found:
    match options:
        case CalibrationOptions():
            return calibrate(context, options)
        case RegressionOptions():
            return regress(context, options)
        case RankingOptions():
            return rank(context, options)
        case ProbeOptions():
            return probe(context, options)
    assert isinstance(options, EvaluationOptions)
    return evaluate(context, options)


def runs_of(found: Found) -> tuple[Run, ...]:
    match found:
        case Run():
            return (found,)
        case Calibration():
            return tuple(each.run for each in found.models)
        case Comparison():
            return found.runs
    return (found.run,) if found.run else ()


def with_data_name(run: Run, name: str | None = None) -> Run:
    """For a page that may be sent on: the data's folder means nothing to its reader."""
    data = run.info.data and (name or PurePath(run.info.data).name)
    return replace(run, info=replace(run.info, data=data))
