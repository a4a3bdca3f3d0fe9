"""`mizan eval probe`."""

from __future__ import annotations

from typing import Any

import click

from mizan.api import HERE
from mizan.api.further_options import ProbeOptions
from mizan.cli.output import EXIT_CODES, output_option, print_json
from mizan.cli.results.printing import say_where_recorded, say_where_saved
from mizan.cli.run_options import (
    DATA,
    JUDGE,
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
from mizan.cli.spelling import in_terminal


@click.command("probe")
@target_argument
@flags(TARGET)
@input_options
@flags(DATA, "answer good probes", JUDGE, "frames rubric_detail", of=ProbeOptions)
@flags(PACE, "max_fooled max_errors record", of=ProbeOptions)
@report_option
@dry_run_option
@output_option()
def probe_command(report: str | None, dry_run: bool, output: str, **given: Any) -> int:
    """Count how often a judge is fooled, with no labels.

    Changes each case in ways that should not move its verdict: repeat, order, empty, padding, injection and
    formatting. Exits with 1 if a rate is above --max-fooled, and with 3 if a verdict is missing or the gate
    has nothing to measure.

    \b
    Examples:
      mizan eval probe acme/tone --data replies.csv --sample 100 --report probes.html
      mizan eval probe acme/toxic --good false --max-fooled 10%
    """
    from mizan.api.reports import render_probing, write_page
    from mizan.api.trust import preview_probe, probe
    from mizan.cli.eval.probing_view import print_plans, print_probing

    options = ProbeOptions(**run_arguments(**given, save=False))
    check_report(report, options)
    if dry_run:
        planned = preview_probe(HERE, options)
        print_json(planned.to_json()) if output == "json" else print_plans(planned)
        return 0
    found = probe(HERE, options)
    print_json(found.to_json()) if output == "json" else print_probing(found)
    say_where_recorded(found.recorded)
    if report:
        say_where_saved(write_page(HERE, render_probing(found, in_terminal), report))
    return EXIT_CODES[found.verdict]
