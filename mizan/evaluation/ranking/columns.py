"""The group and the system of each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from mizan.errors import InputError
from mizan.evaluation.jobs import Task
from mizan.evaluation.ranking.options import RankingOptions
from mizan.kinds.replies import match_choice
from mizan.messages import option
from mizan.results.summary import tag_text
from mizan.text import counted, suggest


def column_values(
    tasks: Sequence[Task], role: Literal["group", "system"], options: RankingOptions
) -> list[str]:
    written = getattr(options, role)
    rows = [task.jobs[0].tags for task in tasks]
    known = list(dict.fromkeys(name for row in rows for name in row))
    if not (name := match_choice(written, known)):
        cause = option(role) + f" is `{written}`, and no row has a value there"
        raise InputError(cause, suggest(written, known), code="unknown-name")
    values = [tag_text(row.get(name)) for row in rows]
    if blank := [number for number, each in enumerate(values, 1) if not each]:
        cause = f"`{name}` is empty in {counted(len(blank), 'row')}, first in row {blank[0]:,} of the data"
        raise InputError(cause, f"give each row its {role}", code="bad-data")
    return values
