"""`mizan pack diff` of one changed file beside validating its pack: `python -m benchmarks.diff`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Command, Target, installed, measure, report
from benchmarks.packs import commit_all, write_pack


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        workspace = Path(name)
        changed = workspace / write_pack(workspace, 1000)[500]
        commit_all(workspace)
        changed.write_text(changed.read_text().replace("judge only", "judge").replace("1.500.0", "1.501.0"))
        commands = {
            "validate, 1,000": Command([installed("mizan"), "pack", "validate"], workspace),
            "diff, 1 of 1,000": Command([installed("mizan"), "pack", "diff", "--against", "main"], workspace),
        }
        costs = measure(commands, rounds=15)
    validate, diff = (cost.cpu for cost in costs.values())
    return report(costs, [Target("diff: CPU against validate", diff / validate, 1.5)])


if __name__ == "__main__":
    sys.exit(main())
