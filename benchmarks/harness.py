"""Measures whole processes side by side, and holds the figures to their targets."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

# `ru_maxrss` counts bytes on macOS, and kibibytes elsewhere.
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    cwd: Path
    before: Callable[[], object] | None = None
    """Runs unmeasured before each round, such as to empty a cache."""


@dataclass(frozen=True)
class Cost:
    """Seconds and megabytes. `cpu` includes the children that the process waited for."""

    cpu: float
    wall: float
    memory: float


@dataclass(frozen=True)
class Target:
    work: str
    measured: float
    most: float
    unit: str = "x"

    @property
    def met(self) -> bool:
        return self.measured <= self.most


def installed(program: str) -> Path:
    """A program of the environment that runs the benchmark."""
    return Path(sys.executable).with_name(program)


def measure(commands: Mapping[str, Command], rounds: int, *, warm_up: bool = True) -> dict[str, Cost]:
    """The mean cost of each command.

    They take turns, so that a busy moment weighs on all alike. A shared processor may switch between full
    and half speed, and two medians would then often be taken at different speeds. With `warm_up`, a first
    round fills the caches and is left out.
    """
    samples = [{name: _run(command) for name, command in commands.items()} for _ in range(rounds + warm_up)][
        warm_up:
    ]
    return {name: _mean([each[name] for each in samples]) for name in commands}


def report(costs: Mapping[str, Cost], targets: Sequence[Target]) -> int:
    """Print the costs and the targets, and return the exit code: 1 where any is missed."""
    width = max(map(len, [*costs, *(target.work for target in targets)]))
    if costs:
        print(f"{'Command':<{width}}  {'CPU s':>9}  {'Wall s':>9}  {'Peak MB':>9}")
    for name, cost in costs.items():
        print(f"{name:<{width}}  {cost.cpu:9.3f}  {cost.wall:9.3f}  {cost.memory:9.0f}")
    print(f"\n{'Work':<{width}}  {'Measured':>9}  {'At most':>9}")
    for target in targets:
        measured, most = (f"{figure:.3g} {target.unit}".strip() for figure in (target.measured, target.most))
        print(f"{target.work:<{width}}  {measured:>9}  {most:>9}  {'met' if target.met else 'MISSED'}")
    return 0 if all(target.met for target in targets) else 1


def _run(command: Command) -> Cost:
    if command.before:
        command.before()
    # Without cached bytecode, an editable install would be charged for compiling itself.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command.arguments, cwd=command.cwd, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            said = output.read(2000).decode(errors="replace")
            raise SystemExit(f"{command.arguments[0]} exited with {process.returncode}:\n{said}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * _RSS_UNIT / 1e6)


def _mean(costs: Sequence[Cost]) -> Cost:
    return Cost(
        fmean(each.cpu for each in costs),
        fmean(each.wall for each in costs),
        fmean(each.memory for each in costs),
    )
