"""The Gemini API's store for large media, its Files API. Importing this loads google-genai."""

from __future__ import annotations

import threading
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import PurePath

from google.genai import types

from mizan.config import Config
from mizan.errors import VerdictError
from mizan.judges import faults
from mizan.judges.base import Observer, Route
from mizan.judges.deadline import within
from mizan.judges.google.generate import GenerationClient
from mizan.judges.google.staging import uploading
from mizan.judges.retry import with_retries
from mizan.kinds.requests import Media

FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 5.0
# Google deletes a file after 48 hours, and one that is used again has to outlast the run.
_LEAST_LIFE = timedelta(hours=6)


class FileStore:
    """Google names each file, so one that has failed or will soon expire blocks no new upload."""

    def __init__(self, client: GenerationClient, route: Route, config: Config, observer: Observer) -> None:
        self._client, self._observer = client, observer
        self._route = route._replace(service="the Files API")
        self._timeout, self._attempts = config.number("timeout"), int(config.number("max-attempts"))
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._listed: dict[str | None, types.File] | None = None

    def put(self, media: Media) -> str:
        title = f"mizan-{media.sha256}"
        file = self._uploaded_before().get(title) or self._upload(media, title)
        if _is_processing(file):
            name = PurePath(media.location).name
            with self._observer.progress(f"Waiting for Google to process {name}", None):
                wait = partial(self._processed, file.name or "", media)
                file = with_retries(wait, stop=self._closed, attempts=self._attempts)
        if file.state != types.FileState.ACTIVE or not file.uri:
            said = faults.quotable((file.error and file.error.message) or "no reason was given")
            cause = f"Google could not process {media.location}: {said}"
            raise VerdictError("bad-input", cause, "check that it plays, and run again")
        return file.uri

    def close(self) -> None:
        self._closed.set()

    def _uploaded_before(self) -> dict[str | None, types.File]:
        def listed() -> list[types.File]:
            return list(self._client.files.list(config={"page_size": 100}))

        with self._lock:
            if self._listed is None:
                with self._client.calling(self._route):
                    files = within(self._timeout, listed)
                self._listed = {each.display_name: each for each in files if _is_reusable(each)}
            return self._listed

    def _upload(self, media: Media, title: str) -> types.File:
        # With an address given, the SDK sends the content there, whatever host the reply names.
        options = types.HttpOptions(base_url=self._route.endpoint)
        config = types.UploadFileConfig(mime_type=media.mime_type, display_name=title, http_options=options)
        with uploading(media, self._observer) as content, self._client.calling(self._route):
            return self._client.files.upload(file=content, config=config)

    def _processed(self, name: str, media: Media) -> types.File:
        deadline, pause = time.monotonic() + self._timeout, FIRST_PAUSE
        while time.monotonic() < deadline and not self._closed.wait(pause):
            with self._client.calling(self._route):
                file = within(self._timeout, partial(self._client.files.get, name=name))
            if not _is_processing(file):
                return file
            pause = min(pause * 1.5, _LONGEST_PAUSE)
        remedy = "Run again later: the file is not sent a second time."
        raise VerdictError("timeout", f"Google is still processing {media.location}", remedy)


def _is_processing(file: types.File) -> bool:
    return file.state not in (types.FileState.ACTIVE, types.FileState.FAILED)


def _is_reusable(file: types.File) -> bool:
    ends = file.expiration_time
    return file.state != types.FileState.FAILED and not (ends and ends < datetime.now(UTC) + _LEAST_LIFE)
