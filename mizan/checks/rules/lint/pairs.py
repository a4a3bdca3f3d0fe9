"""Whether the two inputs of a pair hold all that is compared."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from mizan.diagnostics import Fault, Rule
from mizan.kinds.base import Kind
from mizan.packs.model import INPUT_NAMES, PROMPTS, Template
from mizan.packs.placeholders import PLACEHOLDER, placeholder_names
from mizan.text import late_pattern

_WORD = late_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_SIDES = [("a", "b"), ("old", "new"), ("left", "right"), ("baseline", "candidate"), ("base", "cand")]
_OUTPUTS = {"answer", "response", "reply", "output", "assistant"}
_PAIR = "kind: pairwise\nbaselineFieldName: {0}\ncandidateFieldName: {1}\n"
SPLIT_PAIR = Rule(
    "split-pair",
    "warning",
    "A side of a pair is spread over several inputs.",
    "Flipping swaps only the baseline and the candidate. The judge then sees a mix of both sides, and a fair "
    "one ties.",
    bad=_PAIR.format("a2", "b2") + "inputs: [{name: a1}, {name: a2}, {name: b1}, {name: b2}]\n"
    'metricPromptTemplate: "Which is better? First: {{a1}} / {{a2}} Second: {{b1}} / {{b2}}"',
    good=_PAIR.format("a", "b") + "inputs: [{name: a}, {name: b}]\n"
    'metricPromptTemplate: "Which is better? First: {{a}} Second: {{b}}"',
    reads=(*PROMPTS, INPUT_NAMES),
)


def split_pair_faults(template: Template, kind: Kind) -> Iterator[Fault]:
    """For a pair that is flipped."""
    pair, shown = kind.pair(template), placeholder_names(template.prompt, template.system)
    if not pair or pair[0] == pair[1] or not set(pair) <= set(shown):
        return
    others = [name for name in shown if name not in pair]
    if left := _named_alike(pair, others) or _placed_alike(pair, template.prompt):
        message = (
            f"the flip swaps `{pair[0]}` and `{pair[1]}`, and leaves `{left[0]}` and `{left[1]}` in place, "
            "so the judge sees a mix of both sides; put all of a side, such as its whole conversation, in "
            "one input and name those two as the pair, or set `flipEnabled: false`"
        )
        yield SPLIT_PAIR.fault(("spec", "baselineFieldName"), message)


def _words(name: str) -> tuple[str, ...]:
    return tuple(each.lower() for each in _WORD.findall(name))


def _named_alike(pair: tuple[str, str], others: list[str]) -> tuple[str, str] | None:
    """Two inputs whose names differ as the pair's do, as `a1` and `b1` beside `a2` and `b2`."""
    baseline, candidate = map(_words, pair)
    marks = [each for each in zip(baseline, candidate, strict=False) if each[0] != each[1]]
    own_words = _OUTPUTS | {word for word in baseline if word in candidate and word.isalpha()}
    names = {_words(name): name for name in others}
    for words, name in names.items():
        # `question1` and `question2` may be for both sides, and so may `source_a` and `source_b`.
        sides = (
            [*marks, *_SIDES] if own_words.intersection(words) else [m for m in marks if not m[0].isdigit()]
        )
        for (at, word), (old, new) in product(enumerate(words), sides):
            if word == old and (twin := names.get((*words[:at], new, *words[at + 1 :]))):
                return name, twin
    return None


def _placed_alike(pair: tuple[str, str], prompt: str) -> tuple[str, str] | None:
    """Two inputs that each stand beside one of the pair, with the same words between."""
    pieces = PLACEHOLDER.split(prompt)
    names, gaps = pieces[1::2], ["".join(each.split()) for each in pieces[2::2]]
    if not set(pair) <= set(names):
        return None
    first, second = sorted(map(names.index, pair))
    for step, gap in ((-1, -1), (1, 0)):
        if second - first > 1 and first + step >= 0 and second + step < len(names):
            beside = names[first + step], names[second + step]
            if gaps[first + gap] == gaps[second + gap] and all(names.count(each) == 1 for each in beside):
                return beside
    return None
