"""Verdicts as a page words them. Its readers know Yes and No, and not a data file's `true` and `false`."""

from __future__ import annotations

from typing import Any

from mizan.results import wording
from mizan.results.result import Result, SetResult, is_yes_or_no

YES_OR_NO = {"true": "Yes", "false": "No"}
_PASS_OR_FAIL = {"true": "Pass", "false": "Fail"}


def truth_words(result: Result | SetResult) -> dict[str, str]:
    """A score that is held to a threshold is no yes or no, and a choice keeps its own name."""
    if isinstance(result, SetResult):
        return _PASS_OR_FAIL
    made = result.provenance
    if made is None or is_yes_or_no(made):
        return YES_OR_NO
    return {} if made.verdict_type == "choice" and made.kind != "set" else _PASS_OR_FAIL


def value(answer: Any, of: Result | SetResult) -> str:
    text = wording.value(answer)
    return truth_words(of).get(text, text) if isinstance(answer, bool) else text


def verdict(result: Result) -> str:
    text = wording.verdict_text(result)
    return truth_words(result).get(text, text)
