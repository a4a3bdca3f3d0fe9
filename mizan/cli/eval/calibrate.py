"""`mizan eval calibrate`."""

from __future__ import annotations

from typing import Any

import click

from mizan.api import HERE
from mizan.api.further_options import CalibrationOptions
from mizan.cli.output import EXIT_CODES, output_option, print_json
from mizan.cli.results.printing import say_where_recorded, say_where_saved, show_preview
from mizan.cli.run_options import (
    DATA,
    PACE,
    TARGET,
    check_report,
    dry_run_option,
    flags,
    input_options,
    report_option,
    run_arguments,
    target_argument,
)


@click.command("calibrate")
@target_argument
@flags(TARGET)
@input_options
@flags(DATA, "judge models sampling_count flip frames", of=CalibrationOptions)
@flags("repeat", of=CalibrationOptions, default=CalibrationOptions.repeat)
@flags(PACE, "min_accuracy min_kappa max_errors by out record labelled_by", of=CalibrationOptions)
@report_option
@dry_run_option
@output_option()
def calibrate_command(report: str | None, dry_run: bool, output: str, **given: Any) -> int:
    """Measure how well a judge agrees with labels.

    Runs the cases that have `expected`, from the pack or from --data. Exits with 1 if a gate is not met,
    and with 3 if a verdict is missing.

    \b
    Examples:
      mizan eval calibrate acme/tone --data labelled.csv --min-kappa 0.6
      mizan eval calibrate acme/tone --data labels/tone --record
      mizan eval calibrate acme/tone --model gemini-3.8-flash --model gemini-3.5-flash-lite
    """
    from mizan.api.reports import render_calibration, write_page
    from mizan.api.trust import calibrate, preview_calibration
    from mizan.cli.eval.calibration_view import print_calibration

    options = CalibrationOptions(**run_arguments(**given))
    check_report(report, options)
    if dry_run:
        return show_preview(preview_calibration(HERE, options), output)
    found = calibrate(HERE, options)
    print_json(found.to_json()) if output == "json" else print_calibration(found)
    for each in found.models:
        say_where_saved(each.run.path)
    say_where_recorded(found.recorded)
    if report:
        say_where_saved(write_page(HERE, render_calibration(found), report))
    return EXIT_CODES[found.verdict]
