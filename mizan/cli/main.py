"""The entry point, with the one handler of failures."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

import click

from mizan.cli.commands import cli
from mizan.cli.output import EXIT_BROKEN_PIPE, EXIT_CRASHED, EXIT_INTERRUPTED, EXIT_USAGE, print_json, say
from mizan.cli.repeats import refuse_repeats
from mizan.cli.runner_log import guarded_streams
from mizan.cli.usage import usage_hint
from mizan.diagnostics import InvalidPackError
from mizan.errors import InputError, MizanError, as_expected, unexpected
from mizan.messages import clipped


def run(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    words = sys.argv[1:] if arguments is None else arguments
    done: dict[str, bool] = {}
    with guarded_streams():
        stdout = sys.stdout
        try:
            if sys.platform == "win32":
                from mizan.cli.windows import with_paths_expanded

                words = with_paths_expanded(cli, words)
            refuse_repeats(cli, words)
            return cli.main(words, prog_name="mizan", standalone_mode=False, obj=done) or 0
        except BaseException as error:  # A panic in a library's Rust is no `Exception`.
            if isinstance(error, SystemExit) and sys.stdout is not stdout:
                return EXIT_BROKEN_PIPE  # On a closed pipe, click mutes the streams and exits with 1.
            status, failure = _ending(error)
            # Where even this can't be said, the exit code must still be right.
            with suppress(Exception):
                _say_why(error, failure)
                if failure and _asks_for_json(words) and not done.get("printed"):
                    print_json({"error": failure.to_json()})
            return status


def _ending(error: BaseException) -> tuple[int, MizanError | None]:
    """Python and click would both end some of these with 1, which is a failed gate's."""
    match error:
        case SystemExit() if not error.code or "_MIZAN_COMPLETE" in os.environ:
            raise error
        case click.Abort(__cause__=EOFError() as cause):
            return EXIT_CRASHED, unexpected(cause)
        case click.Abort() | KeyboardInterrupt():
            return EXIT_INTERRUPTED, None
        case click.ClickException():
            return EXIT_USAGE, InputError(error.format_message(), code="bad-option")
        case MizanError() | OSError():
            return EXIT_USAGE, as_expected(error)
    return EXIT_CRASHED, unexpected(error)


def _say_why(error: BaseException, failure: MizanError | None) -> None:
    if isinstance(error, click.ClickException):
        words = clipped(error.format_message())
        is_whole = words == error.format_message()
        (error if is_whole else click.UsageError(words, getattr(error, "ctx", None))).show()
        if hint := usage_hint(error):
            say(hint, "hint")
    elif isinstance(failure, InvalidPackError):
        from mizan.cli.diagnostics import render_diagnostics

        click.echo(render_diagnostics(failure.diagnostics), err=True)
        say(failure.summary, "error")
    elif failure:
        say(str(failure), "error")
    else:
        say("interrupted")


def _asks_for_json(arguments: list[str]) -> bool:
    """Read apart from the command, whose own reading may be what failed."""
    reader = click.Command(None, params=[click.Option(["-o", "--output"])], add_help_option=False)
    context = reader.make_context(None, [*arguments], resilient_parsing=True, ignore_unknown_options=True)
    return bool(context.params["output"] == "json")


def main() -> None:
    # Nearly all that a command makes lives until it ends, so frequent collections find nothing.
    # Rarer ones would cost memory, since each JMESPath search leaves a cycle.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a file or a pipe in its old code page. A terminal keeps its own encoding, and
        # must not lose a verdict to one character.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    status = run()
    if status == EXIT_BROKEN_PIPE:
        os._exit(status)  # Python would try once more to flush what nobody reads.
    gc.freeze()  # Or Python would look through it all again on its way out.
    sys.exit(status)
