"""The `vertex` judge: Vertex AI's evaluation service, and generateContent for what that can't do."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from mizan.config import Config
from mizan.errors import ConfigError
from mizan.judges.base import Judge, Observer, Route
from mizan.judges.faults import host_of
from mizan.judges.google.assessments import check_media, is_prebuilt
from mizan.judges.google.credentials import Login
from mizan.judges.google.endpoints import endpoint, is_plain
from mizan.judges.google.regions import GLOBAL, ModelName, locate, vertex_host
from mizan.judges.google.sdk import DEFAULT_MODEL, prepare_sdk
from mizan.judges.google.staging import FOLDER, BucketStore, Stager, bucket_for
from mizan.judges.google.storage import staging_bucket, storage_endpoint
from mizan.kinds.requests import Assessment, Question, Reply, Request
from mizan.messages import setting

if TYPE_CHECKING:
    from mizan.judges.google.evaluate import EvaluationClient
    from mizan.judges.google.generate import GenerationClient

SET_PROJECT = "set one with " + setting("project-id", "PROJECT")

_EVALUATE, _GENERATE = "EvaluateInstances", "generateContent"
_ENDPOINT_KEYS = {_EVALUATE: "api-endpoint", _GENERATE: "genai-endpoint"}
# A prebuilt metric takes no model, and the service doesn't say which it uses.
_SERVICE_MODEL = "service-default"


class VertexJudge(Judge):
    name = "vertex"
    assesses = True
    serves_gemini = True
    default_model = DEFAULT_MODEL
    concurrency = 8

    def __init__(self, config: Config, observer: Observer) -> None:
        self._config, self._observer = config, observer
        self._lock = threading.Lock()
        self._login: Login | None = None
        self._evaluators: dict[str, EvaluationClient] = {}
        self._generators: dict[str, GenerationClient] = {}
        self._stagers: dict[str, Stager] = {}

    def route(self, request: Request, model: str) -> Route:
        project, service = self._project, _GENERATE
        if isinstance(request, Assessment):
            check_media(request)
            service = _EVALUATE
        if isinstance(request, Assessment) and is_prebuilt(request):
            model, location, note = _SERVICE_MODEL, self._config.get("location") or GLOBAL, ""
        else:
            name = ModelName.parse(model)
            location, note = locate(self._config, name, usually_global=service == _GENERATE)
            model = name.at(project, location) if name.project else name.short
        key = _ENDPOINT_KEYS[service]
        url = endpoint(self._config, key, vertex_host(location))
        through = f", through {host_of(url)}" if self._config.is_set(key) else ""
        place = f"project {project}, {location}{through}"
        route = Route(self.name, model, service, place, url, location, note)
        route = route._replace(billing="uncounted") if service == _EVALUATE else route
        return self._with_staging(route, request)

    def is_place(self, model: str) -> bool:
        return bool(ModelName.parse(model).project)

    def connect(self, route: Route) -> None:
        url, evaluates = route.endpoint, route.service == _EVALUATE
        with self._lock:
            if route.storage and route.storage not in self._stagers:
                self._stagers[route.storage] = self._open_stager(route.storage)
            if url in (self._evaluators if evaluates else self._generators):
                return
            prepare_sdk(self.name)
            timeout = self._config.number("timeout")
            # Before the clients load, so that missing credentials are reported at once.
            login = None if is_plain(url) else self._signed_in(timeout)
            if evaluates:
                from mizan.judges.google.evaluate import EvaluationClient

                self._evaluators[url] = EvaluationClient(url, self._project, login, timeout)
            else:
                from mizan.judges.google.generate import GenerationClient

                self._generators[url] = GenerationClient(url, timeout, project=self._project, login=login)

    def ask(self, request: Request, route: Route) -> Reply:
        model_name = ModelName.parse(route.model).at(self._project, route.location)
        if route.storage:
            request = self._stagers[route.storage].staged(request)
        if isinstance(request, Assessment):
            return self._evaluators[route.endpoint].ask(request, route, model_name)
        assert isinstance(request, Question)
        return self._generators[route.endpoint].ask(request, route, model_name)

    def close(self) -> None:
        for clients in (self._evaluators, self._generators, self._stagers):
            while clients:
                clients.popitem()[1].close()

    def _with_staging(self, route: Route, request: Request) -> Route:
        if not (bucket := bucket_for(request, self._config)):
            return route
        storage = storage_endpoint(self._config, route.location, on_this_machine=is_plain(route.endpoint))
        note = f"Each local file in the prompt is staged in {bucket.uri(FOLDER)}, unless it is there already."
        return route._replace(storage=storage, note=f"{route.note}\n{note}".lstrip())

    def _open_stager(self, url: str) -> Stager:
        bucket = staging_bucket(self._config)
        assert bucket
        prepare_sdk(self.name)
        login = None if is_plain(url) else self._signed_in(self._config.number("timeout"))
        from mizan.judges.google.storage_client import StorageClient

        return Stager(BucketStore(StorageClient(url, self._config, login), bucket, self._observer))

    @property
    def _project(self) -> str:
        if project := self._config.get("project-id"):
            return project
        raise ConfigError(
            "the vertex judge needs a Google Cloud project", SET_PROJECT, code="missing-setting"
        )

    def _signed_in(self, timeout: float) -> Login:
        self._login = self._login or Login(timeout)
        return self._login
