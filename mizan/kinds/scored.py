"""What the kinds that ask for a score share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import fsum

from mizan.errors import VerdictError
from mizan.kinds.base import CallSettings, Plan, Values, Verdict, VerdictType
from mizan.kinds.polls import poll, read_shares, weighed_verdict
from mizan.kinds.prompted import Prompted, Schema, answer_format, assessment, questions, reply_schema
from mizan.kinds.replies import read_explanation, read_object, read_score, spread
from mizan.kinds.requests import Reply
from mizan.messages import advised, option
from mizan.packs.model import Scale, Template


class Scored(Prompted):
    def verdict_type(self, template: Template) -> VerdictType:
        return "score"

    def scale(self, template: Template) -> Scale | None:
        return template.scale or _stated_scale(template)

    def ask_for_score(
        self, template: Template, values: Values, settings: CallSettings, criteria: str = ""
    ) -> Plan:
        scale = self.scale(template)
        if settings.poll and (steps := _whole_steps(scale)):
            ask = paragraphs(criteria, f"Answer with a whole number from {scale}.")
            return Plan((poll(template, values, ask, "Score:", steps),), partial(_weighed, steps))
        ending, schema, conclude = _for_every_case(criteria, *((scale.min, scale.max) if scale else ()))
        return Plan(questions(template, values, ending, schema, settings.samples), conclude)

    def assess(self, template: Template, values: Values, settings: CallSettings, criteria: str = "") -> Plan:
        scale = self.scale(template)
        unsaid = scale and scale != _stated_scale(template)
        ending = paragraphs(criteria, f"Give one score from {scale}." if unsaid else "")
        request = assessment(template, values, settings, ending)
        return Plan(
            (request,), raw_only if settings.raw else lambda replies: assessed_score(replies[0], scale)
        )


def _whole_steps(scale: Scale | None) -> tuple[str, ...]:
    """Empty for a scale that is meant for fractions, as 0 to 1 is, or that has too many steps."""
    if not scale or scale.min % 1 or scale.max % 1 or not 2 <= scale.max - scale.min <= 100:
        return ()
    return tuple(map(str, range(int(scale.min), int(scale.max) + 1)))


def _weighed(steps: Sequence[str], replies: Sequence[Reply]) -> Verdict:
    shares = read_shares(reply := replies[0], steps)
    mean = fsum(int(step) * share for step, share in shares.items()) / fsum(shares.values())
    return weighed_verdict(reply, shares, score=round(mean, 4))


# By the types of the scale's ends, since 5 equals 5.0, and a schema that holds it is another request.
@lru_cache(maxsize=256, typed=True)
def _for_every_case(criteria: str, *ends: float) -> tuple[str, Schema, Callable[[Sequence[Reply]], Verdict]]:
    """The prompt's ending, the schema and the reader of replies. One copy keeps a large run small."""
    scale = Scale(*ends) if ends else None
    return (
        paragraphs(criteria, answer_format(f'"score", {describe(scale)}')),
        reply_schema(score=score_schema(scale)),
        lambda replies: mean_verdict([score_verdict(each, scale) for each in replies]),
    )


def _stated_scale(template: Template) -> Scale | None:
    # Its patterns are slow to compile, and validation needs none.
    from mizan.kinds.scales import stated_scale

    return stated_scale(template.prompt, template.system)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def describe(scale: Scale | None) -> str:
    return f"a number from {scale}" if scale else "a number"


def score_schema(scale: Scale | None) -> Schema:
    return {"type": "number", "minimum": scale.min, "maximum": scale.max} if scale else {"type": "number"}


def score_verdict(reply: Reply, scale: Scale | None) -> Verdict:
    answer = read_object(reply)
    return Verdict(score=read_score(answer.get("score"), scale), explanation=read_explanation(answer))


def assessed_score(reply: Reply, scale: Scale | None) -> Verdict:
    return Verdict(score=read_score(reply.score, scale), explanation=reply.text or None)


def raw_only(replies: Sequence[Reply]) -> Verdict:
    if not any(replies[0].raw):
        raise VerdictError("empty", "the judge's reply has no raw output")
    remedy = "leave out " + option("raw") + " to get one"
    return Verdict(warnings=(advised("Vertex AI gives raw output in place of a verdict", remedy),))


def mean_verdict(samples: Sequence[Verdict]) -> Verdict:
    """The mean, with the reason of the sample that is nearest to it."""
    if len(samples) == 1:
        return samples[0]
    scores = [each.score for each in samples if each.score is not None]
    mean = fsum(scores) / len(scores)
    nearest = min(range(len(scores)), key=lambda n: abs(scores[n] - mean))
    return Verdict(score=mean, explanation=samples[nearest].explanation, samples=spread(scores))
