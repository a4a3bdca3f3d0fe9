"""The `gemini` judge: the Gemini Developer API, which needs only a key."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from mizan.config import Config
from mizan.errors import ConfigError, InputError
from mizan.judges.base import Judge, Observer, Route
from mizan.judges.faults import host_of
from mizan.judges.google.endpoints import endpoint, is_plain
from mizan.judges.google.faults import GET_KEY
from mizan.judges.google.regions import ModelName
from mizan.judges.google.sdk import DEFAULT_MODEL, prepare_sdk
from mizan.judges.google.staging import Stager
from mizan.judges.media import USE_VERTEX, check_local_media, over_inline_cap
from mizan.kinds.requests import Question, Reply, Request
from mizan.messages import either

if TYPE_CHECKING:
    from mizan.judges.google.generate import GenerationClient

_UPLOAD_NOTE = "Large media is uploaded to the Gemini API's file store, where Google keeps it for 48 hours."


class GeminiJudge(Judge):
    name = "gemini"
    assesses = False
    serves_gemini = True
    default_model = DEFAULT_MODEL
    concurrency = 4

    def __init__(self, config: Config, observer: Observer) -> None:
        self._config, self._observer = config, observer
        self._lock = threading.Lock()
        self._client: GenerationClient | None = None
        self._stager: Stager | None = None

    def route(self, request: Request, model: str) -> Route:
        name = ModelName.parse(model)
        if name.project or name.short != name.id:
            remedy = either("give a Gemini model's id", USE_VERTEX)
            raise InputError(f"`{model}` is served only by Vertex AI", remedy, code="unsupported")
        check_local_media(self.name, request)
        url = endpoint(self._config, "genai-endpoint", "generativelanguage.googleapis.com")
        route = Route(self.name, name.id, "generateContent", host_of(url), url)
        return route._replace(storage=url, note=_UPLOAD_NOTE) if over_inline_cap(request) else route

    def connect(self, route: Route) -> None:
        with self._lock:
            if self._client:
                return
            prepare_sdk(self.name)
            key = "" if is_plain(route.endpoint) else self._key()
            from mizan.judges.google.files import FileStore
            from mizan.judges.google.generate import GenerationClient

            self._client = GenerationClient(route.endpoint, self._config.number("timeout"), key=key)
            self._stager = Stager(FileStore(self._client, route, self._config, self._observer))

    def ask(self, request: Request, route: Route) -> Reply:
        assert self._client and self._stager
        request = self._stager.staged(request) if route.storage else request
        assert isinstance(request, Question)
        return self._client.ask(request, route, route.model)

    def close(self) -> None:
        if self._client and self._stager:
            self._stager.close()
            self._client.close()
            self._client = self._stager = None

    def _key(self) -> str:
        if key := self._config.get("gemini-api-key"):
            return key
        raise ConfigError("the gemini judge needs a key", GET_KEY, code="no-credentials")
