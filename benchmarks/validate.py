"""`mizan pack validate` beside check-jsonschema on Mizan's own schema: `python -m benchmarks.validate`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Command, Target, installed, measure, report
from benchmarks.packs import write_pack

SCHEMA = Path(__file__).resolve().parent.parent / "pack-schema" / "metric-template.json"
HEAVY_PACKAGES = (
    "google.cloud",
    "google.genai",
    "google.auth",
    "google.api_core",
    "grpc",
    "git",
    "jsonschema",
)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        one, thousand, ten_thousand = (Path(scratch, name) for name in ("one", "thousand", "ten-thousand"))
        write_pack(ten_thousand, 10_000)
        small = {"mizan, 1": _mizan(one), "check-jsonschema, 1": _peer(one, write_pack(one, 1))}
        large = {
            "mizan, 1,000": _mizan(thousand),
            "check-jsonschema, 1,000": _peer(thousand, write_pack(thousand, 1000)),
            "mizan, 10,000": _mizan(ten_thousand),
        }
        costs = measure(small, rounds=31) | measure(large, rounds=3)
        heavy = _heavy_imports(one, "--help") | _heavy_imports(one, "pack", "validate", "packs")

    def ratio(ours: str, other: str) -> float:
        return costs[ours].cpu / costs[other].cpu

    targets = [
        Target("1 template: CPU against check-jsonschema", ratio("mizan, 1", "check-jsonschema, 1"), 0.5),
        Target("1,000: CPU against check-jsonschema", ratio("mizan, 1,000", "check-jsonschema, 1,000"), 0.2),
        Target("1,000: peak memory", costs["mizan, 1,000"].memory, 100, "MB"),
        Target("10,000: CPU against our 1,000", ratio("mizan, 10,000", "mizan, 1,000"), 11),
        Target("help and validate: Google, git and jsonschema", len(heavy), 0, ""),
    ]
    return report(costs, targets)


def _mizan(workspace: Path) -> Command:
    return Command([installed("mizan"), "pack", "validate", "packs"], workspace)


def _peer(workspace: Path, templates: list[Path]) -> Command:
    return Command([installed("check-jsonschema"), "--schemafile", SCHEMA, *templates], workspace)


def _heavy_imports(workspace: Path, *arguments: str) -> set[str]:
    command = [sys.executable, "-X", "importtime", "-m", "mizan", *arguments]
    log = subprocess.run(command, cwd=workspace, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}.intersection(HEAVY_PACKAGES)


if __name__ == "__main__":
    sys.exit(main())
