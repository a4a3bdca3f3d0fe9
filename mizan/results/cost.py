"""What verdicts cost, in tokens and in US dollars. A cost that is not known is never counted as nothing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mizan.results.result import Result
from mizan.text import counted, listed

DEAREST = 1e30
"""No verdict costs more, and sums of these stay finite."""


class Spending(NamedTuple):
    tokens: int
    known: float
    """The cost of the verdicts whose cost is known."""
    unknown: tuple[Result, ...]
    """The others."""

    @property
    def cost(self) -> float | None:
        return None if self.unknown else self.known

    @property
    def amount(self) -> str:
        if not self.unknown:
            return money(self.known)
        return f"at least {money(self.known)}" if self.known else "unknown"

    @property
    def why_unknown(self) -> str:
        if not self.unknown:
            return ""
        counted_ones = [each.provenance for each in self.unknown if each.tokens and each.provenance]
        models = dict.fromkeys(each.served_model or each.model for each in counted_ones)
        reasons = [f"no price was known for {listed(models)}"] * bool(models)
        if uncounted := len(self.unknown) - len(counted_ones):
            reasons.append(f"the judge reported no tokens for {counted(uncounted, 'verdict')}")
        return ", and ".join(reasons)

    @property
    def figures(self) -> str:
        return self.amount + (f" for {counted(self.tokens, 'token')}" if self.tokens else "")

    def __str__(self) -> str:
        return self.figures + (f" ({self.why_unknown})" if self.unknown else "")


def spending(results: Iterable[Result], *, with_cached: bool = False) -> Spending:
    """What a run paid, or `with_cached` what it would have paid with no cache, which compares two models."""
    paid = [each for each in results if with_cached or not each.cached]
    costs = [(each, _cost(each, with_cached)) for each in paid]
    return Spending(
        sum((each.tokens or {}).get("total", 0) for each in paid),
        total([cost for _, cost in costs if cost is not None]) or 0.0,
        tuple(each for each, cost in costs if cost is None),
    )


def _cost(result: Result, with_cached: bool) -> float | None:
    """An earlier release stored no costs, but what needed no judge had none."""
    stored = result.full_cost if with_cached else result.cost
    return 0.0 if stored is None and not (result.provenance and result.provenance.judge) else stored


def has_judge(results: Iterable[Result]) -> bool:
    return any(each.provenance and each.provenance.judge for each in results)


def total(costs: Sequence[float | None]) -> float | None:
    """Unknown if any is."""
    return None if None in costs else round(math.fsum(filter(None, costs)), 12)


def money(dollars: float) -> str:
    """With enough digits that a small cost is not shown as none."""
    if not dollars:
        return "$0"
    whole, _, cents = f"{dollars:,.{max(2, 2 - math.floor(math.log10(dollars)))}f}".partition(".")
    return f"${whole}.{cents.rstrip('0'):0<2}"


def cost_json(results: Sequence[Result]) -> dict[str, float | None]:
    paid = spending(results)
    return {"tokens": paid.tokens, "cost": paid.cost}


def cost_line(results: Sequence[Result]) -> str:
    """A sentence; none where no judge was needed."""
    if not has_judge(results):
        return ""
    paid, whole = spending(results), spending(results, with_cached=True)
    saved = f"; {whole.amount} without the cache" if whole.cost and whole.cost != paid.cost else ""
    return f"Cost: {paid}{saved}."
