"""What a kind asks of a judge, and what comes back. No provider is named here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple


@dataclass(frozen=True, slots=True)
class Media:
    """An image, a sound or a video: a file on this machine, bytes in memory, or a `gs://` URI."""

    modality: str
    mime_type: str
    path: Path | None = None
    uri: str | None = None
    size: int = 0
    sha256: str | None = None
    data: bytes | None = field(default=None, repr=False, compare=False)

    @property
    def location(self) -> str:
        return str(self.uri or self.path or f"{self.size:,} bytes in memory")

    def open(self) -> BinaryIO:
        """Its content, unless it is in Cloud Storage."""
        return self.path.open("rb") if self.path else BytesIO(self.data or b"")

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def __str__(self) -> str:
        return f"<{self.mime_type}: {self.location}>"


Part = str | Media


def any_media(parts: Iterable[Part]) -> bool:
    return any(map(isinstance, parts, repeat(Media)))


@dataclass(frozen=True, slots=True)
class Slot:
    """The place of a value in a prompt."""

    name: str


@dataclass(frozen=True, slots=True)
class Question:
    """For any judge: given these parts, answer with JSON that fits this schema."""

    parts: tuple[Part, ...]
    system: str
    schema: Mapping[str, Any]
    sample: int | None = None
    """Which of several samples this is. None asks for the judge's likeliest answer."""

    @property
    def text(self) -> str:
        """The whole prompt. Media stands in it as `<type: location>`."""
        return "".join(map(str, self.parts))


@dataclass(frozen=True, slots=True)
class Poll:
    """For a judge that sees its model's probabilities: how likely is each answer, after this opening?"""

    parts: tuple[Part, ...]
    system: str
    opening: str
    answers: tuple[str, ...]
    mirror: Poll | None = None
    """The same with a pair's two swapped. Each of its answers means what this one's in that place does."""


@dataclass(frozen=True, slots=True)
class Assessment:
    """For an evaluation service, which fills the prompt, samples and flips by itself."""

    metric: str
    """`pointwise`, `pairwise`, or a prebuilt metric's name in snake case."""
    values: Mapping[str, Part]
    """By slot name; for a prebuilt metric, by the service's instance field in snake case."""
    prompt: tuple[str | Slot, ...] = ()
    """Literal text, which may hold braces, and slots. Empty for a prebuilt metric."""
    system: str = ""
    samples: int | None = None
    baseline: str = ""
    candidate: str = ""
    flip: bool | None = None
    raw: bool = False

    @property
    def parts(self) -> tuple[Part, ...]:
        """What the judge will see, in order."""
        if not self.prompt:
            return tuple(self.values.values())
        return tuple(self.values[each.name] if isinstance(each, Slot) else each for each in self.prompt)


Request = Question | Poll | Assessment


class Reply(NamedTuple):
    """A judge's whole answer. A blocked, empty or truncated one is a `VerdictError` instead."""

    text: str = ""
    """To a `Question`, the JSON as the judge wrote it. To the others, the explanation."""
    score: float | None = None
    choice: str | None = None
    """`BASELINE`, `CANDIDATE` or `TIE`. Like `score`, only for an `Assessment`, and None where absent."""
    raw: tuple[str, ...] = ()
    tokens: Mapping[str, int] = {}
    """Those of `input`, `output`, `thinking` and `total` that the judge reported."""
    served_model: str | None = None
    """The model that answered, as the reply names it."""
    adaptations: tuple[str, ...] = ()
    """How the request was changed to suit the model, each as a short code such as `no-temperature`."""
    media_changes: Mapping[str, str] = {}
    """What was done to a medium before the judge saw it, by the hash of the original."""
    chances: Sequence[Sequence[float]] = ()
    """Of each of a `Poll`'s answers, then of its mirror's. A model that can only pick gives 1 and 0."""
