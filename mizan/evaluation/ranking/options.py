"""The options of a ranking, and of whatever else has to tell a better verdict from a worse."""

# Each `declared` gives a field, not a shared default.
# ruff: noqa: RUF009

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from mizan import arguments
from mizan.arguments import BadValueError, text, whole_number
from mizan.evaluation.options import Options, declared


def _verdict(value: object) -> str:
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise BadValueError("give true, false, high, low, a score or a choice")
    return str(value).strip()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GoodOptions(Options):
    """`results/good.py` reads it."""

    good: Any = declared(
        arguments.per_metric(_verdict),
        "[ID=]VERDICT",
        "The good verdict, if not true or the best score: false, low, a score or a choice. Repeatable.",
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankingOptions(GoodOptions):
    """For ranking systems by their outputs."""

    group: str | None = declared(text, "COLUMN", "Rows with the same value here are on the same question.")
    system: str | None = declared(text, "COLUMN", "Names the system that made each output.")
    max_pairs: int | None = declared(whole_number(1), "N", "Judge at most N pairs in each group.")

    @property
    def wanted_tags(self) -> tuple[str, ...]:
        return tuple(each for each in (self.group, self.system) if each is not None)
