"""Which of a run's tasks are wanted."""

from __future__ import annotations

import hashlib
import heapq
from collections.abc import Callable
from dataclasses import dataclass, field

from mizan.evaluation.jobs import Task


@dataclass(eq=False, repr=False)
class Selection:
    """It sees every task go by and holds only the wanted ones, so that a log of any size can be sampled."""

    limit: int | None = None
    sample: int | None = None
    seed: int | None = None
    only: Callable[[Task], bool] | None = None
    allowed: int = field(default=0, init=False)
    """How many of the tasks `only` allowed."""
    _seen: int = field(default=0, init=False)
    _held: dict[int, Task] = field(default_factory=dict, init=False)
    _draws: list[tuple[int, int]] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        """How many tasks there were, wanted or not."""
        return self._seen

    @property
    def holds_all(self) -> bool:
        return self.limit is None and self.sample is None and self.only is None

    def offer(self, task: Task) -> None:
        place, self._seen = self._seen, self._seen + 1
        if self.only and not self.only(task):
            return
        self.allowed += 1
        if self.limit is not None and self.allowed > self.limit:
            return
        self._held[place] = task
        if self.sample is not None:
            # Not `random`, whose sampling may change between Pythons, and so between the machines of one run.
            draw = int.from_bytes(hashlib.sha256(f"{self.seed or 0}:{place}".encode()).digest(), "big")
            heapq.heappush(self._draws, (-draw, place))
            if len(self._draws) > self.sample:
                del self._held[heapq.heappop(self._draws)[1]]

    @property
    def by_place(self) -> dict[int, Task]:
        return self._held

    def numbered(self, first_row: int = 1) -> list[Task]:
        """The wanted tasks in their order, each with the row that it has among all."""
        for place, task in self._held.items():
            for job in task.jobs:
                job.row = first_row + place
        return list(self._held.values())
