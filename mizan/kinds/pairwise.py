"""`pairwise`: which of two is better, asked in both orders so that position can't decide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mizan.diagnostics import Fault, Rule
from mizan.kinds.base import (
    PAIR_KEYS,
    PROMPT_KEYS,
    CallSettings,
    Plan,
    Values,
    Verdict,
    VerdictType,
    missing_key,
    undeclared_input,
)
from mizan.kinds.polls import likeliest, poll, pooled, read_shares, weighed_verdict
from mizan.kinds.prompted import Prompted, answer_format, assessment, questions, reply_schema
from mizan.kinds.replies import commonest, read_choice, read_explanation, read_object, spread
from mizan.kinds.requests import Reply
from mizan.kinds.scored import raw_only
from mizan.packs.model import Template
from mizan.packs.placeholders import PLACEHOLDER, placeholder_names

PAIR_CHOICES = ("BASELINE", "CANDIDATE", "TIE")
_SWAPPED = {"BASELINE": "CANDIDATE", "CANDIDATE": "BASELINE", "TIE": "TIE"}
_SCHEMA = reply_schema(choice={"type": "string", "enum": list(PAIR_CHOICES)})
_WHICH_LETTER = 'Answer "Response A" or "Response B".'
_ABOUT_EVEN = 0.51
_FLIPPED = (
    "Vertex AI swaps the pair for half the samples. The choice is corrected for that, "
    "but the explanation may name baseline and candidate the other way round"
)


UNUSABLE_PAIR = Rule(
    "unusable-pair",
    "warning",
    "The judge would not see two different responses.",
    "It can't compare them, so the template can't run.",
    bad="kind: pairwise\ninputs: [{name: old}, {name: new}]\nbaselineFieldName: old\n"
    'candidateFieldName: new\nmetricPromptTemplate: "Is {{new}} better?"',
    good="kind: pairwise\ninputs: [{name: old}, {name: new}]\nbaselineFieldName: old\n"
    'candidateFieldName: new\nmetricPromptTemplate: "Which is better, {{old}} or {{new}}?"',
)


class Pairwise(Prompted):
    uses = PROMPT_KEYS | PAIR_KEYS
    tolerates = frozenset({"responseSchema", "rubricGroups", "heuristic"})
    tolerates_no_prompt = True

    def own_faults(self, template: Template) -> Iterator[Fault]:
        yield from super().own_faults(template)
        yield from self._field_faults(template, "baselineFieldName", template.baseline_field)
        yield from self._field_faults(template, "candidateFieldName", template.candidate_field)
        if template.baseline_field and template.baseline_field == template.candidate_field:
            message = f"`{template.baseline_field}` is both the baseline and the candidate; use two inputs"
            yield UNUSABLE_PAIR.fault(("spec", "candidateFieldName"), message)

    def _field_faults(self, template: Template, key: str, name: str) -> Iterator[Fault]:
        path = ("spec", key)
        declared = template.input(name)
        if not name:
            yield missing_key(path, "a pairwise template", "the name of the input that holds it")
        elif not declared:
            yield from undeclared_input(template, path, name)
        elif template.prompt.strip():
            unseen = name not in placeholder_names(template.prompt)
            # A required input that is used nowhere already has an error of its own.
            if unseen and (not declared.required or name in self.reads(template)):
                message = f"the judge never sees `{name}`; put {{{{{name}}}}} in `metricPromptTemplate`"
                yield UNUSABLE_PAIR.fault(path, message)

    def needs(self, template: Template) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().needs(template), *self.pair(template)]))

    def verdict_type(self, template: Template) -> VerdictType:
        return "choice"

    def choices(self, template: Template) -> tuple[str, ...]:
        return PAIR_CHOICES

    def pair(self, template: Template) -> tuple[str, str]:
        return template.baseline_field, template.candidate_field

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        return (_assess if settings.assess else _poll if settings.poll else _ask)(template, values, settings)


def assessed_choice(reply: Reply) -> Verdict:
    return Verdict(choice=read_choice(reply.choice, PAIR_CHOICES), explanation=reply.text or None)


def _assess(template: Template, values: Values, settings: CallSettings) -> Plan:
    request = replace(
        assessment(template, values, settings),
        metric="pairwise",
        baseline=template.baseline_field,
        candidate=template.candidate_field,
        flip=settings.flip,
    )
    warnings: tuple[str, ...] = (_FLIPPED,) if settings.flip else ()
    if settings.flip and settings.samples == 1:
        warnings = ("Vertex AI can't flip a single sample; set the sampling count to 2 or more",)

    def conclude(replies: Sequence[Reply]) -> Verdict:
        return replace(assessed_choice(replies[0]), warnings=warnings)

    return Plan((request,), raw_only if settings.raw else conclude)


def _as_shown(template: Template) -> dict[str, str]:
    """The two inputs by their choices, in the order of the prompt."""
    shown = placeholder_names(template.prompt)
    pair = zip(PAIR_CHOICES, (template.baseline_field, template.candidate_field), strict=False)
    return dict(sorted(pair, key=lambda each: shown.index(each[1])))


def _swapped(template: Template, values: Values) -> Values:
    baseline, candidate = template.baseline_field, template.candidate_field
    return {**values, baseline: values[candidate], candidate: values[baseline]}


def _poll(template: Template, values: Values, settings: CallSettings) -> Plan:
    shown = _as_shown(template)
    letters = dict(zip(shown.values(), "AB", strict=True))
    lettered = PLACEHOLDER.sub(
        lambda found: f"[Response {letters.pop(found[1])}]\n{found[0]}" if found[1] in letters else found[0],
        template.prompt,
    )
    ask = partial(poll, replace(template, prompt=lettered), ask=_WHICH_LETTER, opening="Response")
    mirror = ask(_swapped(template, values), answers="BA") if settings.flip else None
    return Plan((replace(ask(values, answers="AB"), mirror=mirror),), partial(_weighed, tuple(shown)))


def _weighed(choices: Sequence[str], replies: Sequence[Reply]) -> Verdict:
    shares = read_shares(reply := replies[0], choices)
    orders = tuple(_preferred(dict(zip(choices, pooled([each]), strict=True))) for each in reply.chances)
    choice = _preferred(shares)
    reason = "The two are about equally likely to be preferred." if choice == "TIE" else reply.text
    key = f" (Response A is the {choices[0].lower()}.)" if choice != "TIE" and reason else ""
    consistent = orders[0] == orders[1] if len(orders) > 1 else None
    verdict = weighed_verdict(reply, dict(sorted(shares.items())), orders=orders, consistent=consistent)
    return replace(verdict, choice=choice, explanation=reason + key or None)


def _preferred(shares: Mapping[str, float]) -> str:
    return likeliest(shares) if max(shares.values()) > _ABOUT_EVEN else "TIE"


def _ask(template: Template, values: Values, settings: CallSettings) -> Plan:
    first, second = _as_shown(template)
    ending = answer_format(
        f'"choice": "{first}" if the first of the two is better, "{second}" if the second is, or "TIE"'
    )
    requests = questions(template, values, ending, _SCHEMA, settings.samples)
    if not settings.flip:
        return Plan(requests, _conclude_one_order)
    swapped = _swapped(template, values)
    return Plan(
        requests + questions(template, swapped, ending, _SCHEMA, settings.samples), _conclude_both_orders
    )


class _Order(NamedTuple):
    choice: str
    explanation: str | None
    votes: list[str]


def _read_order(replies: Sequence[Reply], *, swapped: bool = False) -> _Order:
    answers = [read_object(reply) for reply in replies]
    votes = [read_choice(answer.get("choice"), PAIR_CHOICES) for answer in answers]
    votes = [_SWAPPED[vote] for vote in votes] if swapped else votes
    choice = commonest(votes) or "TIE"
    if choice not in votes:
        return _Order(choice, "The samples split evenly between the two.", votes)
    return _Order(choice, read_explanation(answers[votes.index(choice)]), votes)


def _conclude_one_order(replies: Sequence[Reply]) -> Verdict:
    order = _read_order(replies)
    return Verdict(
        choice=order.choice,
        explanation=order.explanation,
        samples=spread(order.votes),
        orders=(order.choice,),
    )


def _conclude_both_orders(replies: Sequence[Reply]) -> Verdict:
    half = len(replies) // 2
    given, swapped = _read_order(replies[:half]), _read_order(replies[half:], swapped=True)
    consistent = given.choice == swapped.choice
    disagreement = (
        f"The two orders disagree. As given, {given.choice}: {given.explanation or 'no reason'}\n"
        f"With the two swapped, {swapped.choice}: {swapped.explanation or 'no reason'}"
    )
    return Verdict(
        choice=given.choice if consistent else "TIE",
        explanation=given.explanation if consistent else disagreement,
        samples=spread(given.votes + swapped.votes) if half > 1 else None,
        consistent=consistent,
        orders=(given.choice, swapped.choice),
    )
