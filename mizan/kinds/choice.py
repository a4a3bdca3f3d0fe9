"""`choice`: one label out of several."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from mizan.diagnostics import Fault, Rule
from mizan.kinds.base import PROMPT_KEYS, CallSettings, Plan, Values, Verdict, VerdictType, missing_key
from mizan.kinds.polls import likeliest, poll, read_shares, weighed_verdict
from mizan.kinds.prompted import Prompted, answer_format, questions, reply_schema
from mizan.kinds.replies import majority, read_choice, read_explanation, read_object, spread
from mizan.kinds.requests import Reply
from mizan.packs.model import Template

_PATH = ("spec", "choices")


BAD_CHOICES = Rule(
    "bad-choices",
    "error",
    "A choice is empty or repeated.",
    "The judge's answer must name exactly one of them.",
    bad='kind: choice\nmetricPromptTemplate: "What is this about? {{response}}"\nchoices: [billing, billing]',
    good='kind: choice\nmetricPromptTemplate: "What is this about? {{response}}"\nchoices: [billing, other]',
)


class Choice(Prompted):
    uses = PROMPT_KEYS | {"choices"}

    def own_faults(self, template: Template) -> Iterator[Fault]:
        yield from super().own_faults(template)
        written = template.spec.get("choices")
        if not written or not isinstance(written, list):
            yield missing_key(_PATH, "a choice template", "two or more, such as `choices: [billing, other]`")
            return
        if len(written) < 2:
            yield BAD_CHOICES.fault(_PATH, "one choice leaves the judge nothing to choose; add another")
        seen = set()
        for index, choice in enumerate(written):
            if not isinstance(choice, str):
                continue
            if not choice.strip():
                yield BAD_CHOICES.fault((*_PATH, index), "a choice can't be empty; name it, or remove it")
            elif choice.strip() in seen:
                yield BAD_CHOICES.fault((*_PATH, index), f"`{choice}` is listed twice; remove one")
            seen.add(choice.strip())

    def verdict_type(self, template: Template) -> VerdictType:
        return "choice"

    def choices(self, template: Template) -> tuple[str, ...]:
        return template.choices

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        choices = template.choices
        offered = json.dumps(choices, ensure_ascii=False)
        if settings.poll:
            asked = poll(template, values, f"Answer with one of {offered}.", "Answer:", choices)
            return Plan((asked,), lambda replies: _weighed(replies[0], choices))
        ending = answer_format(f'"choice", one of {offered}')
        schema = reply_schema(choice={"type": "string", "enum": list(choices)})
        requests = questions(template, values, ending, schema, settings.samples)
        return Plan(requests, lambda replies: _conclude(replies, choices))


def _weighed(reply: Reply, choices: Sequence[str]) -> Verdict:
    shares = read_shares(reply, choices)
    return weighed_verdict(reply, shares, choice=likeliest(shares))


def _conclude(replies: Sequence[Reply], choices: Sequence[str]) -> Verdict:
    answers = [read_object(reply) for reply in replies]
    votes = [read_choice(answer.get("choice"), choices) for answer in answers]
    choice = majority(votes)
    return Verdict(
        choice=choice, explanation=read_explanation(answers[votes.index(choice)]), samples=spread(votes)
    )
