"""A question as a chat-completions request."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from mizan.errors import InputError
from mizan.judges.media import local_files, reading
from mizan.kinds.requests import Media, Part, Question, Request, any_media

_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_IMAGES = ("image/png", "image/jpeg", "image/webp")
_CONVERSIONS = {"audio": "convert it to WAV or MP3", "image": "convert it to PNG, JPEG or WebP"}
# OpenAI refuses a strict schema that has any other keyword.
_STRICT_KEYWORDS = frozenset(
    {"type", "title", "description", "enum", "properties", "required", "additionalProperties"}
    | {"items", "minItems", "maxItems", "minimum", "maximum"}
)
_BASIC_KEYWORDS = frozenset(
    {"type", "title", "description", "enum", "properties", "required", "additionalProperties"}
    | {"items", "anyOf", "$ref", "$defs", "definitions"}
)
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}

Steps = frozenset[str]
"""How a request is stepped down, by the codes that a result lists as its `adaptations`."""


def check_formats(request: Request) -> None:
    for each in local_files(request):
        if each.mime_type not in (*_IMAGES, *_AUDIO_FORMATS):
            cause = f"the openai judge can't take {each.location}, which is {each.mime_type}"
            raise InputError(cause, _CONVERSIONS.get(each.modality), code="unsupported")


def effective(steps: Steps, question: Question, params: Mapping[str, Any]) -> Steps:
    """Those that change this request. What the user's own parameters decide is never stepped down."""
    has_format = "response_format" not in params
    if "json-object" in steps and question.schema.get("type") != "object":
        steps = steps - {"json-object"} | {"no-format"}
    applies = {
        "basic-schema": has_format and _basic(question.schema) != question.schema,
        "no-system-role": question.system,
        "no-temperature": question.sample is None and "temperature" not in params,
        "renamed-token-limit": any(params.get(name) for name in _OTHER_LIMIT),
    }
    return frozenset(step for step in steps if applies.get(step, has_format))


def spells_out_schema(params: Mapping[str, Any], steps: Steps) -> bool:
    """Whether the schema goes in the prompt, as the format may not hold all of it."""
    return bool(steps & {"basic-schema", "json-object", "no-format"}) or "response_format" in params


def chat_request(question: Question, model: str, params: Mapping[str, Any], steps: Steps) -> dict[str, Any]:
    """No token limit is set: servers disagree on its name, and reasoning counts against it."""
    parts, system = question.parts, question.system
    if spells_out_schema(params, steps):
        schema = json.dumps(question.schema, ensure_ascii=False)
        if schema not in question.text:
            parts = (*parts, f"\n\nThe reply is JSON alone, and fits this JSON Schema:\n{schema}")
    if system and "no-system-role" in steps:
        parts, system = (f"{system}\n\n", *parts), ""
    if "renamed-token-limit" in steps:
        params = {_OTHER_LIMIT.get(name, name): value for name, value in params.items()}
    first = [{"role": "system", "content": system}] if system else []
    request = {
        "model": model,
        "messages": [*first, {"role": "user", "content": _content(parts)}],
        "response_format": _format(question.schema, steps),
        "temperature": 0 if question.sample is None and "no-temperature" not in steps else None,
        **params,
    }
    return {name: value for name, value in request.items() if value is not None}


def _format(schema: Mapping[str, Any], steps: Steps) -> dict[str, Any] | None:
    if "no-format" in steps:
        return None
    if "json-object" in steps:
        return {"type": "json_object"}
    schema = _basic(schema) if "basic-schema" in steps else dict(schema)
    strict = {} if "no-strict" in steps else {"strict": schema.get("type") == "object" and _is_strict(schema)}
    return {"type": "json_schema", "json_schema": {"name": "verdict", "schema": schema, **strict}}


def _basic(schema: Any) -> Any:
    """Its shape alone, with none of its limits."""
    if isinstance(schema, list):
        return [*map(_basic, schema)]
    if not isinstance(schema, Mapping):
        return schema
    kept = {name: value for name, value in schema.items() if name in _BASIC_KEYWORDS}
    for name in kept.keys() & {"properties", "$defs", "definitions"}:
        kept[name] = {key: _basic(each) for key, each in kept[name].items()}
    for name in kept.keys() & {"items", "anyOf", "additionalProperties"}:
        kept[name] = _basic(kept[name])
    if "patternProperties" in schema:
        # Without the patterns, this would forbid what they allow.
        kept.pop("additionalProperties", None)
    return kept


def _content(parts: tuple[Part, ...]) -> str | list[dict[str, Any]]:
    # A server for text alone may take only a string.
    if not any_media(parts):
        return "".join(map(str, parts))
    return [_medium(part) if isinstance(part, Media) else {"type": "text", "text": part} for part in parts]


def _medium(media: Media) -> dict[str, Any]:
    with reading(media):
        data = b64encode(media.read()).decode()
    if audio_format := _AUDIO_FORMATS.get(media.mime_type):
        return {"type": "input_audio", "input_audio": {"data": data, "format": audio_format}}
    return {"type": "image_url", "image_url": {"url": f"data:{media.mime_type};base64,{data}"}}


def _is_strict(schema: Any) -> bool:
    if not isinstance(schema, Mapping) or not schema.keys() <= _STRICT_KEYWORDS:
        return False
    if schema.get("type") == "array":
        return _is_strict(schema.get("items"))
    if schema.get("type") != "object":
        return isinstance(schema.get("type"), str)
    properties = schema.get("properties", {})
    closed = schema.get("additionalProperties") is False and set(schema.get("required", ())) == {*properties}
    return closed and bool(properties) and all(map(_is_strict, properties.values()))
