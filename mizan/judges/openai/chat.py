"""Putting a question to a connected server: adapting it, sending it, and checking the answer."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from functools import partial
from typing import Any

from mizan.config import Config, read_params
from mizan.confinement import spend_calls
from mizan.errors import VerdictError
from mizan.judges.base import Observer, Route
from mizan.judges.faults import ANOTHER_JUDGE, ANOTHER_MODEL
from mizan.judges.media import local_files
from mizan.judges.openai.adapting import Adapter, RefusalError
from mizan.judges.openai.client import ChatClient
from mizan.judges.openai.dropped_media import OllamaCheck
from mizan.judges.openai.overflow import OverflowCheck
from mizan.judges.openai.replies import read_reply, used_tokens
from mizan.judges.openai.requests import Steps, chat_request, spells_out_schema
from mizan.judges.openai.server import Server
from mizan.judges.retry import with_retries
from mizan.kinds.requests import Question, Reply
from mizan.messages import advised, either

Params = Mapping[str, Any]


class Chat:
    def __init__(self, server: Server, config: Config, observer: Observer) -> None:
        self._server, self._config, self._observer = server, config, observer
        self._client = ChatClient(server, config.number("timeout"))
        self._ollama = OllamaCheck(server, config.number("timeout"))
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._models: dict[str, tuple[Adapter, OverflowCheck]] = {}

    def ask(self, question: Question, route: Route) -> Reply:
        params = read_params(route.params)
        with self._lock:
            if route.model not in self._models:
                self._models[route.model] = Adapter(route.model, params, self._observer), OverflowCheck()
        adapter, overflow = self._models[route.model]
        try:
            body, steps = adapter.ask(
                question, partial(self._send, route, params), partial(self._send_patiently, route, params)
            )
        except RefusalError as refusal:
            raise _with_media_advice(refusal, question, route) from None
        try:
            self._ollama.check(question, body, route)
            # OpenAI's own service refuses a prompt that is too long.
            if not (self._server.is_openai or self._server.is_azure):
                overflow.check(question, body, partial(self._measure, route, params, steps))
            reply = read_reply(
                body, question, self._server, schema_in_prompt=spells_out_schema(params, steps)
            )
            return reply._replace(adaptations=tuple(sorted(steps)))
        except VerdictError as fault:
            fault.tokens = used_tokens(body)
            raise

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _send(self, route: Route, params: Params, question: Question, steps: Steps) -> Any:
        spend_calls(1)
        return self._client.call(route, route.service, chat_request(question, route.model, params, steps))

    def _send_patiently(self, route: Route, params: Params, question: Question, steps: Steps) -> Any:
        send = partial(self._send, route, params, question, steps)
        return with_retries(send, stop=self._closed, attempts=int(self._config.number("max-attempts")))

    def _measure(self, route: Route, params: Params, steps: Steps, question: Question) -> Any:
        """A call that is made only for its count of the prompt's tokens."""
        for limit in ({"max_tokens": 1, "max_completion_tokens": None}, {}):
            try:
                return self._send_patiently(route, {**params, **limit}, question, steps)
            except VerdictError as fault:
                if fault.kind != "bad-request":
                    raise
        return None


def _with_media_advice(refusal: RefusalError, question: Question, route: Route) -> VerdictError:
    """Each server has its own words for a medium that its model can't take."""
    if not (media := " and ".join(sorted({each.modality for each in local_files(question)}))):
        return refusal
    check = either(f"Check that `{route.model}` takes {media} input", ANOTHER_MODEL, ANOTHER_JUDGE)
    return VerdictError(refusal.kind, refusal.cause, advised(check, refusal.remedy))
