"""Printing a run or its dry run in the format that was asked for, and its exit code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from mizan.cli.output import EXIT_FAILED, EXIT_INCOMPLETE, print_json, say, shown, styled
from mizan.text import counted, relative_path

if TYPE_CHECKING:
    from pathlib import Path

    from mizan import PlannedVerdict, Preview
    from mizan.api.results import Run

_MOST_PROMPTS = 20


def show_run(run: Run, output: str, *, by: str | None = None, every_row: bool = False) -> None:
    if output == "json":
        print_json(run.to_json(by))
    else:
        from mizan.cli.results.run_view import print_run

        print_run(run, by=by, every_row=every_row)
    say_warnings(run)


def say_warnings(run: Run) -> None:
    for warning, count in Counter(each for result in run.results for each in result.warnings).most_common(20):
        say(warning + (f" ({counted(count, 'verdict')})" if count > 1 else ""), "warning")


def show_preview(planned: Preview, output: str) -> int:
    print_json(planned.to_json()) if output == "json" else _print_preview(planned)
    for warning in planned.warnings:
        say(warning, "warning")
    return 0


def exit_code(run: Run) -> int:
    return EXIT_INCOMPLETE if run.verdict == "incomplete" else EXIT_FAILED if run.gate_failed else 0


def say_where_recorded(files: Sequence[str]) -> None:
    for file in files:
        say(f"Recorded the evidence in {file}. Commit it with the template.")


def say_where_saved(path: Path | None) -> None:
    if path:
        say(f"Saved as {shortest(path)}")


def shortest(path: Path) -> str:
    return min(str(path), relative_path(path), key=len)


def _print_preview(preview: Preview) -> None:
    described = preview.requests
    if len(described) > _MOST_PROMPTS:
        described = tuple({each.metric: each for each in reversed(described)}.values())[::-1]
    click.echo("\n\n".join([*map(_describe, described), ""]), nl=False)
    if described != preview.requests:
        say("That is the first prompt of each template; -o json has them all.")
    verdicts, calls = counted(len(preview.requests), "verdict"), counted(preview.calls, "call")
    click.echo(f"Dry run: {verdicts} would take {calls}; {preview.cached:,} more are already cached.")
    if preview.calls:
        _print_estimate(preview)


def _print_estimate(preview: Preview) -> None:
    from mizan.api.wording import grouped

    paid = [each for each in preview.requests if each.calls]
    by_model = grouped(paid, lambda each: each.model)
    click.echo(f"Estimate: {_estimate(preview)}. This is rough, and a model that thinks uses more.")
    for model, requests in by_model.items() if len(by_model) > 1 else ():
        click.echo(shown(f"  {model}: {_estimate(replace(preview, requests=tuple(requests)))}"))
    for note in dict.fromkeys(note for each in paid for note in each.cost_notes):
        click.echo(shown("Note: " + note))


def _estimate(preview: Preview) -> str:
    from mizan.api.wording import money

    tokens, cost = preview.tokens, preview.cost
    amount = "an unknown cost" if cost is None else f"about {money(cost)}" if cost else "no cost"
    return f"about {tokens['total']:,} tokens ({tokens['input']:,} in, {tokens['output']:,} out), at {amount}"


def _describe(planned: PlannedVerdict) -> str:
    from textwrap import indent

    lines = [styled(planned.metric, bold=True) + shown(f", case {planned.case}")]
    if planned.judge:
        cached = f"; {planned.cached} cached" if planned.cached else ""
        calls = counted(planned.calls + planned.cached, "call")
        way = f"{planned.judge}: {planned.model}, by {planned.service} ({planned.place})"
        lines.append(shown(f"{calls} to {way}{cached}"))
    if planned.note:
        lines.append(shown(planned.note))
    for title, text in (("System instruction", planned.system), ("Prompt", planned.prompt)):
        if text:
            lines += [styled(f"{title}:", dim=True), indent(shown(text.rstrip("\n")), "  ")]
    return "\n".join(lines)
