"""A chat-completions server's error: its kind, what to do, and whether a plainer request might do."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from mizan.errors import ErrorKind, VerdictError
from mizan.judges.base import Route
from mizan.judges.faults import (
    ADVICE,
    ANOTHER_JUDGE,
    ANOTHER_MODEL,
    ErrorResponse,
)
from mizan.judges.openai.adapting import RefusalError, UnexplainedError, names_a_field
from mizan.judges.openai.server import BASE_URL, GIVE_KEY, Server
from mizan.messages import advised, command, either, setting

_TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)|budget_exceeded")
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|"
    r"(invalid|unknown|no such) model|model \S+ (is |was )?(not found|does not exist)",
    re.IGNORECASE,
)
# For an error that comes with a 200 and has no status of its own.
_CODES = {"rate_limit": 429, "api_key": 401, "authentication": 401, "invalid_request": 400}
_ADVICE: dict[ErrorKind, str] = {
    **ADVICE,
    "auth": "Give a key that may use this model with " + GIVE_KEY,
    "rate-limited": "Try again later, or raise the account's rate limit.",
}


def read_fault(code: int, body: Any, headers: Mapping[str, str]) -> ErrorResponse:
    """`body` is the reply's JSON, or else its text. Each server has its own place for the message."""
    error = (body.get("error") or body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {}
    message = str(fields.get("message") or fields.get("detail") or error or "")
    reason = f"{fields.get('code') or ''} {fields.get('type') or ''}"
    status = f"HTTP {code}"
    if 200 <= code < 300:
        stated = re.match(r"[45]\d\d\b", reason)
        status = "an error"
        code = int(stated[0]) if stated else next((_CODES[sign] for sign in _CODES if sign in reason), 500)
    return ErrorResponse.read(code, status, message, None, headers)._replace(reason=reason)


def refused(fault: ErrorResponse, route: Route, server: Server) -> VerdictError:
    if diagnosis := _diagnosis(fault, route, server):
        error = fault.error(route, *diagnosis, server.secrets)
        if fault.code == 500 and error.kind == "unavailable":
            return UnexplainedError(error.kind, error.cause, error.remedy, retry_after=error.retry_after)
        return error
    advice = _ADVICE["bad-request"]
    if route.params:
        advice = advised("Check that the server takes " + setting("openai-params"), advice)
    refusal = RefusalError("bad-request", fault.error(route, "bad-request", "", server.secrets).cause, advice)
    refusal.said = fault.message
    return refusal


def _diagnosis(fault: ErrorResponse, route: Route, server: Server) -> tuple[ErrorKind, str] | None:
    """None where some part of the request may be what is refused."""
    if fault.code == 402 or _NO_CREDIT.search(fault.reason):
        return "auth", "The account has no credit left, so waiting won't help; check its billing."
    if _FILTERED.search(fault.reason):
        return "blocked", advised("The server's filter stopped the prompt", ANOTHER_JUDGE)
    if 300 <= fault.code < 400:
        return "bad-request", "A redirect is never followed, as a key would go too; check " + BASE_URL
    said = f"{fault.reason} {fault.message}"
    if fault.kind in ("not-found", "bad-request") and _NO_MODEL.search(said):
        choose = advised(ANOTHER_MODEL, command("doctor") + " lists those that it has")
        return "not-found", advised(f"The server has no model `{route.model}`", choose)
    if fault.code == 413 or (fault.kind == "bad-request" and _TOO_LONG.search(said)):
        return "bad-request", either("give the server a longer context, shorten the case", ANOTHER_MODEL)
    # A local server may fail on a schema that it can't compile, and a router finds no provider for it.
    if fault.code == 501 or (fault.code in (404, 500) and names_a_field(fault.message)):
        return None
    if fault.code == 404 and "parameter" in fault.message:
        return None
    if fault.code in (404, 405):
        return "not-found", "Either the address or the model's name is wrong. " + server.address_advice
    if fault.code == 500 and "input is not supported" in fault.message:
        # llama.cpp's answer to a medium that its model can't take.
        return "bad-request", advised(
            "Use a model that takes this input", either(ANOTHER_MODEL, ANOTHER_JUDGE)
        )
    return None if fault.kind == "bad-request" else (fault.kind, _ADVICE[fault.kind])
