"""A run from start to end: results put back in the order of their cases, and written down as they come."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from mizan.errors import InputError, as_expected
from mizan.evaluation.jobs import Task
from mizan.evaluation.judging import Judging
from mizan.evaluation.runner import Runner
from mizan.evaluation.sets import combine
from mizan.files import OutputFile
from mizan.messages import advised, option
from mizan.results.archive import new_run_path
from mizan.results.gates import Gates
from mizan.results.result import Result, SetResult
from mizan.results.run import Run, RunInfo, Shard
from mizan.results.run_file import RunWriter, claim_run_file
from mizan.results.wording import case_line

_CARRIES_ON = "The judge's replies so far are cached, so the same run will carry on from here."
_STARTS_AGAIN = "With " + option("cache", False) + ", the same run will start again from the first case."


def run_tasks(
    tasks: Sequence[Task],
    judging: Judging,
    target: str,
    gates: Gates,
    *,
    shard: Shard | None = None,
    left_out: Sequence[str] = (),
    awaited: Sequence[str] = (),
    conclude: Callable[[Run], Run] = lambda run: run,
) -> Run:
    """`conclude` adds the gates that are `awaited` to the whole run, before its summary is written."""
    options, jobs = judging.options, [job for task in tasks for job in task.jobs]
    data = None if options.data is None else options.data.name
    info = RunInfo(
        target=target,
        data=data,
        total=len(jobs),
        gates=gates,
        shard=shard,
        left_out=tuple(left_out),
        awaited=tuple(awaited),
    )
    with closing(judging), ExitStack() as held:
        out = None
        if options.out is not None:
            context = judging.context
            out = claim_run_file(context.output(options.out), map(context.path, options.input_files))
            held.callback(out.close)
        runner = Runner(judging, jobs)
        writer = RunWriter(out, info) if out else _in_workspace(info, judging) if options.save else None
        with closing(_Ledger(tasks, writer)) as ledger:
            try:
                _judge(runner, len(jobs), ledger, judging)
            except KeyboardInterrupt:
                judging.observer.notice(_CARRIES_ON if options.cache else _STARTS_AGAIN)
                raise
            run = conclude(ledger.run(info))
            if writer:
                writer.finish(run)
            return run


def _judge(runner: Runner, total: int, ledger: _Ledger, judging: Judging) -> None:
    observer = judging.observer
    shows_each = total > 1 and any(route.is_slow for route in judging.routes)
    with observer.verdicts(total) as advance:

        def arrive(arrivals: Sequence[tuple[int, Result]]) -> None:
            ledger.add(arrivals)
            for _, result in arrivals:
                advance(result.status, result.cached)
                if shows_each and not result.cached:
                    observer.arrived(case_line(result))

        runner.run(arrive)


def _in_workspace(info: RunInfo, judging: Judging) -> RunWriter | None:
    """A checkout that is read-only, or whose `.mizan` is a link, can still be evaluated."""
    try:
        return RunWriter(OutputFile(new_run_path(judging.context.root, info), new=True), info)
    except (InputError, OSError) as error:
        cause = "This run is not being saved, as " + as_expected(error).cause
        judging.observer.notice(advised(cause, "Give " + option("out", "FILE") + "."))
        return None


class _Ledger:
    def __init__(self, tasks: Sequence[Task], writer: RunWriter | None) -> None:
        self._tasks = tasks
        self._writer = writer
        self._early: dict[int, Result] = {}
        self._next_task = self._next_job = 0
        self._results: list[Result] = []
        self._sets: list[SetResult] = []

    def add(self, arrivals: Sequence[tuple[int, Result]]) -> None:
        self._early.update(arrivals)
        self._enter(lambda indexes: all(map(self._early.__contains__, indexes)))

    def run(self, info: RunInfo) -> Run:
        return Run(info, tuple(self._results), tuple(self._sets), self._writer.path if self._writer else None)

    def close(self) -> None:
        """If the run was stopped, the cases that ended ahead of their turn are kept too."""
        with suppress(InputError, ValueError):
            self._enter(lambda indexes: bool(self._early))
        if self._writer:
            self._writer.close()

    def _enter(self, is_due: Callable[[range], bool]) -> None:
        records: list[Result | SetResult] = []
        while self._next_task < len(self._tasks):
            task = self._tasks[self._next_task]
            if not is_due(indexes := range(self._next_job, self._next_job + len(task.jobs))):
                break
            results = [self._early.pop(index) for index in indexes if index in self._early]
            self._next_task, self._next_job = self._next_task + 1, indexes.stop
            if len(results) == len(indexes):
                cards = [combine(task.eval_set, results, task.expected)] if task.eval_set else []
                self._results += results
                self._sets += cards
                records += [*results, *cards]
        if self._writer and records:
            self._writer.add(records)
