"""Templates, sets and cases as typed, read-only values.

They are built from any document, valid or not, so that every check can run in one pass: a value of the
wrong type reads as absent.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mizan.diagnostics import KeyPath, KeyPattern

if TYPE_CHECKING:
    from mizan.packs.document import Document

API_VERSION = "mizan.dev/v1alpha1"
NAME = re.compile("[a-z0-9][a-z0-9-]*")
"""Of a pack, and of the slug in an id."""
DATA_URL = re.compile(r"\s*data:(?:[\w.+-]+/[\w.+-]+)?(?:;[^,\n]{0,200})?,", re.IGNORECASE)
"""The start of a medium that is given in place of its path."""
ID = re.compile(f"{NAME.pattern}/{NAME.pattern}")
MOST_SAMPLES = 32
MODALITIES = ("text", "image", "audio", "video", "music")
# The parts of a document that several rules read.
INPUT_NAMES: KeyPattern = ("spec", "inputs", ..., "name")
PROMPTS = (("spec", "metricPromptTemplate"), ("spec", "systemInstruction"))
SCORING = (("spec", "members"), ("spec", "aggregation"))


@dataclass(frozen=True, slots=True)
class Input:
    """A value that a template takes, and what it is: text, an image, audio or video."""

    name: str
    modality: str = "text"
    required: bool = False


@dataclass(frozen=True, slots=True)
class Scale:
    """The lowest and the highest score."""

    # With `int`, a whole number that is read from a stored file stays one.
    min: int | float
    max: int | float

    def __str__(self) -> str:
        return f"{self.min:g} to {self.max:g}"


@dataclass(frozen=True, slots=True, kw_only=True, init=False, repr=False, eq=False)
class Definition:
    """What templates and sets share."""

    id: str
    version: str
    name: str
    description: str
    tags: tuple[str, ...]
    spec: Mapping[str, Any] = field(repr=False)
    """The document's `spec`, as written."""
    document: Document = field(repr=False, compare=False)

    @property
    def slug(self) -> str:
        """The part of its id after the pack's name."""
        return self.id.rpartition("/")[2]


@dataclass(frozen=True, slots=True, kw_only=True)
class Template(Definition):
    """A `MetricTemplate`: one judge."""

    kind: str
    """As written, so possibly an alias."""
    modalities: tuple[str, ...]
    inputs: tuple[Input, ...]
    prompt: str
    system: str
    model: str | None
    sampling_count: int | None
    flip: bool | None
    scale: Scale | None
    """The declared scale."""
    rubric_groups: Mapping[str, tuple[str, ...]]
    rating_rubric: Mapping[str, Mapping[str, str]]
    choices: tuple[str, ...]
    response_schema: Mapping[str, Any] | None
    candidate_field: str
    baseline_field: str
    heuristic: Mapping[str, Any]
    native: Mapping[str, Any]

    def input(self, name: str) -> Input | None:
        return next((each for each in self.inputs if each.name == name), None)


@dataclass(frozen=True, slots=True)
class Member:
    """A template in a set. `bind` names the field of the set that fills each of its inputs."""

    metric: str
    weight: float = 1.0
    required: bool = False
    bind: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class EvalSet(Definition):
    """An `EvalSet`: templates that judge the same case, and how their scores combine."""

    members: tuple[Member, ...]
    """One for each entry of `spec.members`, in order."""
    inputs: Mapping[str, str]
    method: str
    threshold: float | None
    gate: bool
    normalize: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """Inputs for a template or set, with what is expected of them."""

    fields: Mapping[str, str]
    """Text as typed, or for a media input a path or `gs://` URI."""
    id: str | None = None
    metric: str | None = None
    gcs: Mapping[str, str] = field(default_factory=dict)
    expected: Any = None
    tags: Mapping[str, Any] = field(default_factory=dict)
    document: Document | None = field(default=None, repr=False, compare=False)
    path: KeyPath = field(default=(), repr=False, compare=False)
    """Where in `document` the case stands."""
