"""What is kept of a calibration or a probing: its figures and what made them, and no case's text."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from mizan.arguments import EVERY_METRIC
from mizan.context import Context
from mizan.evaluation.data.label_sets import is_label_set, open_label_set
from mizan.evaluation.options import Options
from mizan.packs.evidence import UNKNOWN_RATERS, EvidenceFigure, Measurement
from mizan.results.calibration.figures import FIGURES, Calibration
from mizan.results.intervals import Interval
from mizan.results.model_names import is_same_model
from mizan.results.probing import Probing
from mizan.results.result import Provenance, Result
from mizan.results.summary import grouped
from mizan.trust.options import CalibrationOptions, ProbeOptions

_PLACES = 4
_BEARING = "columns sheet encoding limit sample seed sampling_count flip frames rubric_detail"

Measured = tuple[str, Measurement]
"""With its template's id."""


def of_calibration(context: Context, found: Calibration, options: CalibrationOptions) -> Iterator[Measured]:
    """A set's labels are about the set, so they say nothing of its members."""
    chosen = _given(options, f"{_BEARING} repeat labelled_by")
    raters = options.labelled_by or _raters(context, options)
    for model in found.models:
        own = grouped((each for each in model.run.results if not each.set), lambda each: each.metric)
        for id, agreement in model.metrics.items():
            made = [each.provenance for each in own.get(id, ()) if each.provenance]
            figures = {
                name: _figure(each.value, each.interval)
                for name in FIGURES
                if (each := agreement.figures.get(name))
            }
            if made and agreement.n:
                measurement = _made_by(made)(
                    test="calibration",
                    cases=agreement.n,
                    errors=agreement.errors,
                    data_digest=_digest(each for each in own[id] if not each.repeat),
                    labelled_by=raters,
                    options=chosen,
                    figures=figures,
                )
                yield id, measurement


def of_probing(found: Probing, options: ProbeOptions) -> Iterator[Measured]:
    by_metric = grouped(found.run.results, lambda each: each.metric)
    for id, probed in found.metrics.items():
        results = by_metric.get(id, [])
        figures = {
            name: _figure(each.rate, each.interval, n=each.n, finding=each.finding)
            for name, each in probed.probes.items()
            if each.rate is not None
        }
        chosen = _given(options, f"{_BEARING} probes")
        for name, values in (("answer", options.answer), ("good", options.good)):
            if value := values and values.get(id, values.get(EVERY_METRIC)):
                chosen[name] = value
        if figures and (made := [each.provenance for each in results if each.provenance]):
            measurement = _made_by(made)(
                test="probes",
                cases=probed.cases,
                errors=sum(each.status != "ok" for each in results),
                data_digest=probed.data_digest,
                options=_through_set(id, probed.set) | chosen,
                figures=figures,
            )
            yield id, measurement


def _through_set(id: str, set_id: str | None) -> dict[str, str]:
    """A set of the same pack is named by its slug, which a fork keeps."""
    pack, _, slug = (set_id or "").partition("/")
    return {"eval_set": slug} if pack == id.partition("/")[0] else {}


def _made_by(made: Sequence[Provenance]) -> partial[Measurement]:
    """A template's cases go to two models where only some of them have a picture."""
    served = (each for each in made if not is_same_model(each.model or "", each.served_model or ""))
    return partial(
        Measurement,
        judge=_names(each.judge for each in made),
        model=_names(each.model for each in made),
        served_model=_names(each.served_model for each in served),
        date=datetime.now(UTC).date().isoformat(),
        template_version=made[0].version,
        spec_hash=made[0].spec_hash,
    )


def _names(names: Iterable[str | None]) -> str | None:
    """Of a model's file, the name alone, since its folder is this machine's own."""
    found = {Path(each).name if Path(each).is_absolute() else each for each in set(names) if each}
    return ", ".join(sorted(found)) or None


def _figure(value: float, interval: Interval | None, **of_probe: Any) -> EvidenceFigure:
    ends = interval and (round(float(interval[0]), _PLACES), round(float(interval[1]), _PLACES))
    return EvidenceFigure(round(float(value), _PLACES), ends, **of_probe)


def _given(options: Options, names: str) -> dict[str, Any]:
    """Of an input that was given directly, the name alone."""
    values = {name: getattr(options, name) for name in names.split()}
    given = {
        name: dict(sorted(value.items())) if isinstance(value, Mapping) else value
        for name, value in values.items()
        if value not in (getattr(type(options), name), {})
    }
    fields = sorted({*(options.fields or ()), *(options.gcs or ())})
    return given | ({"fields": fields} if fields else {})


def _raters(context: Context, options: Options) -> str:
    """Only a label set says who gave its labels."""
    paths = [context.path(name) for name in (options.data.files if options.data else ())]
    if not paths or not all(map(is_label_set, paths)) or "expected" in (options.columns or ()):
        return UNKNOWN_RATERS
    sets = [open_label_set(path, context.folder) for path in paths]
    names = {name for labels in sets for case in labels.cases for name in labels.given(case)}
    return ", ".join(sorted(names)) or UNKNOWN_RATERS


def _digest(results: Iterable[Result]) -> str:
    """Of the inputs and labels, in whatever order and on whatever machine."""

    def content(value: Any) -> Any:
        return value.get("sha256") or value.get("location") if isinstance(value, Mapping) else value

    cases = (
        ([(name, content(each.fields[name])) for name in sorted(each.fields)], each.expected)
        for each in results
    )
    lines = sorted(json.dumps(each, sort_keys=True) for each in cases)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:24]
