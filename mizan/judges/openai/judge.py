"""The `openai` judge: any server that speaks chat completions."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from mizan.config import Config, read_params
from mizan.confinement import spend_calls
from mizan.errors import ConfigError, VerdictError
from mizan.judges.base import UNNAMED_MODEL, Judge, Observer, Route
from mizan.judges.faults import ANOTHER_JUDGE, ANOTHER_MODEL, host_of
from mizan.judges.media import check_inline_media, local_files
from mizan.judges.openai.adapting import Adapter, RefusalError
from mizan.judges.openai.dropped_media import OllamaCheck, check_audio
from mizan.judges.openai.overflow import OverflowCheck
from mizan.judges.openai.replies import read_reply, used_tokens
from mizan.judges.openai.requests import Steps, chat_request, check_formats, spells_out_schema
from mizan.judges.openai.server import GIVE_KEY, Server
from mizan.judges.retry import with_retries
from mizan.kinds.requests import Question, Reply, Request
from mizan.messages import advised, either, setting

if TYPE_CHECKING:
    from mizan.judges.openai.client import ChatClient

OPENAI_MODEL = "gpt-5.6-luna"
_SERVICE = "chat/completions"
_EXPOSED = "The key or password goes to the server as plain text; an https:// address would protect it."

Params = Mapping[str, Any]


class OpenAIJudge(Judge):
    name = "openai"
    assesses = False
    counts_calls = True
    serves_gemini = False
    # A server with one model may answer to any name, and a result must not credit a model that never ran.
    default_model = UNNAMED_MODEL
    concurrency = 8

    def __init__(self, config: Config, observer: Observer) -> None:
        self._config, self._observer = config, observer
        self._lock = threading.Lock()
        self._client: ChatClient | None = None
        self._closed = threading.Event()
        self._models: dict[str, tuple[Adapter, OverflowCheck]] = {}

    def route(self, request: Request, model: str) -> Route:
        check_inline_media(self.name, request)
        check_formats(request)
        server = self._server
        check_audio(request, server)
        if model == self.default_model and server.is_openai:
            model = OPENAI_MODEL
        note = _EXPOSED if server.exposes_login else ""
        return Route(
            self.name, model, _SERVICE, host_of(server.url), server.url, note=note, params=self._params
        )

    def connect(self, route: Route) -> None:
        if self._server.is_openai and not self._server.headers:
            remedy = either(
                "name a server with " + setting("openai-base-url", "http://localhost:11434/v1"),
                "give a key for OpenAI's with " + GIVE_KEY,
            )
            raise ConfigError("the openai judge has no server or key", remedy, code="missing-setting")
        from mizan.judges.openai.client import ChatClient

        with self._lock:
            self._client = self._client or ChatClient(self._server, self._config.number("timeout"))

    def ask(self, request: Request, route: Route) -> Reply:
        assert isinstance(request, Question)
        params = read_params(route.params)
        with self._lock:
            if route.model not in self._models:
                self._models[route.model] = Adapter(route.model, params, self._observer), OverflowCheck()
        adapter, overflow = self._models[route.model]
        try:
            body, steps = adapter.ask(
                request, partial(self._send, route, params), partial(self._send_patiently, route, params)
            )
        except RefusalError as refusal:
            raise _with_media_advice(refusal, request, route) from None
        try:
            self._ollama.check(request, body, route)
            # OpenAI's own service refuses a prompt that is too long.
            if not (self._server.is_openai or self._server.is_azure):
                overflow.check(request, body, partial(self._measure, route, params, steps))
            reply = read_reply(body, request, self._server, schema_in_prompt=spells_out_schema(params, steps))
            return reply._replace(adaptations=tuple(sorted(steps)))
        except VerdictError as fault:
            fault.tokens = used_tokens(body)
            raise

    def close(self) -> None:
        self._closed.set()
        if self._client:
            self._client.close()

    @cached_property
    def _server(self) -> Server:
        return Server.configured(self._config)

    @cached_property
    def _ollama(self) -> OllamaCheck:
        return OllamaCheck(self._server, self._config.number("timeout"))

    @cached_property
    def _params(self) -> str:
        params = read_params(self._config.get("openai-params") or "")
        return json.dumps(params, sort_keys=True) if params else ""

    def _send(self, route: Route, params: Params, question: Question, steps: Steps) -> Any:
        assert self._client
        spend_calls(1)
        return self._client.call(route, _SERVICE, chat_request(question, route.model, params, steps))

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
