"""A template's scale, against its prompt and its threshold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from mizan.checks.rules.lint.templates import or_by_fix, prompts
from mizan.diagnostics import Fault, KeyPath, Rule
from mizan.kinds.base import Kind
from mizan.kinds.scales import stated_range, stated_scale
from mizan.kinds.strict_json import is_number
from mizan.messages import advised
from mizan.packs.model import PROMPTS, SCORING, Scale, Template

_SCALE = ("spec", "rubricDetail", "scale")
# These name only the top of a scale, unlike "3 out of 4 facts".
_TOP = re.compile(
    r"\b(?:scor(?:e|ing)|rat(?:e|ing)|grade)\b[^.!?\n\d]{0,60}\b(out of (\d{1,3}))"
    r"(?=[.,:;)]?[ \t]*$|[.,:;)] )"
    r"|\bon an? ((\d{1,3})-point (?:\w+ )?scale)\b",
    re.IGNORECASE | re.MULTILINE,
)


def scale_faults(template: Template, kind: Kind) -> Iterator[Fault]:
    if "rubricDetail" in kind.uses:
        if template.scale and sound_scale(template, kind):
            yield from _contradictions(template, template.scale)
        elif not template.scale:
            yield _undeclared(template, kind)
    threshold: Any = template.native.get("passThreshold")
    if "native" in kind.uses and is_number(threshold) and (scale := sound_scale(template, kind)):
        yield from threshold_faults(("spec", "native", "passThreshold"), threshold, scale, "this metric")


def sound_scale(template: Template, kind: Kind) -> Scale | None:
    scale = kind.scale(template)
    return (
        scale if scale and is_number(scale.min) and is_number(scale.max) and scale.min < scale.max else None
    )


_TONE = "members:\n  - metric: acme/tone\n"
UNREACHABLE_THRESHOLD = Rule(
    "unreachable-threshold",
    "warning",
    "A set's `threshold` or a metric's `passThreshold` is above every possible score.",
    "Everything fails, however good it is.",
    bad=f"{_TONE}aggregation: {{threshold: 80}}",
    good=f"{_TONE}aggregation: {{threshold: 4}}",
    setting="scored-set",
    reads=SCORING,
)
TRIVIAL_THRESHOLD = Rule(
    "trivial-threshold",
    "warning",
    "A set's `threshold` or a metric's `passThreshold` is met by every possible score.",
    "Everything passes, however bad it is. Often it is a share from 0 to 1, and the scores start at 1.",
    bad=f"{_TONE}aggregation: {{threshold: 0.8}}",
    good=f"{_TONE}aggregation: {{threshold: 4}}",
    setting="scored-set",
    reads=SCORING,
)


def threshold_faults(path: KeyPath, threshold: float, scale: Scale, who: str) -> Iterator[Fault]:
    if threshold > scale.max:
        message = (
            f"{who} scores from {scale}, so nothing can reach {threshold:g}; use a threshold in that range"
        )
        yield UNREACHABLE_THRESHOLD.fault(path, message)
    elif threshold <= scale.min:
        message = f"{who} scores from {scale}, so nothing can miss {threshold:g}; use one above {scale.min:g}"
        yield TRIVIAL_THRESHOLD.fault(path, message)


_ONE_TO_FIVE = 'metricPromptTemplate: "Rate this from 1 to 5: {{response}}"'
NO_SCALE = Rule(
    "no-scale",
    "hint",
    "A template that gives a score declares no scale.",
    "A scale is what catches a score that is off it, and what a set normalizes by. One that is "
    "only stated in words can be lost in a rewording.",
    bad=_ONE_TO_FIVE,
    good=f"{_ONE_TO_FIVE}\nrubricDetail:\n  scale: {{min: 1, max: 5}}",
    fix="declares the scale that the prompt states, which is the one that Mizan already holds scores to",
    reads=PROMPTS,
)


def _undeclared(template: Template, kind: Kind) -> Fault:
    stated = stated_scale(template.prompt, template.system)
    # The format takes only whole numbers.
    if stated and stated.min % 1 == stated.max % 1 == 0:
        remedy = or_by_fix("declare it in `rubricDetail.scale`")
        message = advised(f"the scale of {stated} is only stated in words", remedy)
        return NO_SCALE.fault(_SCALE, message, fix=(_SCALE, {"min": int(stated.min), "max": int(stated.max)}))
    scale = kind.scale(template)
    effect = f"{scale} is assumed" if scale else "none is enforced, and any number passes for a score"
    example = "`rubricDetail: {scale: {min: 1, max: 5}}`"
    return NO_SCALE.fault(_SCALE, f"no scale is declared, so {effect}; add one such as {example}")


SCALE_MISMATCH = Rule(
    "scale-mismatch",
    "warning",
    "The prompt asks for another scale than the declared one.",
    "The judge is told both. Its scores are then refused as off the scale, or mean something else "
    "than thresholds assume.",
    bad=f"{_ONE_TO_FIVE}\nrubricDetail:\n  scale: {{min: 1, max: 10}}",
    good=f"{_ONE_TO_FIVE}\nrubricDetail:\n  scale: {{min: 1, max: 5}}",
)


def _contradictions(template: Template, declared: Scale) -> Iterator[Fault]:
    for path, text in prompts(template):
        # Beside the right scale, another is for something else, such as a confidence.
        if not text or _mention(declared, text):
            continue
        if not (stated := stated_range(text)):
            yield from _other_top(path, text, declared)
        elif stated != declared:
            message = f"this asks for {stated}, and `rubricDetail.scale` is {declared}; make them agree"
            yield SCALE_MISMATCH.fault(path, message, span=_mention(stated, text))


def _other_top(path: KeyPath, text: str, declared: Scale) -> Iterator[Fault]:
    tops = {int(each[2] or each[4]): each.span(1 if each[1] else 3) for each in _TOP.finditer(text)}
    # From 0 to 4, or from -2 to 2, is also a 5-point scale.
    if len(tops) == 1 and not tops.keys() & {declared.max, declared.max - declared.min + 1}:
        ((top, span),) = tops.items()
        message = (
            f"this asks for a score out of {top}, and `rubricDetail.scale` is {declared}; make them agree"
        )
        yield SCALE_MISMATCH.fault(path, message, span=span)


def _mention(scale: Scale, text: str) -> tuple[int, int] | None:
    """Where the text names the scale's two ends as a range."""
    found = _range_pattern(scale).search(text)
    return found.span() if found else None


@lru_cache(maxsize=64)
def _range_pattern(scale: Scale) -> re.Pattern[str]:
    low, high = (re.escape(f"{each:g}") + r"(?:\.0+)?" for each in (scale.min, scale.max))
    between = r"(?:\s*\([^()\n]{1,80}\))?\s*(?:[-–—]|-?to-?|through|and|\.\.)\s*\+?"
    return re.compile(rf"(?<![\w.]){low}{between}{high}(?!\w|\.\d)")
