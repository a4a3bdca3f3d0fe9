"""The `openai` judge: any server that speaks chat completions."""

from __future__ import annotations

import json
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from mizan.config import Config, read_params
from mizan.errors import ConfigError
from mizan.judges.base import UNNAMED_MODEL, Judge, Observer, Route
from mizan.judges.faults import host_of
from mizan.judges.media import check_inline_media
from mizan.judges.openai.dropped_media import check_audio
from mizan.judges.openai.requests import check_formats
from mizan.judges.openai.server import GIVE_KEY, Server
from mizan.kinds.requests import Question, Reply, Request
from mizan.messages import either, setting

if TYPE_CHECKING:
    from mizan.judges.openai.chat import Chat

OPENAI_MODEL = "gpt-5.6-luna"
_SERVICE = "chat/completions"
_EXPOSED = "The key or password goes to the server as plain text; an https:// address would protect it."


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
        self._chat: Chat | None = None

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
        from mizan.judges.openai.chat import Chat  # A run whose every reply is cached needs none of it.

        with self._lock:
            self._chat = self._chat or Chat(self._server, self._config, self._observer)

    def ask(self, request: Request, route: Route) -> Reply:
        assert self._chat
        assert isinstance(request, Question)
        return self._chat.ask(request, route)

    def close(self) -> None:
        if self._chat:
            self._chat.close()

    @cached_property
    def _server(self) -> Server:
        return Server.configured(self._config)

    @cached_property
    def _params(self) -> str:
        params = read_params(self._config.get("openai-params") or "")
        return json.dumps(params, sort_keys=True) if params else ""
