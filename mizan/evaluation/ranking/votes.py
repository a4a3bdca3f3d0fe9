"""Reading votes, from any file that data can be in."""

from __future__ import annotations

from typing import Any, cast

from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.data.binding import data_tasks
from mizan.evaluation.jobs import Binder, Task
from mizan.evaluation.ranking.columns import column_values
from mizan.evaluation.ranking.options import RankingOptions
from mizan.evaluation.rows import Row
from mizan.packs.model import Input, Template
from mizan.results.ranking.leaderboard import Vote
from mizan.text import shortened

_COLUMNS = ("left", "right", "winner")
# With `id` and `expected` as inputs, such a column is no case's: several votes often share the id of a pair.
_INPUTS = (*(Input(name, required=True) for name in _COLUMNS), Input("id"), Input("expected"))
_TIES = ("tie", "draw", "tie (bothbad)")


def read_votes(context: Context, options: RankingOptions) -> list[Vote]:
    """Without `group`, each vote is a group of its own."""
    binder = _VoteBinder(options)
    tasks = data_tasks(context, binder, Row(given={}), options)
    groups = range(len(tasks)) if options.group is None else column_values(tasks, "group", options)
    return [Vote(group, *binder.vote(task)) for group, task in zip(groups, tasks, strict=True)]


class _VoteBinder(Binder):
    """Takes a vote as a case whose inputs are its three columns."""

    def __init__(self, options: RankingOptions) -> None:
        blank: dict[str, Any] = dict.fromkeys(Template.__dataclass_fields__, "")
        prompt = "".join(f"{{{{{each.name}}}}}" for each in _INPUTS)
        shape: dict[str, Any] = blank | {"id": "a vote", "kind": "boul", "inputs": _INPUTS, "prompt": prompt}
        super().__init__(Template(**shape), cast(Any, None))
        columns = options.columns or {}
        sides = {"left": 1.0, "right": 0.0}
        named = {columns[side].casefold(): share for side, share in sides.items() if side in columns}
        self._shares = named | sides | dict.fromkeys(_TIES, 0.5)

    def task(self, row: Row) -> Task:
        task = super().task(row)
        for name in _COLUMNS:
            if not str(task.jobs[0].values[name]).strip():
                raise row.placed(
                    InputError("it is empty", "fill it in, or delete the row", code="bad-data"), name
                )
        try:
            self.vote(task)
        except KeyError as error:
            cause = f"the winner can't be `{shortened(error.args[0], 40)}`"
            raise row.placed(
                InputError(cause, "write left, right or tie", code="bad-data"), "winner"
            ) from None
        return task

    def vote(self, task: Task) -> tuple[str, str, float]:
        """The winner may also be given as its name, or as that of its column."""
        left, right, winner = (str(task.jobs[0].values[name]).strip() for name in _COLUMNS)
        share = self._shares.get(winner.casefold())
        return left, right, {left: 1.0, right: 0.0}[winner] if share is None else share
