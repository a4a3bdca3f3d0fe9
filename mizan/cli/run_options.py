"""The flags of the commands that run a judge or read its runs, made from the API's own options."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from mizan.api import HERE
from mizan.api.options import Declaration, EvaluationOptions, Options, declarations
from mizan.api.settings import JUDGES
from mizan.arguments import Dataset, Reader
from mizan.cli.completion import file_names, ids_or_files
from mizan.cli.output import Command, together
from mizan.cli.spelling import flag_of
from mizan.text import shortened

TARGET = "metric ref offline"
DATA = "data columns label_map sheet limit sample seed"
JUDGE = "judge model sampling_count flip"
PACE = "concurrency rate cache max_cost"
_LIMITS = ("min_score", "min_pass_rate", "max_pass_rate", "min_win_rate")
GATES = " ".join((*_LIMITS, "max_errors"))


class _Read(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "value"

    def __init__(self, read: Reader[Any]) -> None:
        self._read = read

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._read(value)
        except ValueError as error:
            self.fail(f"it can't be {value!r}; {error}", param, ctx)


def named_values(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for each in given:
        name, equals, value = each.partition("=")
        if not equals or not name.strip():
            raise click.BadParameter(f"write `{shortened(each, 40)}` as {option.metavar}")
        if name.strip() in values:
            raise click.BadParameter(f"`{name.strip()}` is given twice; give it once")
        values[name.strip()] = value
    return values


def _for_metrics(
    read: Reader[Any], context: click.Context, option: click.Parameter, given: Sequence[str]
) -> Any:
    try:
        return read(given) if given else None
    except ValueError as error:
        raise click.BadParameter(f"it can't be {' and '.join(map(repr, given))}; {error}") from None


def _label_words(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    """A word may hold `=`, as `A=B` does, and a label can't."""
    labels: dict[str, str] = {}
    for each in given:
        word, _, label = map(str.strip, each.rpartition("="))
        if not word:
            raise click.BadParameter(f"write `{shortened(each, 40)}` as {option.metavar}")
        if labels.setdefault(word, label) != label:
            raise click.BadParameter(f"`{shortened(word, 40)}` is given two labels; keep one")
    return labels


def data_files(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    if "-" not in given or context.resilient_parsing:
        return given or None
    if sys.stdin is None or sys.stdin.isatty():
        raise click.BadParameter("- is standard input, and nothing is piped in")
    return Dataset(files=given, piped=str(_standard_input()))


_PER_METRIC = ("answer", "good", *_LIMITS)
_NAMED: dict[str, Any] = {"multiple": True, "callback": named_values, "type": str}
# What only a terminal needs of an option.
_IN_A_TERMINAL: dict[str, dict[str, Any]] = {
    "metric": {"shell_complete": ids_or_files},
    "eval_set": {"shell_complete": ids_or_files},
    "data": {
        "shell_complete": file_names,
        "type": str,
        "multiple": True,
        "callback": data_files,
    },
    "label_map": {"multiple": True, "callback": _label_words, "type": str},
    "out": {"shell_complete": file_names},
    "judge": {"type": click.Choice(JUDGES), "metavar": None},
    "models": {"multiple": True, "type": str},
    "probes": {"multiple": True, "type": str},
    **dict.fromkeys(("fields", "gcs", "columns"), _NAMED),
}


def flags(*names: str, of: type[Options] = EvaluationOptions, **changes: Any) -> Callable[[Command], Command]:
    """For the options that each of `names` lists. `changes` go to click, for a command that differs."""
    declared = declarations(of)
    return together(*(_flag(name, declared[name], of, changes) for each in names for name in each.split()))


def _flag(
    name: str, declared: Declaration, kind: type[Options], changes: dict[str, Any]
) -> Callable[[Command], Command]:
    (read, about, value_name), flag = declared, flag_of(name)
    if value_name:
        usual: dict[str, Any] = {"metavar": value_name, "type": _Read(read), "help": about}
        if name in _PER_METRIC:
            usual |= {"multiple": True, "callback": partial(_for_metrics, read), "type": str}
        return click.option(flag, name, **usual | _IN_A_TERMINAL.get(name, {}) | changes)
    default, opposite = getattr(kind, name), flag.replace("--", "--no-")
    if default is None:
        return click.option(f"{flag}/{opposite}", name, default=None, help=about)
    if default:
        return click.option(opposite, name, flag_value=False, default=True, help=about)
    return click.option(flag, name, is_flag=True, help=about, **changes)


target_argument = click.argument("target", required=False, shell_complete=ids_or_files)
report_option = click.option(
    "--report", metavar="FILE", shell_complete=file_names, help="Also write the findings as an HTML page."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show the prompt, where it would go and its likely cost; call nothing."
)


def comparison_options(command: Command) -> Command:
    from mizan.api.further_options import GoodOptions, RegressionOptions

    about = "Test the verdicts themselves, even where cases have labels."
    ignore_labels = click.option("--ignore-labels", is_flag=True, help=about)
    limits = flags("max_drop max_errors", of=RegressionOptions)
    return together(limits, flags("good", of=GoodOptions), ignore_labels)(command)


def input_options(command: Command) -> Command:
    about = "An input from a file; - is standard input."
    files = click.option("--file", "files", metavar="NAME=PATH", help=about, **_NAMED)
    return together(flags("fields"), files, flags("gcs encoding"))(command)


def run_arguments(*, fields: dict[str, str], files: dict[str, str], **others: Any) -> dict[str, Any]:
    """The API's options, from the flags of a command that runs a judge."""
    from mizan.cli.progress import terminal_observer

    if twice := next((name for name in files if name in fields), None):
        raise click.UsageError(f"`{twice}` is given by both --field and --file; give it once")
    if list(files.values()).count("-") + isinstance(others.get("data"), Dataset) > 1:
        raise click.UsageError("standard input can fill only one input; give the others as files")
    paths = {name: _standard_input() if path == "-" else _expanded(path) for name, path in files.items()}
    return {"fields": fields | paths, "observer": terminal_observer(), "save": True, **others}


def check_report(report: str | None, options: Options) -> None:
    """Before any judge is paid."""
    if report is not None:
        from mizan.api.reports import check_page

        check_page(HERE, report, keep=[*options.input_files, options.out])


def _expanded(path: str) -> Path:
    # Most shells leave the `~` of `NAME=~/file` alone.
    return Path(path).expanduser() if path.startswith(("~/", f"~{os.sep}")) else Path(path)


def _standard_input() -> Path:
    """As a file, since media is read more than once and may not fit in memory."""
    folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="mizan-"))
    path = Path(folder) / "standard-input"
    with path.open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return path
