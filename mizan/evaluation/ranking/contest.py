"""From a row for each output to the verdicts that ranking them takes."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.data.binding import data_tasks
from mizan.evaluation.data.columns import folded
from mizan.evaluation.jobs import Binder, Job, Task
from mizan.evaluation.judging import recorded_fields
from mizan.evaluation.ranking.columns import column_values
from mizan.evaluation.ranking.options import RankingOptions
from mizan.evaluation.targets import Subject, Target
from mizan.evaluation.tasks import choose_tasks, given_row, subject_binder
from mizan.kinds import kind_of
from mizan.kinds.pairwise import PAIR_CHOICES
from mizan.messages import either, option
from mizan.packs.discovery import Catalog
from mizan.packs.model import Template
from mizan.results.good import Good, PossibleVerdicts, good_verdicts
from mizan.results.ranking.figures import PAIR_TAGS
from mizan.results.ranking.verdicts import RESPONSE, Entrant
from mizan.results.summary import grouped
from mizan.text import shortened

_Bound = tuple[Entrant, Task]


class Contest(NamedTuple):
    entries: list[Entrant]
    tasks: list[Task]
    possible: PossibleVerdicts
    good: Good
    left_out: list[str]


def open_contest(context: Context, target: Target, options: RankingOptions) -> Contest:
    """Whatever is wrong with the template or the data is refused here, before any call."""
    judged = subject_binder(target, options)
    subject = judged.subject
    possible, good = _what_is_good(judged, options)
    if options.max_pairs and not good.of_pair:
        cause = (
            option("max_pairs") + f" is for a pairwise template, and {subject.id} judges each output alone"
        )
        raise InputError(cause, "leave it out", code="unused-option")
    pairwise = subject if isinstance(subject, Template) and good.of_pair else None
    rows = list(_read(context, output_binder(target, options), options))
    every = list(grouped(rows, lambda each: each[0].group).values())
    firsts = [group[0][1] for group in every]
    chosen = choose_tasks(firsts, limit=options.limit, sample=options.sample, seed=options.seed)
    groups = [every[task.jobs[0].row - 1] for task in chosen]
    entries = [entry for group in groups for entry, _ in group]
    left_out = [f"only {len(groups):,} of {len(every):,} groups were chosen"] * (len(groups) < len(every))
    if all(len(group) < 2 for group in groups):
        cause = f"no two rows have the same `{options.group}`, so there is nothing to choose between"
        raise InputError(
            cause, "give " + option("group") + " the column that names the question", code="no-cases"
        )
    if pairwise:
        tasks = choose_tasks([task for group in groups for task in _pair_tasks(pairwise, group, options)])
        if len(tasks) < (pairs := sum(len(group) * (len(group) - 1) // 2 for group in groups)):
            left_out.append(f"only {len(tasks):,} of {pairs:,} pairs were judged")
    else:
        cases = {each.case for each in entries}
        tasks = choose_tasks([task for _, task in rows], only=lambda task: task.jobs[0].case in cases)
    return Contest(entries, tasks, possible, good, left_out)


def output_binder(target: Target, options: RankingOptions) -> Binder:
    """What reads a row, which is one output even where the template compares two."""
    subject = subject_binder(target, options).subject
    if isinstance(subject, Template) and PossibleVerdicts.of_template(subject).choices == PAIR_CHOICES:
        subject = _one_side(subject)
    return _OutputBinder(subject, target.catalog, options)


def _what_is_good(binder: Binder, options: RankingOptions) -> tuple[PossibleVerdicts, Good]:
    subject, members = binder.subject, [PossibleVerdicts.of_template(each) for each in binder.templates]
    if isinstance(subject, Template):
        possible = members[0]
    else:
        scored = any(each.type in ("score", "passed") for each in members)
        possible = PossibleVerdicts(subject.id, "score" if scored else "output")
    if good := good_verdicts(options.good, [possible]).get(subject.id):
        return possible, good
    if possible.choices:
        cause = f"{subject.id} gives a choice, and " + option("good") + " must say which is the good one"
        raise InputError(cause, possible.advice, code="missing-option")
    cause = f"{subject.id} gives nothing to rank by"
    raise InputError(
        cause, "use a template that compares a pair, scores, or says yes or no", code="wrong-target"
    )


class _OutputBinder(Binder):
    def __init__(self, subject: Subject, catalog: Catalog, options: RankingOptions) -> None:
        super().__init__(subject, catalog)
        # An `id` that names the question, or the system, is in many rows, and so is no case's.
        taken = {folded(each) for each in (*self.names, *(options.columns or {}))}
        if "id" in {folded(each or "") for each in (options.group, options.system)} - taken:
            self.names += ("id",)

    def _read_expected(self, written: Any) -> None:
        """A ranking reads no label."""


def _one_side(template: Template) -> Template:
    """What a row gives a pairwise template: `response` for its two inputs, and the others as they are."""
    kind = kind_of(template)
    pair = template.baseline_field, template.candidate_field
    first, second = (each for each in template.inputs if each.name in pair)
    others = [each for each in template.inputs if each.name not in pair and each.name in kind.reads(template)]
    if first.modality != second.modality:
        cause = f"{template.id} compares {first.modality} with {second.modality}, so its two sides can't swap"
        raise InputError(cause, "give both inputs one modality", code="wrong-target")
    if any(each.name == RESPONSE for each in others):
        cause = (
            f"`{RESPONSE}` stands for the two outputs that {template.id} compares, and is a third input of it"
        )
        raise InputError(cause, "rename that input", code="wrong-target")
    inputs = (*others, replace(first, name=RESPONSE, required=True))
    prompt = "".join(f"{{{{{each.name}}}}}" for each in inputs)
    return replace(template, kind="boul", inputs=inputs, prompt=prompt, system="")


def _read(context: Context, binder: Binder, options: RankingOptions) -> Iterator[_Bound]:
    whole = replace(options, limit=None, sample=None, seed=None)
    tasks = data_tasks(context, binder, given_row(context, binder, whole), whole)
    groups = column_values(tasks, "group", options)
    systems = [None] * len(tasks) if options.system is None else column_values(tasks, "system", options)
    seen: Counter[str] = Counter()
    for task, group, system in zip(tasks, groups, systems, strict=True):
        # Rows with no id are named by their content, which two systems may share.
        seen[case := task.jobs[0].case] += 1
        for job in task.jobs if seen[case] > 1 else ():
            job.case = f"{case}-{seen[case]}"
        values = {name: each for job in task.jobs for name, each in job.values.items()}
        yield Entrant(group, task.jobs[0].case, system, recorded_fields(values)), task


def _pair_tasks(template: Template, group: Sequence[_Bound], options: RankingOptions) -> Iterator[Task]:
    _require_one_question(group, options)
    for (first, task), (second, other) in islice(_pairs(group), options.max_pairs):
        values = dict(task.jobs[0].values)
        values[template.baseline_field] = values.pop(RESPONSE)
        values[template.candidate_field] = other.jobs[0].values[RESPONSE]
        tags = {"group": first.group, **dict(zip(PAIR_TAGS, (first.case, second.case), strict=True))}
        if first.system and second.system:
            tags |= {"baseline_system": first.system, "candidate_system": second.system}
        case = f"{first.case} vs {second.case}"
        yield Task((Job(case=case, metric=template.id, template=template, values=values, tags=tags),))


def _pairs(group: Sequence[_Bound]) -> Iterator[tuple[_Bound, _Bound]]:
    """Neighbours on a shuffled ring, then those two apart, and so on.

    So wherever a cap cuts the list, each output has about as many pairs, and a higher cap only adds to it.
    """
    ring = sorted(group, key=lambda each: hashlib.sha256(f"{each[0].group}:{each[0].case}".encode()).digest())
    for distance in range(1, len(ring) // 2 + 1):
        for place in range(distance if 2 * distance == len(ring) else len(ring)):
            yield ring[place], ring[(place + distance) % len(ring)]


def _require_one_question(group: Sequence[_Bound], options: RankingOptions) -> None:
    """The judge sees one value of each other input, and one row's would be unfair to the other."""
    rows = [task.jobs[0].values for _, task in group]
    for name in dict.fromkeys(name for row in rows for name in row if name != RESPONSE):
        values = (row.get(name, "") for row in rows)
        if len({each.strip() if isinstance(each, str) else each.sha256 or each.uri for each in values}) > 1:
            cause = (
                f"the rows whose `{options.group}` is `{shortened(group[0][0].group, 60)}` differ in `{name}`"
            )
            remedy = either("make it the same in each", "use a template that scores each output alone")
            raise InputError(f"{cause}, and a pair is judged with only one", remedy, code="bad-data")
