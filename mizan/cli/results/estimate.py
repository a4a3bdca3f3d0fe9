"""`mizan results estimate`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mizan.api import HERE
from mizan.api.further_options import GoodOptions
from mizan.cli.completion import file_names
from mizan.cli.output import EXIT_CODES, Command, output_option, print_json, say, shown
from mizan.cli.run_options import flags

if TYPE_CHECKING:
    from mizan.api.labels import Estimation


def _gate(flag: str, value_name: str, about: str) -> Callable[[Command], Command]:
    return click.option(
        flag,
        metavar=f"[ID=]{value_name}",
        multiple=True,
        callback=lambda *given: given[2] or None,
        help=about,
    )


@click.command("estimate")
@click.argument("run", default="latest", shell_complete=file_names)
@click.option(
    "--labels",
    metavar="DIR",
    required=True,
    multiple=True,
    shell_complete=file_names,
    help="A label set that was drawn from the run. Give one for each metric.",
)
@flags("good", of=GoodOptions)
@_gate("--min-pass-rate", "SHARE", "Fail if the interval of a pass rate starts below this.")
@_gate("--max-pass-rate", "SHARE", "Fail if the interval of a pass rate ends above this.")
@_gate("--min-win-rate", "SHARE", "Fail if the interval of a win rate starts below this.")
@_gate("--min-score", "X", "Fail if the interval of a mean score starts below X.")
@flags("max_errors")
@output_option()
def estimate_command(output: str, **given: Any) -> int:
    """Estimate the rate or mean that your raters would give the system.

    It corrects the judge's figure with labels from `mizan labels draw`, and takes the run as a random sample
    of the system's work. Exits with 1 if a gate is not met, and with 3 if a gated run lacks a verdict.

    \b
    Example:
      mizan results estimate latest --labels labels/grounded --min-pass-rate 80%
    """
    from mizan.api.labels import estimate

    found = estimate(HERE, **given)
    print_json(found.to_json()) if output == "json" else _print_estimation(found)
    for metric, each in found.metrics.items():
        for warning in each.warnings:
            say((f"{metric}: " if len(found.metrics) > 1 else "") + warning, "warning")
    return EXIT_CODES[found.verdict]


def _print_estimation(found: Estimation) -> None:
    from mizan.cli.results.summary_view import gate_line, headline
    from mizan.cli.tables import TableCell, cell, print_table

    for metric, each in found.metrics.items():
        *others, corrected = each.rows.items()
        rows: list[list[TableCell]] = [[name, cell(text)] for name, text in others]
        rows.append([cell(text, "bold") for text in corrected])
        subject = f"{metric}, counting {each.good}" if each.good else metric
        print_table([subject, f"{each.figure.capitalize()} (95% interval)"], rows)
        click.echo(shown(f"\n{each.advice}\n"))
    for gate in found.gates:
        click.echo(gate_line(gate))
    if found.gates or found.headline.left_out:
        click.echo(headline("The estimate", found.headline))
