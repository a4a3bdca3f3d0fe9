"""What a chat-completions server answered: a whole answer without its reasoning, or why there is none."""

from __future__ import annotations

import re
from typing import Any

from mizan.errors import VerdictError
from mizan.judges.faults import ANOTHER_JUDGE, ANOTHER_MODEL, RUN_AGAIN, quotable
from mizan.judges.openai.server import Server
from mizan.kinds.replies import read_json
from mizan.kinds.requests import Question, Reply, any_media
from mizan.messages import either, setting

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THOUGHTS = re.compile(rf"\A\s*[<\[]({_TAG})[>\]].*?([<\[]/\1[>\]]|\Z)", re.DOTALL | re.IGNORECASE)
_END_OF_THOUGHTS = re.compile(rf"[<\[]/{_TAG}[>\]]", re.IGNORECASE)
# Looser, since a model that quotes a tag may undo its escapes.
_PLANTED_END = re.compile(rf"/\s*{_TAG}\s*[>\]&\\%]", re.IGNORECASE)
# Servers have many words for why an answer ended, so these match parts of them.
_FILTERED = re.compile(r"filter|safety|refusal|guardrail|prohibited|recitation|blocklist|sensitive")
_AT_THE_LIMIT = re.compile(r"length|max_\w*tokens|token_limit|context")
_BROKEN_OFF = re.compile(r"error|abort|cancel|time|insufficient|tool|function|incomplete|not_finished")
_REASONING_APART = either("set the server's reasoning parser to suit this model", ANOTHER_MODEL)
_SPELL_OUT_SCHEMA = "for a server that ignores the format, put the schema in the prompt with " + setting(
    "openai-params", '{"response_format": null}'
)
# Shorter keys are stand-ins such as `ollama`, and an answer may well hold the word.
_SHORTEST_REAL_SECRET = 12


def read_reply(body: Any, question: Question, server: Server, *, schema_in_prompt: bool) -> Reply:
    try:
        if not body.get("choices"):
            raise VerdictError("empty", "the server's reply has no choices", RUN_AGAIN)
        choice = body["choices"][0]
        message = choice.get("message") or {}
        if refusal := message.get("refusal"):
            cause = f"the judge refused to answer: {quotable(str(refusal), server.secrets)}"
            raise VerdictError("blocked", cause, either(ANOTHER_MODEL, ANOTHER_JUDGE))
        written, reasoning = (_without_secrets(each, server) for each in _texts(message))
        reason = quotable(str(choice.get("finish_reason") or "no reason given"), server.secrets)
    except (AttributeError, LookupError, TypeError):
        cause = f"the reply is not a chat completion: {quotable(str(body), server.secrets)[:200]}"
        raise VerdictError("unreadable", cause, server.address_advice) from None
    kept = written if written.strip() else reasoning
    _check_finish(reason, kept)
    text = _answer(written, question)
    if not text.strip() and kept.strip():
        cause = "the judge's answer is empty, as all that it wrote came as reasoning"
        raise VerdictError("empty", cause, _REASONING_APART, unfinished=kept)
    if not text.strip():
        raise VerdictError("empty", "the judge's answer is empty", RUN_AGAIN)
    not_json = _not_json(text)
    # Whole JSON shows that an answer ended, whatever the server calls that. A cut number is JSON too.
    if reason != "stop" and (text.strip()[-1].isdigit() or not_json):
        raise _broken_off(reason, kept)
    if not_json:
        advice = either(ANOTHER_MODEL) if schema_in_prompt else either(_SPELL_OUT_SCHEMA, ANOTHER_MODEL)
        raise VerdictError("unreadable", not_json, advice, unfinished=text)
    served = quotable(model, server.secrets) if isinstance(model := body.get("model"), str) else ""
    return Reply(text, tokens=used_tokens(body), served_model=served or None)


def prompt_tokens(body: Any) -> int:
    """How many the server says that it read; 0 where it doesn't say."""
    usage = body.get("usage") if isinstance(body, dict) else None
    if not isinstance(usage, dict):
        return 0
    counts = _counts(usage) | _counts(usage.get("prompt_tokens_details"))
    count = counts.get("prompt_tokens", 0)
    cached = counts.get("cached_tokens") or counts.get("cache_read_input_tokens", 0)
    return count + cached if cached > count else count


def _texts(message: Any) -> tuple[str, str]:
    """What the judge wrote, and the reasoning that came in a field or a part of its own."""
    content = message.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    apart = [message.get("reasoning_content"), message.get("reasoning"), *(p.get("thinking") for p in parts)]
    reasoning = next((each for each in apart if each and isinstance(each, str)), "")
    return "".join(part["text"] for part in parts if part["type"] == "text"), reasoning


def _without_secrets(text: str, server: Server) -> str:
    for secret in server.secrets:
        if len(secret) >= _SHORTEST_REAL_SECRET:
            text = text.replace(secret, "********")
    return text


def _check_finish(reason: str, text: str) -> None:
    if _FILTERED.search(reason.lower()):
        raise VerdictError("blocked", "the server's filter blocked the answer", ANOTHER_JUDGE)
    if _AT_THE_LIMIT.search(reason.lower()):
        advice = either("give the server a longer context, ask for less", ANOTHER_MODEL)
        raise VerdictError(
            "truncated", "the judge's answer stopped at the token limit", advice, unfinished=text
        )
    if _BROKEN_OFF.search(reason.lower()):
        raise _broken_off(reason, text)


def _broken_off(reason: str, text: str) -> VerdictError:
    cause = f"the judge stopped before the end of its answer ({reason})"
    return VerdictError("truncated", cause, RUN_AGAIN, unfinished=text)


def _answer(written: str, question: Question) -> str:
    """Without the reasoning that comes first, in tags. A chat template may have written the opening one."""
    if thoughts := _THOUGHTS.match(written):
        return written[thoughts.end() :]
    end = _END_OF_THOUGHTS.search(written)
    if not end or not _not_json(written):
        return written
    if any_media(question.parts) or _PLANTED_END.search(question.system + question.text):
        cause = f"the judge's answer follows a lone `{end[0]}`, and both may be a quote from what it judged"
        raise VerdictError("unreadable", cause, _REASONING_APART, unfinished=written)
    return written[end.end() :]


def _not_json(text: str) -> str | None:
    """Why it isn't, if it isn't."""
    try:
        read_json(Reply(text))
    except VerdictError as fault:
        return fault.cause
    return None


def used_tokens(body: Any) -> dict[str, int]:
    usage: Any = body.get("usage") if isinstance(body, dict) else None
    counts = _counts(usage)
    names = {"input": "prompt_tokens", "output": "completion_tokens", "total": "total_tokens"}
    tokens = {name: counts[field] for name, field in names.items() if field in counts}
    details = _counts(usage.get("completion_tokens_details")) if counts else {}
    if thinking := details.get("reasoning_tokens"):
        tokens["thinking"] = thinking
        # OpenAI counts reasoning as output too, and Mizan counts each token once.
        if tokens.get("input", 0) + tokens.get("output", 0) == tokens.get("total") and "output" in tokens:
            tokens["output"] = max(0, tokens["output"] - thinking)
    return tokens


def _counts(fields: Any) -> dict[str, int]:
    items = fields.items() if isinstance(fields, dict) else ()
    return {name: count for name, count in items if type(count) is int and count >= 0}
