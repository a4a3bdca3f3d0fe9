"""`boul`: whether a proposition holds."""

from __future__ import annotations

from collections.abc import Sequence

from mizan.kinds.base import PROMPT_KEYS, UNIT_SCALE, CallSettings, Plan, Values, Verdict, VerdictType
from mizan.kinds.polls import likeliest, poll, read_shares, weighed_verdict
from mizan.kinds.prompted import Prompted, answer_format, questions, reply_schema
from mizan.kinds.replies import majority, read_explanation, read_object, read_passed, spread
from mizan.kinds.requests import Reply
from mizan.packs.model import Scale, Template

_SCHEMA = reply_schema(passed={"type": "boolean"})
_ENDING = answer_format('"passed": true if the answer is yes or the statement holds, and false if not')


class Boul(Prompted):
    uses = PROMPT_KEYS

    def verdict_type(self, template: Template) -> VerdictType:
        return "passed"

    def scale(self, template: Template) -> Scale:
        return UNIT_SCALE

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        if settings.poll:
            return Plan(
                (poll(template, values, 'Answer "Yes" or "No".', "Answer:", ("Yes", "No")),), _weighed
            )
        return Plan(questions(template, values, _ENDING, _SCHEMA, settings.samples), _conclude)


def _weighed(replies: Sequence[Reply]) -> Verdict:
    shares = read_shares(reply := replies[0], ("true", "false"))
    passed = likeliest(shares) == "true"
    return weighed_verdict(reply, shares, passed=passed, score=float(passed))


def _conclude(replies: Sequence[Reply]) -> Verdict:
    answers = [read_object(reply) for reply in replies]
    votes = [read_passed(answer.get("passed")) for answer in answers]
    passed = majority(votes)
    explanation = read_explanation(answers[votes.index(passed)])
    return Verdict(passed=passed, score=float(passed), explanation=explanation, samples=spread(votes))
