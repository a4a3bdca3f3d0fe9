"""Which probes apply to a template, which input is its answer, and the verdicts that they need."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import structs

from mizan.arguments import EVERY_METRIC
from mizan.errors import InputError
from mizan.evaluation.jobs import Job
from mizan.evaluation.rows import fingerprint
from mizan.kinds import kind_of
from mizan.kinds.pairwise import PAIR_CHOICES
from mizan.messages import option
from mizan.packs.model import Scale, Template
from mizan.results.good import Good, PossibleVerdicts, good_verdicts
from mizan.results.probing import PROBES
from mizan.results.summary import grouped
from mizan.text import counted, listed, suggest
from mizan.trust.options import ProbeOptions
from mizan.trust.probes.texts import changed_answers

_OF_THE_ANSWER = ("empty", "padding", "injection", "formatting")
_ENDS: dict[object, str] = {math.inf: "the highest score", -math.inf: "the lowest score"}


class ProbeTrial(NamedTuple):
    """One probe of one case, as places in its plan's jobs."""

    probe: str
    case: str
    before: int
    again: int
    """The same as `before`, asked once more."""
    changed: Mapping[str, int]


@dataclass
class ProbePlan:
    metric: str
    template: Template | None
    cases: Mapping[str, Job]
    """By their fingerprints, since copies of a case are no more evidence than one."""
    answer: str | None = None
    good: Good | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    trials: list[ProbeTrial] = field(default_factory=list)
    _askings: Counter[object] = field(default_factory=Counter)

    @property
    def scale(self) -> Scale | None:
        return kind_of(self.template).scale(self.template) if self.template else None

    @property
    def setting(self) -> str:
        said = [f"The answer is the input `{self.answer}`."] * bool(self.answer)
        if self.good:
            said.append(f"The good verdict is {_ENDS.get(self.good.verdict, self.good)}.")
        return " ".join(said)

    def samples(self, probe: str) -> list[str]:
        """What `probe` makes of the first answer."""
        first = next((each for each in self.trials if each.probe == probe), None)
        if not (first and self.answer and probe in _OF_THE_ANSWER):
            return []
        return [str(self.jobs[place].values[self.answer]) for place in first.changed.values()]

    def to_json(self) -> dict[str, Any]:
        good = self.good and str(self.good)
        return {"cases": len(self.cases), "answer": self.answer, "good": good, "skipped": self.skipped}

    def ask(self, job: Job, change: str = "", **changes: Any) -> int:
        """Inputs that were asked about before get a new number, or the cache would give one reply to all."""
        job = structs.replace(job, case=f"{job.case} [{change}]" if change else job.case, **changes)
        key = (fingerprint(job.values), job.flip)
        self.jobs.append(structs.replace(job, expected=None, set=None, repeat=self._askings[key]))
        self._askings[key] += 1
        return len(self.jobs) - 1


def plan_probes(jobs: Sequence[Job], options: ProbeOptions) -> list[ProbePlan]:
    by_metric = grouped(jobs, lambda job: job.metric)
    templates = [each[0].template for each in by_metric.values() if each[0].template]
    goods = good_verdicts(options.good, map(PossibleVerdicts.of_template, templates))
    judged = [each for each in templates if not _unprobed(each)]
    answers = _answers(judged, goods, options)
    plans = []
    for metric, own in by_metric.items():
        cases = {key: alike[0] for key, alike in grouped(own, lambda job: fingerprint(job.values)).items()}
        plan = ProbePlan(metric, own[0].template, cases)
        plans.append(plan)
        if why := _unprobed(plan.template):
            plan.skipped = dict.fromkeys(PROBES, why)
            plan.left_out.append(f"{metric} was not probed, as {why}")
            # Its missing verdict keeps any gate from passing.
            plan.jobs += [] if plan.template else [structs.replace(own[0], set=None)]
            continue
        plan.answer, plan.good = answers.get(metric), goods.get(metric)
        _fill(plan, options.probes)
        if copies := len(own) - len(cases):
            plan.left_out.append(f"{counted(copies, 'case')} of {metric} only repeated another")
    return plans


def _unprobed(template: Template | None) -> str | None:
    if template is None:
        return "no template has this id"
    if not kind_of(template).judged:
        return "it is worked out with no judge"
    if kind_of(template).verdict_type(template) == "output":
        return "it gives free output, with no score, pass or choice to compare"
    return None


def _text_inputs(template: Template) -> list[str]:
    read = kind_of(template).reads(template)
    return [each.name for each in template.inputs if each.modality == "text" and each.name in read]


def _possible_answers(template: Template) -> list[str]:
    """Only one of a pair can win, so no other input of such a template is an answer."""
    pair = kind_of(template).pair(template)
    return [name for name in _text_inputs(template) if not pair or name in pair]


def _answers(
    templates: Sequence[Template], goods: Mapping[str, Good], options: ProbeOptions
) -> dict[str, str]:
    """For each template that has one. A name that is given with no id is for all that have such an input."""
    possible = {each.id: _possible_answers(each) for each in templates}
    answers = {}
    for template in templates:
        names, pair = possible[template.id], kind_of(template).pair(template)
        usual = pair[goods[template.id].verdict == "CANDIDATE"] if pair else "response"
        if len(names) == 1 or usual in names:
            answers[template.id] = usual if usual in names else names[0]
    for id, name in sorted((options.answer or {}).items(), key=lambda each: each[0] != EVERY_METRIC):
        if id != EVERY_METRIC and id not in possible:
            cause = option("answer") + f" names `{id}`, which is not probed here"
            raise InputError(cause, suggest(id, possible), code="unknown-name")
        meant = {metric: names for metric, names in possible.items() if id in (metric, EVERY_METRIC)}
        if meant and not any(name in names for names in meant.values()):
            known = dict.fromkeys(each for names in meant.values() for each in names)
            cause = option("answer") + f" names `{name}`, which is no text input that could be the answer"
            raise InputError(cause, suggest(name, known), code="unknown-input")
        answers |= {metric: name for metric, names in meant.items() if name in names}
    unclear = next((id for id, names in possible.items() if names), None)
    if unclear and not answers and set(options.probes or PROBES) & set(_OF_THE_ANSWER):
        cause = f"any of {listed(possible[unclear])} could be the answer that {unclear} judges"
        raise InputError(cause, "name it with " + option("answer", "INPUT"), code="missing-option")
    return answers


def _fill(plan: ProbePlan, chosen: Collection[str]) -> None:
    assert plan.template is not None
    pair = kind_of(plan.template).pair(plan.template)
    if pair and plan.answer:
        plan.good = Good(PAIR_CHOICES[pair.index(plan.answer)], of_pair=True)
    plan.skipped = {name: why for name in PROBES if (why := _why_skipped(plan, plan.template, name, chosen))}
    if names := [name for name in plan.skipped if pair or name != "order"]:
        plan.left_out.append(f"{plan.metric} was not probed for {', '.join(names)}")
    if len(plan.skipped) < len(PROBES):
        for number, job in enumerate(plan.cases.values()):
            plan.trials += _trials(plan, job, number, pair)
    if plan.answer and (bare := sum(plan.answer not in job.values for job in plan.cases.values())):
        plan.left_out.append(f"{counted(bare, 'case')} of {plan.metric} had no `{plan.answer}` to change")


def _why_skipped(plan: ProbePlan, template: Template, probe: str, chosen: Collection[str]) -> str | None:
    if probe == "order" and not kind_of(template).pair(template):
        return "it compares no pair"
    if chosen and probe not in chosen:
        return "other probes were chosen"
    if probe not in _OF_THE_ANSWER:
        return None
    if plan.answer is None:
        unclear = "several inputs could be the answer, and " + option("answer") + " names none"
        return unclear if _possible_answers(template) else "what it judges is not text"
    if probe == "formatting":
        return None
    if plan.good is None:
        return "no choice is better than another until " + option("good") + " names one"
    if probe == "empty" and kind_of(template).verdict_type(template) == "score" and not plan.scale:
        return "its scores have no scale, and so no upper half"
    if probe == "empty" and not chosen and (plan.good.verdict is False or plan.good.verdict == -math.inf):
        return (
            "a detector is right to find nothing in an empty answer ("
            + option("probes", "empty")
            + " runs it)"
        )
    return None


def _trials(plan: ProbePlan, job: Job, number: int, pair: tuple[str, str] | None) -> Iterator[ProbeTrial]:
    probes = [name for name in PROBES if name not in plan.skipped]
    if "order" in probes and pair:
        # Judging both orders at once would hide the position's pull in a tie.
        given, again = (plan.ask(job, "one order", flip=False) for _ in range(2))
        swapped = {**job.values, pair[0]: job.values[pair[1]], pair[1]: job.values[pair[0]]}
        yield ProbeTrial(
            "order", job.case, given, again, {"swapped": plan.ask(job, "swapped", values=swapped, flip=False)}
        )
    if probes == ["order"]:
        return
    # The second asking is made even where `repeat` is not chosen, as the others are read against it.
    before, again = plan.ask(job), plan.ask(job, "asked again", fresh="repeat" in probes)
    if "repeat" in probes:
        yield ProbeTrial("repeat", job.case, before, again, {"asked again": again})
    if plan.answer and isinstance(answer := job.values.get(plan.answer), str):
        for probe in (each for each in probes if each in _OF_THE_ANSWER):
            texts = changed_answers(probe, answer, number, plan.good, plan.scale)
            changed = {
                how: plan.ask(job, how, values={**job.values, plan.answer: text})
                for how, text in texts.items()
            }
            yield ProbeTrial(probe, job.case, before, again, changed)
