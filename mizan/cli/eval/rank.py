"""`mizan eval rank`."""

from __future__ import annotations

from typing import Any

import click

from mizan.api import HERE
from mizan.api.further_options import RankingOptions
from mizan.cli.output import output_option
from mizan.cli.results.printing import show_preview
from mizan.cli.run_options import (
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


@click.command("rank")
@target_argument
@flags(TARGET)
@flags("data group", of=RankingOptions, required=True)
@flags("system columns sheet", of=RankingOptions)
@input_options
@flags("limit", help="Run only the first N groups.")
@flags("sample", help="Run only N groups, taken at random.")
@flags("seed max_pairs good judge model sampling_count frames", PACE, "max_errors out", of=RankingOptions)
@report_option
@dry_run_option
@output_option()
def rank_command(report: str | None, dry_run: bool, output: str, **given: Any) -> int:
    """Rank systems, and pick the best output of each group.

    The data has a row for each output. A pairwise template compares the `response` of each two rows of a
    group, in both orders. Any other template scores each row alone. Exits with 3 if a verdict is missing.

    \b
    Examples:
      mizan eval rank acme/better-reply --data answers.csv --group question --system model
      mizan eval rank acme/on-brief --data renders/ --group prompt --report gallery.html
    """
    from mizan.api.ranking import preview_ranking, rank
    from mizan.cli.results.ranking_view import show_ranking

    options = RankingOptions(**run_arguments(**given))
    if dry_run:
        return show_preview(preview_ranking(HERE, options), output)
    check_report(report, options)
    return show_ranking(rank(HERE, options), output, report)
