"""Reading a judge's reply. Anything short of a whole, well-formed verdict is an error."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from mizan.errors import VerdictError
from mizan.kinds.requests import Reply
from mizan.kinds.strict_json import is_number, parse_json
from mizan.packs.model import Scale
from mizan.text import late_pattern, listed, shortened

_FENCED = re.compile(r"```(?:json)?\s(.*)```", re.DOTALL | re.IGNORECASE)
_QUOTED = late_pattern(r"true|false|-?(0|[1-9][0-9]{0,15})(\.[0-9]+)?")
_LARGEST_SCORE = 1e15
Vote = TypeVar("Vote", bool, str)


def read_json(reply: Reply) -> Any:
    """The whole reply must be the JSON: one found inside prose may be a quote from the judged text."""
    text = reply.text.strip()
    if not text:
        raise VerdictError("empty", "the judge's reply is empty")
    fenced = _FENCED.fullmatch(text)
    try:
        return parse_json(fenced[1] if fenced else text, unique_keys=True)
    except ValueError as error:
        message = f"the judge's reply is not the JSON that was asked for ({error}): {shortened(text)}"
        raise VerdictError("unreadable", message) from None


def read_object(reply: Reply) -> Mapping[str, Any]:
    answer = read_json(reply)
    if not isinstance(answer, dict):
        raise VerdictError("unreadable", f"the judge's reply is not a JSON object: {shortened(reply.text)}")
    return answer


def read_explanation(answer: Mapping[str, Any]) -> str | None:
    explanation = answer.get("explanation")
    if explanation is not None and not isinstance(explanation, str):
        raise VerdictError("unreadable", "the judge's `explanation` is not text")
    return explanation


def read_score(score: Any, scale: Scale | None) -> float:
    _require(score, "score")
    score = _unquoted(score)
    if not is_number(score) or abs(score) > _LARGEST_SCORE:
        raise VerdictError("unreadable", f"the judge's score is not a number: {shortened(repr(score))}")
    if scale and not scale.min <= score <= scale.max:
        raise VerdictError("off-scale", f"the judge gave {score:.15g} on a scale of {scale}")
    return float(score)


def read_passed(passed: Any) -> bool:
    _require(passed, "passed")
    passed = _unquoted(passed)
    if not isinstance(passed, bool):
        raise VerdictError(
            "unreadable", f"the judge's `passed` is not true or false: {shortened(repr(passed))}"
        )
    return passed


def read_choice(choice: Any, choices: Sequence[str]) -> str:
    _require(choice, "choice")
    if match := match_choice(str(choice), choices):
        return match
    raise VerdictError(
        "off-scale", f"the judge chose `{shortened(str(choice))}`, not one of {listed(choices)}"
    )


def match_choice(text: str, choices: Sequence[str]) -> str | None:
    """Letter case and surrounding space don't matter, unless two choices differ only in them."""
    if text in choices:
        return text
    alike = [each for each in choices if each.strip().casefold() == text.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def commonest(answers: Sequence[Vote]) -> Vote | None:
    """None where the first place is shared."""
    (first, votes), *others = Counter(answers).most_common(2)
    return None if others and others[0][1] == votes else first


def majority(answers: Sequence[Vote]) -> Vote:
    winner = commonest(answers)
    if winner is None:
        votes = ", ".join(f"{count} for `{answer}`" for answer, count in Counter(answers).most_common())
        remedy = "use an odd sampling count, or a clearer prompt"
        raise VerdictError("split", f"the samples have no majority ({votes})", remedy)
    return winner


def spread(answers: Sequence[float | bool | str]) -> tuple[float | bool | str, ...] | None:
    return tuple(answers) if len(answers) > 1 else None


def _unquoted(value: Any) -> Any:
    """A model that no schema holds may write a number, or true or false, as text."""
    if isinstance(value, str) and _QUOTED.fullmatch(plain := value.strip().lower()):
        return parse_json(plain)
    return value


def _require(value: Any, name: str) -> None:
    if value is None:
        raise VerdictError("empty", f"the judge's reply has no `{name}`")
