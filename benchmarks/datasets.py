"""`mizan eval run --data` beside its judge, and a bare loop: `python -m benchmarks.datasets`."""

import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

import mizan
from benchmarks.harness import Command, Target, installed, measure, report
from benchmarks.packs import write_pack
from benchmarks.slow_judge import DELAY, serving

ROWS, AT_ONCE = 2000, 32
IDEAL = ROWS * DELAY / AT_ONCE
BARE_LOOP = Path(__file__).with_name("bare_loop.py")
REPLY = (
    "Sorry about the wait. It left our warehouse this morning, and should be with you within two days. " * 3
)


def main() -> int:
    with serving() as url, tempfile.TemporaryDirectory() as name:
        costs = _measure(Path(name), url)
    bare, first, cached, large, _ = costs.values()
    # The flaky run has no figure to meet: a missing verdict would exit with 3, which ends the benchmark.
    targets = [
        Target("first run: CPU against the bare loop", first.cpu / bare.cpu, 1.2),
        Target("all cached: CPU against the bare loop", cached.cpu / bare.cpu, 0.2),
        Target("first run: time against the ideal", first.wall / IDEAL, 1.25),
        Target("first run: peak memory", first.memory, 100, "MB"),
        Target("all cached: time against the ideal", cached.wall / IDEAL, 0.15),
        Target("20,000 rows: time against 2,000", large.wall / first.wall, 11),
        Target("20,000 rows: memory against 2,000", large.memory / first.memory, 2),
    ]
    return report(costs, targets)


def _measure(workspace: Path, url: str) -> dict:
    (template,) = write_pack(workspace, 1)
    cache = workspace / "cache"

    def run(rows: int, path: str = "v1", *, fresh: bool = True) -> Command:
        settings = [
            f"XDG_CACHE_HOME={cache}",
            f"XDG_CONFIG_HOME={cache}",
            f"MIZAN_OPENAI_BASE_URL={url}/{path}",
        ]
        flags = [
            "--judge=openai",
            "--sampling-count=1",
            f"--concurrency={AT_ONCE}",
            f"--data={write_rows(workspace, rows)}",
        ]
        clear = (lambda: shutil.rmtree(cache, ignore_errors=True)) if fresh else None
        return Command(
            ["env", *settings, installed("mizan"), "eval", "run", template, *flags], workspace, clear
        )

    request = write_request(workspace, template)
    loop = [sys.executable, BARE_LOOP, f"{url}/v1", request, write_rows(workspace, ROWS), str(AT_ONCE)]
    short = {
        "bare loop": Command(loop, workspace),
        "2,000 rows": run(ROWS),
        "2,000 rows, cached": run(ROWS, fresh=False),
    }
    long = {"20,000 rows": run(10 * ROWS), "2,000 rows, a tenth failing once": run(ROWS, "flaky")}
    return measure(short, rounds=15) | measure(long, rounds=1, warm_up=False)


def write_request(workspace: Path, template: Path) -> Path:
    fields = {name: f"{{{name}}}" for name in ("question", "response")}
    (planned,) = mizan.Workspace(workspace).preview(template, fields, judge=print, sampling_count=1).requests
    system = [{"role": "system", "content": planned.system}] if planned.system else []
    schema = {"name": "verdict", "schema": planned.schema, "strict": True}
    body = {
        "model": "default",
        "messages": [*system, {"role": "user", "content": planned.prompt}],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "temperature": 0,
    }
    (path := workspace / "request.json").write_text(json.dumps(body))
    return path


def write_rows(workspace: Path, count: int) -> Path:
    path = workspace / f"{count}.csv"
    with path.open("w", newline="") as file:
        rows = ([n, f"Order {n} has not come. Where is it?", f"{n}: {REPLY}", "en"] for n in range(count))
        csv.writer(file).writerows([["id", "question", "response", "language"], *rows])
    return path


if __name__ == "__main__":
    sys.exit(main())
