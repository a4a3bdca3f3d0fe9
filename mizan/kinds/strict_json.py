"""JSON as the standard has it, which is less than Python's parser takes."""

from __future__ import annotations

import json
import math
from collections import Counter
from functools import cache
from typing import Any, NoReturn


def parse_json(text: str, *, unique_keys: bool = False) -> Any:
    """Raises ValueError with a short reason."""
    try:
        return _decoder(unique_keys).decode(text)
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise ValueError(f"{reason} at line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def is_number(value: object) -> bool:
    """A finite number; `true` is not one, and `1e999` parses to infinity."""
    return type(value) is int or (type(value) is float and math.isfinite(value))


@cache
def _decoder(unique_keys: bool) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_constant=_refuse_constant, object_pairs_hook=_unique if unique_keys else None
    )


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"it gives `{key}` twice")
    return found
