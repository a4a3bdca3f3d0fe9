"""`mizan results rank`."""

from __future__ import annotations

from typing import Any

import click

from mizan.api import HERE
from mizan.api.further_options import RankingOptions
from mizan.arguments import dataset
from mizan.cli.completion import file_names
from mizan.cli.output import output_option
from mizan.cli.run_options import data_files, flags, report_option


@click.command("rank")
@click.option(
    "--votes",
    metavar="FILE",
    required=True,
    multiple=True,
    callback=data_files,
    shell_complete=file_names,
    help="Votes, in any format that data can have; - is standard input. Repeatable.",
)
@flags("group", of=RankingOptions)
@flags("columns", help="Fill `left`, `right` or `winner` from a column of another name.")
@flags("sheet encoding")
@report_option
@output_option()
def rank_command(votes: Any, report: str | None, output: str, **reading: Any) -> int:
    """Rank systems from votes that you already have.

    Each row names two systems, as `left` and `right`, and has `winner` as left, right or tie.

    \b
    Example:
      mizan results rank --votes votes.csv --group prompt --report leaderboard.html
    """
    from mizan.api.ranking import rank_votes
    from mizan.api.reports import check_page
    from mizan.cli.progress import terminal_observer
    from mizan.cli.results.ranking_view import show_ranking

    if report is not None:
        check_page(HERE, report, keep=dataset(votes).files)
    return show_ranking(rank_votes(HERE, votes, observer=terminal_observer(), **reading), output, report)
