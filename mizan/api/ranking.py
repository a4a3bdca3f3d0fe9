"""Ranking systems, from a judge's verdicts or from votes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from mizan import arguments
from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.judging import Judging
from mizan.evaluation.preview import Preview, preview_tasks
from mizan.evaluation.ranking.contest import Contest, open_contest
from mizan.evaluation.ranking.options import RankingOptions
from mizan.evaluation.ranking.votes import read_votes
from mizan.evaluation.readiness import subjects_of, warn_of
from mizan.evaluation.recording import run_tasks
from mizan.evaluation.targets import resolve_target
from mizan.extras import require_extra
from mizan.messages import Message, Term, option
from mizan.results.gates import Gates
from mizan.results.ranking.figures import Ranking, measure_heading, ranking_remarks, score_text
from mizan.results.ranking.leaderboard import by_votes
from mizan.results.ranking.verdicts import rank_pairs, rank_scores
from mizan.text import counted

__all__ = [
    "Ranking",
    "measure_heading",
    "preview_ranking",
    "rank",
    "rank_votes",
    "ranking_remarks",
    "score_text",
]

_UNGROUPED = (
    "The intervals take each vote as independent. If several are on one question, they are too narrow: give "
    + option("group")
    + " that column."
)


def rank(context: Context, options: RankingOptions) -> Ranking:
    if options.system is not None:
        require_extra("metrics", "Ranking systems")
    name, contest, judging = _prepare(context, options)
    gates = Gates(max_errors=options.max_errors)
    run = run_tasks(contest.tasks, judging, name, gates, left_out=contest.left_out)
    if contest.good.of_pair:
        return rank_pairs(run, contest.entries, contest.good)
    return rank_scores(run, contest.entries, contest.good, contest.possible.scale)


def preview_ranking(context: Context, options: RankingOptions) -> Preview:
    _, contest, judging = _prepare(context, options)
    return preview_tasks(contest.tasks, judging)


def _prepare(context: Context, options: RankingOptions) -> tuple[str, Contest, Judging]:
    for name, what in {
        "data": "a row for each output",
        "group": "the column that names the question",
    }.items():
        if getattr(options, name) is None:
            raise InputError("ranking needs " + option(name), f"give it {what}", code="missing-option")
    if options.flip is None:
        # Neither of a pair is the baseline here, so a template's own choice of one order has no ground.
        options = replace(options, flip=True)
    target = resolve_target(context, options)
    contest = open_contest(context, target, options)
    warn_of(subjects_of(contest.tasks), target.catalog, options, target)
    return target.name, contest, Judging(context, target.catalog, options)


def rank_votes(context: Context, votes: Any, **reading: Any) -> Ranking:
    options = RankingOptions(data=arguments.checked("votes", votes, arguments.dataset), **reading)
    require_extra("metrics", "Ranking systems")
    try:
        every = read_votes(context, options)
    except InputError as error:
        cause, remedy = _of_votes(error.cause), error.remedy and _of_votes(error.remedy)
        raise InputError(cause, remedy, code=error.code) from None
    between = [each for each in every if each.left != each.right]
    if not between:
        raise InputError(
            "no vote is between two systems", "name a different one on each side", code="no-cases"
        )
    ranking = Ranking(
        subject=options.data.name, measure="strength", notes=(_UNGROUPED,) * (options.group is None)
    )
    if own := len(every) - len(between):
        ranking = replace(ranking, left_out=(f"{counted(own, 'vote')} had one system on both sides",))
    return by_votes(ranking, between, (name for each in every for name in (each.left, each.right)))


def _of_votes(text: str) -> str:
    """The readers of data name the option that they know."""
    parts = Message(text).parts
    return Message(*(Term("option", "votes") if each == Term("option", "data") else each for each in parts))
