"""What a case expects of a template, and whether a verdict meets it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mizan.kinds import kind_of
from mizan.kinds.base import Verdict
from mizan.kinds.replies import match_choice
from mizan.kinds.strict_json import is_number
from mizan.packs.model import Scale, Template
from mizan.text import late_pattern, nearest, shortened, suggest

Expected = bool | float | str | Mapping[str, Any] | None
_TRUTH = dict.fromkeys(("true", "pass", "yes", "1"), True) | dict.fromkeys(
    ("false", "fail", "no", "0"), False
)
_DECIMAL = late_pattern(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)")


def read_expected(template: Template, written: Any) -> Expected:
    """As the verdict would have it. Raises ValueError where the template can't give that."""
    kind = kind_of(template)
    verdict_type, text = kind.verdict_type(template), _as_text(written)
    if verdict_type in ("score", "passed"):
        # Only a native metric with a threshold has both a score of its own and a pass.
        if verdict_type == "passed" and not template.native and text and text.lower() not in _TRUTH:
            raise ValueError(f"`{shortened(text, 40)}` is not a yes or a no; use true or false")
        return read_score_or_truth(written, kind.scale(template), truth=verdict_type == "passed")
    if isinstance(written, dict):
        if "scoreRange" in written:
            raise ValueError(f"{template.id} gives no score; remove `scoreRange`")
        return written
    return _read_choice(text, kind.choices(template)) if text and verdict_type == "choice" else text or None


def read_score_or_truth(written: Any, scale: Scale | None, *, truth: bool) -> Expected:
    """A mapping with no `scoreRange` is only a note."""
    if isinstance(written, dict):
        ranged = {"scoreRange": _read_range(written["scoreRange"], scale)} if "scoreRange" in written else {}
        return {**written, **ranged}
    text = _as_text(written)
    if truth and text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    return read_number(written, scale) if text else None


def read_truth(text: str) -> bool | None:
    return _TRUTH.get(text.lower())


def is_comparable(expected: Expected) -> bool:
    return "scoreRange" in expected if isinstance(expected, Mapping) else expected is not None


def meets(expected: Expected, verdict: Verdict, scale: Scale | None) -> bool | None:
    """None where there is nothing to compare."""
    if isinstance(expected, bool):
        return None if verdict.passed is None else verdict.passed == expected
    if isinstance(expected, str):
        return None if verdict.choice is None else verdict.choice == expected
    if expected is None or verdict.score is None:
        return None
    if isinstance(expected, Mapping):
        low, high = expected.get("scoreRange", (None, None))
        return None if low is None else bool(low <= verdict.score <= high)
    # A mean of samples meets the whole number that it rounds to.
    whole = expected == int(expected) and scale is not None and scale.max - scale.min > 1
    return abs(verdict.score - expected) < (0.5 if whole else 0.005)


def read_number(written: Any, scale: Scale | None) -> float:
    text = str(written).strip()
    if not is_number(written) and not _DECIMAL.fullmatch(text):
        raise ValueError(
            f"`{shortened(text, 40)}` is not a score; use a number, or `scoreRange: [low, high]`"
        )
    number = float(text.replace(",", "."))
    if not is_number(number) or (scale and not scale.min <= number <= scale.max):
        raise ValueError(f"{shortened(text, 40)} is off the scale of {scale}; use a score on it")
    return number


class UnknownChoiceError(ValueError):
    def __init__(self, text: str, choices: tuple[str, ...]) -> None:
        super().__init__(f"`{shortened(text, 40)}` is not one of the choices; {suggest(text, choices)}")
        self.meant = nearest(text, choices)


def _read_choice(text: str, choices: tuple[str, ...]) -> str:
    if choice := match_choice(text, choices):
        return choice
    raise UnknownChoiceError(text, choices)


def _read_range(written: Any, scale: Scale | None) -> list[float]:
    if not isinstance(written, list) or len(written) != 2:
        raise ValueError("`scoreRange` is not two numbers; write it as `[low, high]`")
    low, high = (read_number(each, None) for each in written)
    if low > high:
        raise ValueError(f"`scoreRange` is backwards; write it as `[{high:g}, {low:g}]`")
    if scale and (high < scale.min or low > scale.max):
        raise ValueError(f"`scoreRange` lies outside the scale of {scale}; use a range on it")
    return [low, high]


def _as_text(written: Any) -> str:
    if written is None or isinstance(written, dict):
        return ""
    return f"{written:g}" if isinstance(written, float) else str(written).strip()
