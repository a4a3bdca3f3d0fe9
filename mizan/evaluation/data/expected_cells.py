"""A cell of `expected`, as people write it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from mizan.evaluation.targets import Subject
from mizan.kinds import kind_of
from mizan.kinds.strict_json import parse_json
from mizan.packs.model import Template
from mizan.text import late_pattern

_NUMBER = r"\s*([-+]?\d+(?:[.,]\d+)?)\s*"
_RANGES = (late_pattern(rf"{_NUMBER}(?:\.\.|to|[-–]){_NUMBER}"), late_pattern(r"\[([^,]+),([^,]+)\]"))
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_EXPONENT = late_pattern(r"[-+]?\d+(\.\d+)?[eE][-+]?\d{1,2}")


def expects_numbers(subject: Subject) -> bool:
    return not isinstance(subject, Template) or kind_of(subject).verdict_type(subject) in ("score", "passed")


def read_cell(cell: str, numeric: bool) -> Any:
    """Raises ValueError where it could mean two things."""
    text = cell.strip()
    if text.startswith("{"):
        return _mapping(text)
    if not numeric:
        return text
    for pattern in _RANGES:
        if found := pattern.fullmatch(text):
            return {"scoreRange": [_number(each.strip()) for each in found.groups()]}
    return _number(text)


def _number(text: str) -> str | float:
    if _GROUPED.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"`{text}` could be {decimal} or {whole}; write the one that you mean")
    # One gap makes pandas write a column of 1 and 0 as floats.
    if text in ("1.0", "0.0"):
        return text[0]
    return float(text) if _EXPONENT.fullmatch(text) else text


def _mapping(text: str) -> Any:
    """Text that only starts like JSON stays text, as does what no run file could hold."""
    try:
        data = parse_json(text)
        json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return text
    return data


class LabelWords:
    """The user's own words for labels. Each is replaced once, so two labels can change places."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.is_unused = bool(labels)
        self._exact = labels
        self._alike = {_plain(word): label for word, label in labels.items()}

    def label(self, cell: str) -> str:
        if not self._exact:
            return cell
        found = self._exact.get(cell.strip(), self._alike.get(_plain(cell)))
        self.is_unused &= found is None
        return cell if found is None else found


def _plain(word: str) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", word.strip().casefold())
