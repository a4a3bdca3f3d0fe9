"""An `Assessment` in the form that Vertex AI's evaluation service takes."""

from __future__ import annotations

import json
import re
from itertools import count
from typing import Any

from mizan.errors import InputError
from mizan.kinds.requests import Assessment, Media, Part, Slot, any_media

KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def is_prebuilt(request: Assessment) -> bool:
    return request.metric not in ("pointwise", "pairwise")


def field_of(request: Assessment) -> str:
    """The stem of the metric's `_input` and `_result` fields."""
    return request.metric if is_prebuilt(request) else f"{request.metric}_metric"


def check_media(request: Assessment) -> None:
    for name, value in request.values.items():
        if isinstance(value, Media) and is_prebuilt(request):
            cause = f"the prebuilt metric `{request.metric}` reads only text"
            raise InputError(cause, f"give `{name}` as text", code="unsupported")


def request_fields(request: Assessment, model_name: str) -> dict[str, Any]:
    """The fields of an `EvaluateInstancesRequest`, but for its location."""
    field = f"{field_of(request)}_input"
    if is_prebuilt(request):
        # The service refuses an autorater here.
        use_reference = {"use_reference": True} if "reference" in request.values else {}
        return {field: {"metric_spec": use_reference, "instance": dict(request.values)}}
    spec, values = metric_spec(request)
    given = {"metric_spec": spec, "instance": _instance(values)}
    return {field: given, "autorater_config": autorater_config(request, model_name)}


def autorater_config(request: Assessment, model_name: str) -> dict[str, Any]:
    autorater: dict[str, Any] = {"autorater_model": model_name, "sampling_count": request.samples or None}
    if request.metric == "pairwise":
        autorater["flip_enabled"] = request.flip is not False
    return autorater


class _Template:
    """A prompt in which every brace is a placeholder's, with exactly the values that it names.

    The service has no escape for a brace, so text that holds one travels as a value.
    """

    def __init__(self, request: Assessment) -> None:
        self.values: dict[str, Part] = {}
        self._request = request
        self._spare_keys = (key for n in count(1) if (key := f"text_{n}") not in request.values)
        self.keys = {name: name if KEY.fullmatch(name) else next(self._spare_keys) for name in request.values}
        self._has_media = any_media(request.values.values())

    def written(self, piece: str | Slot) -> str:
        if isinstance(piece, str):
            return self._placeholder(next(self._spare_keys), piece) if has_brace(piece) else piece
        value = self._request.values[piece.name]
        # Beside media each value becomes a part, and Gemini refuses an empty one.
        if (
            value == ""
            and self._has_media
            and piece.name not in (self._request.baseline, self._request.candidate)
        ):
            return ""
        return self._placeholder(self.keys[piece.name], value)

    def _placeholder(self, key: str, value: Part) -> str:
        self.values[key] = value
        return f"{{{key}}}"


def metric_spec(request: Assessment) -> tuple[dict[str, Any], dict[str, Part]]:
    """The spec, and the value of each placeholder in its template."""
    template, prompt = _Template(request), request.prompt
    spec: dict[str, Any] = {}
    if has_brace(request.system):
        # Whether the service fills placeholders in a system instruction is unknown, so this opens the prompt.
        prompt = (request.system, "\n\n", *prompt)
    elif request.system:
        spec["system_instruction"] = request.system
    spec["metric_prompt_template"] = "".join(map(template.written, prompt))
    if request.metric == "pairwise":
        spec["baseline_response_field_name"] = template.keys[request.baseline]
        spec["candidate_response_field_name"] = template.keys[request.candidate]
    if request.raw:
        spec["custom_output_format_config"] = {"return_raw_output": True}
    return spec, template.values


def _instance(values: dict[str, Part]) -> dict[str, Any]:
    if all(isinstance(value, str) for value in values.values()):
        return {"json_instance": json.dumps(values, ensure_ascii=False)}
    contents = {
        key: {"contents": [{"role": "user", "parts": [_part(value)]}]} for key, value in values.items()
    }
    return {"content_map_instance": {"values": contents}}


def _part(value: Part) -> dict[str, Any]:
    if isinstance(value, str):
        return {"text": value}
    return {"file_data": {"file_uri": value.uri, "mime_type": value.mime_type}}


def as_written(score: float) -> float:
    """Scores travel as float32, in which 4.3 is 4.300000190734863."""
    return float(f"{score:.7g}")


def has_brace(text: str) -> bool:
    return "{" in text or "}" in text
