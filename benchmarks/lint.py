"""`mizan pack lint` beside `mizan pack validate`: `python -m benchmarks.lint`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Command, Target, installed, measure, report
from benchmarks.packs import write_pack


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        write_pack(Path(scratch), 1000)
        commands = {
            name: Command([installed("mizan"), "pack", name, "packs"], Path(scratch))
            for name in ("validate", "lint")
        }
        costs = measure(commands, rounds=31)
    ratio = costs["lint"].cpu / costs["validate"].cpu
    return report(costs, [Target("1,000 templates: lint's CPU against validate's", ratio, 1.3)])


if __name__ == "__main__":
    sys.exit(main())
