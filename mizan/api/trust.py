"""Measuring a judge against labels, and testing whether a change made it worse."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from mizan.context import Context
from mizan.evaluation.preview import Preview
from mizan.results.calibration.figures import Calibration
from mizan.results.probing import PROBES, MetricProbes, ProbeFigures, Probing, probe_gate_lines
from mizan.trust import calibration, probes
from mizan.trust.calibration import calibration_of
from mizan.trust.evidence import of_calibration, of_probing
from mizan.trust.options import CalibrationOptions, ProbeOptions
from mizan.trust.probes import ProbePreview
from mizan.trust.regression import compare, preview_regression, regress

if TYPE_CHECKING:
    from mizan.api.recording import Recording

__all__ = [
    "PROBES",
    "MetricProbes",
    "ProbeFigures",
    "ProbePreview",
    "Probing",
    "calibrate",
    "calibration_of",
    "compare",
    "preview_calibration",
    "preview_probe",
    "preview_regression",
    "probe",
    "probe_gate_lines",
    "regress",
]


def calibrate(context: Context, options: CalibrationOptions) -> Calibration:
    recording, found = _recording(context, options), calibration.calibrate(context, options)
    if recording is None:
        return found
    files = recording.keep(found.verdict, of_calibration(context, found, options), found.metrics)
    return replace(found, recorded=files)


def preview_calibration(context: Context, options: CalibrationOptions) -> Preview:
    _recording(context, options)
    return calibration.preview_calibration(context, options)


def probe(context: Context, options: ProbeOptions) -> Probing:
    recording, found = _recording(context, options), probes.probe(context, options)
    if recording is None:
        return found
    return replace(found, recorded=recording.keep(found.verdict, of_probing(found, options), found.metrics))


def preview_probe(context: Context, options: ProbeOptions) -> ProbePreview:
    _recording(context, options)
    return probes.preview_probe(context, options)


def _recording(context: Context, options: CalibrationOptions | ProbeOptions) -> Recording | None:
    """Refuses a run whose evidence could not be kept."""
    if not options.record:
        return None
    from mizan.api.recording import Recording

    return Recording(context, options, by_member=isinstance(options, ProbeOptions))
