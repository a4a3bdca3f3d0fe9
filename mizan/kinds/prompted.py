"""What the kinds that have a prompt share: filling it, and asking for JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, ClassVar

from mizan.diagnostics import Fault, Rule
from mizan.errors import InputError
from mizan.kinds.base import CallSettings, Kind, Values
from mizan.kinds.requests import Assessment, Part, Question, Slot
from mizan.packs.model import Template
from mizan.packs.placeholders import PLACEHOLDER, placeholder_names
from mizan.text import kind_word

Schema = Mapping[str, Any]


MISSING_PROMPT = Rule(
    "missing-prompt",
    "error",
    "A kind that asks a judge has no prompt.",
    "There is nothing to ask, so it can't run. On `pointwise`, `pairwise`, `rubric` and "
    "`custom_schema` the format allows it, and this is a warning.",
    bad="kind: boolean",
    good='kind: boolean\nmetricPromptTemplate: "Is this polite? {{response}}"',
)


class Prompted(Kind):
    prompted = True
    tolerates_no_prompt: ClassVar[bool] = False
    """Whether the format allows it no prompt, though it then can't run."""

    def own_faults(self, template: Template) -> Iterator[Fault]:
        if not template.prompt.strip():
            message = (
                f"a {kind_word(self.name)} template can't run without a prompt; add `metricPromptTemplate`"
            )
            yield MISSING_PROMPT.fault(
                ("spec", "metricPromptTemplate"), message, tolerated=self.tolerates_no_prompt
            )

    def reads(self, template: Template) -> tuple[str, ...]:
        return placeholder_names(template.prompt, template.system)


def reply_schema(**properties: Schema) -> Schema:
    """The reason comes first, so that a model writes it before it commits to an answer."""
    return object_schema({"explanation": {"type": "string"}, **properties})


def object_schema(properties: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def answer_format(verdict: str) -> str:
    return (
        f'Reply with one JSON object: first "explanation", your reason in a sentence or two, then {verdict}.'
    )


def questions(
    template: Template, values: Values, ending: str, schema: Schema, samples: int | None
) -> tuple[Question, ...]:
    parts, system = filled(template, values, ending)
    numbers = range(samples) if samples and samples > 1 else [None]
    return tuple([Question(parts, system, schema, number) for number in numbers])


def filled(template: Template, values: Values, ending: str) -> tuple[tuple[Part, ...], str]:
    """The prompt, and the system instruction."""
    parts: list[Part] = []
    for segment in _segments(template.prompt, ending):
        part = values.get(segment.name, "") if isinstance(segment, Slot) else segment
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        elif part:
            parts.append(part)
    return tuple(parts), template.system and _system(template, values)


def assessment(template: Template, values: Values, settings: CallSettings, ending: str = "") -> Assessment:
    return Assessment(
        "pointwise",
        {name: values.get(name, "") for name in placeholder_names(template.prompt)},
        _segments(template.prompt, ending),
        _system(template, values),
        settings.samples,
        raw=settings.raw,
    )


@lru_cache(maxsize=256)
def _segments(prompt: str, ending: str) -> tuple[str | Slot, ...]:
    """Only the template's own text is searched for placeholders: never a value, nor `ending`."""
    pieces = PLACEHOLDER.split(prompt)
    if ending:
        pieces[-1] = f"{pieces[-1].rstrip()}\n\n{ending}"
    return tuple(Slot(piece) if n % 2 else piece for n, piece in enumerate(pieces) if piece)


def _system(template: Template, values: Values) -> str:
    def text_of(name: str) -> str:
        value = values.get(name, "")
        if not isinstance(value, str):
            raise InputError(
                f"{template.id}: a system instruction holds only text, and `{name}` is {value.modality}",
                "move its placeholder to `metricPromptTemplate`",
                code="unusable-input",
            )
        return value

    return PLACEHOLDER.sub(lambda found: text_of(found[1]), template.system)
