"""A calibration as people read it."""

from __future__ import annotations

from collections.abc import Sequence

import click

from mizan.api import wording
from mizan.api.reports import agreement_rows, estimate
from mizan.api.results import Agreement, Calibration, answer_of
from mizan.cli.output import shown, styled
from mizan.cli.results import summary_view
from mizan.cli.results.summary_view import gate_line, print_errors
from mizan.cli.tables import TableCell, cell, print_columns, print_table

_WIDEST_MATRIX = 11

_MOST_DISAGREEMENTS = 10


def print_calibration(found: Calibration) -> None:
    several = len(found.models) > 1
    for metric in found.metrics:
        agreements = [each.metrics[metric] for each in found.models]
        headers = [each.model or "" for each in found.models] if several else ["Figure (95% interval)"]
        print_table([metric, *headers], agreement_rows(agreements))
        for model, agreement in zip(found.models, agreements, strict=True):
            if several:
                click.echo("\n" + styled(f"{metric} on {model.model}", bold=True))
            _print_details(agreement, found.by)
        click.echo()
    for model in found.models:
        print_errors(model.run)
        if cost := wording.cost_line(model.run.results):
            click.echo(shown(f"{model.model}: {cost}" if several else cost))
        for gate in wording.gate_lines(model.run):
            click.echo((shown(f"{model.model}: ") if several else "") + gate_line(gate))
    click.echo(summary_view.headline("The calibration", found.headline))


def _print_details(found: Agreement, by: str | None) -> None:
    tables = (_matrix(found), _by_tag(found, by), _disagreements(found))
    for table in filter(None, tables):
        click.echo()
        print_columns(table, wrap=["The judge's reason"])
    if found.notes:
        click.echo("\n" + "\n".join(styled(each, fg="yellow") for each in found.notes))


def _matrix(found: Agreement) -> Sequence[dict[str, TableCell]]:
    if found.confusion is None:
        return []
    labels, classes = found.confusion.labels, {each.label: each for each in found.classes}
    columns = labels if len(labels) <= _WIDEST_MATRIX else []
    table: list[dict[str, TableCell]] = []
    for label, counts in zip(labels, found.confusion.counts, strict=True) if columns or classes else ():
        answers = {
            f"→ {answer}": cell(f"{count:,}", "bold" if answer == label else "")
            for answer, count in zip(columns, counts, strict=False)
        }
        figures = classes.get(label)
        shares = (
            {"Precision": estimate(figures.precision), "Recall": estimate(figures.recall)} if figures else {}
        )
        table.append({"Label": label, **answers, **shares})
    return table


def _by_tag(found: Agreement, by: str | None) -> Sequence[dict[str, TableCell]]:
    return [
        {
            f"By {by}": value,
            "n": f"{each.n:,}",
            "Errors": f"{each.errors:,}",
            "Accuracy": estimate(each.figures.get("accuracy")),
            "Kappa": estimate(each.figures.get("kappa") or each.figures.get("weighted_kappa"), share=False),
        }
        for value, each in found.by.items()
    ]


def _disagreements(found: Agreement) -> Sequence[dict[str, TableCell]]:
    count = len(found.disagreements)
    heading = "Worst disagreements" + f" ({_MOST_DISAGREEMENTS} of {count:,})" * (count > _MOST_DISAGREEMENTS)
    return [
        {
            heading: wording.case_cell(each),
            "Label": wording.value(each.expected),
            "Judge": cell(wording.value(answer_of(each)), "red"),
            "The judge's reason": wording.reason(each),
        }
        for each in found.disagreements[:_MOST_DISAGREEMENTS]
    ]
