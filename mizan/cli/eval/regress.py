"""`mizan eval regress`."""

from __future__ import annotations

from typing import Any

import click

from mizan.api import HERE
from mizan.api.further_options import RegressionOptions
from mizan.cli.output import output_option
from mizan.cli.results.comparison_view import show_comparison
from mizan.cli.results.printing import say_where_saved, show_preview
from mizan.cli.run_options import (
    DATA,
    JUDGE,
    PACE,
    check_report,
    dry_run_option,
    flags,
    input_options,
    named_values,
    report_option,
    run_arguments,
    target_argument,
)


@click.command("regress")
@target_argument
@flags("metric", help="Test only this template or set.")
@flags("against", of=RegressionOptions, required=True)
@input_options
@flags(DATA)
@flags("base_data", of=RegressionOptions, multiple=True, callback=named_values, type=str)
@flags(JUDGE, "frames", PACE, "max_drop max_errors", of=RegressionOptions)
@report_option
@dry_run_option
@output_option("markdown")
def regress_command(report: str | None, dry_run: bool, output: str, **given: Any) -> int:
    """Test whether an edit made a judge agree with its labels less.

    Runs the old and the new version of each changed template on the cases of the base commit, or on --data.
    Exits with 1 on a significant drop, or one beyond --max-drop, and with 3 if a verdict is missing.

    \b
    Example:
      mizan eval regress --against origin/main --max-drop 5%
    """
    from mizan.api.reports import render_comparison, write_page
    from mizan.api.trust import preview_regression, regress

    options = RegressionOptions(**run_arguments(**given))
    if dry_run:
        return show_preview(preview_regression(HERE, options), output)
    check_report(report, options)
    found = regress(HERE, options)
    code = show_comparison(found, output)
    if report:
        say_where_saved(write_page(HERE, render_comparison(found), report))
    return code
