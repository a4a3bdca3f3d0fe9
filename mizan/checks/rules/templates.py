"""What is checked in a template besides its structure and its id: its inputs, autorater and scale."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from mizan.checks.rules.placeholders import placeholder_faults
from mizan.checks.rules.quoting import quoting_faults
from mizan.diagnostics import Fault, Rule
from mizan.kinds import find_kind
from mizan.kinds.base import Kind
from mizan.packs.model import MODALITIES, MOST_SAMPLES, Scale, Template
from mizan.text import kind_word, late_pattern, nearest, shortened, suggest


def template_faults(template: Template) -> Iterator[Fault]:
    kind = find_kind(template.kind)
    of_kind = list(kind.faults(template)) if kind else []
    yield from of_kind
    if kind and not kind.prompted and not of_kind:
        yield from unread_faults(template, kind)
    yield from input_faults(template)
    yield from placeholder_faults(template, kind)
    yield from quoting_faults(template)
    yield from autorater_faults(template)
    yield from scale_faults(template)
    yield from rating_faults(template)


UNLISTED_MODALITY = Rule(
    "unlisted-modality",
    "error",
    "An input's modality is not in `modalities`.",
    "`modalities` tells readers and judges what the template takes.",
    bad="modalities: [text]\ninputs:\n  - {name: response, modality: image}",
    good="modalities: [image]\ninputs:\n  - {name: response, modality: image}",
    reads=(("spec", "modalities"),),
)
DUPLICATE_INPUT = Rule(
    "duplicate-input",
    "warning",
    "An input is declared twice.",
    "Only one of the declarations can hold.",
    bad="inputs:\n  - name: response\n  - name: response",
    good="inputs:\n  - name: response",
)


def input_faults(template: Template) -> Iterator[Fault]:
    names: set[str] = set()
    unlisted = set(MODALITIES).difference(template.modalities)
    for index, each in enumerate(template.inputs):
        path = ("spec", "inputs", index)
        if each.name in names:
            message = f"the input `{each.name}` is declared twice; remove or rename one"
            yield DUPLICATE_INPUT.fault((*path, "name"), message)
        if each.name and each.modality in unlisted and "modality" in template.spec["inputs"][index]:
            unlisted.remove(each.modality)
            message = (
                f"the input `{each.name}` is {each.modality}; add `{each.modality}` to `spec.modalities`"
            )
            yield UNLISTED_MODALITY.fault((*path, "modality"), message)
        names.add(each.name)


UNREAD_INPUT = Rule(
    "unread-input",
    "warning",
    "A template with no prompt requires an input that it never reads.",
    "Every case would have to give a value that changes nothing, and the Go implementation refuses it.",
    bad="inputs:\n  - {name: response, required: true}\n  - {name: guideline, required: true}\n"
    "kind: heuristic\nheuristic: {type: json-valid, target: response}",
    good="inputs:\n  - {name: response, required: true}\nkind: heuristic\n"
    "heuristic: {type: json-valid, target: response}",
    reads=(("spec", "native"), ("spec", "heuristic")),
)


def unread_faults(template: Template, kind: Kind) -> Iterator[Fault]:
    """For a kind that has no prompt."""
    for index, each in enumerate(template.inputs):
        if each.required and each.name not in kind.reads(template):
            subject = f"this {kind_word(kind.name)} template"
            message = f"{subject} never reads the required input `{each.name}`; remove it"
            yield UNREAD_INPUT.fault(("spec", "inputs", index, "name"), message)


_MODEL_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9._-]*")
_LEVEL = late_pattern(r"-?[0-9]+(\.[0-9]+)?")


INVALID_MODEL = Rule(
    "invalid-model",
    "error",
    "`autorater.model` is not a plain model id.",
    "A pack must not be able to send your data to a project of its own choosing.",
    bad="autorater:\n  model: projects/other/locations/global/endpoints/1",
    good="autorater:\n  model: gemini-3.8-flash",
)
SAMPLING_COUNT = Rule(
    "sampling-count",
    "warning",
    "`samplingCount` is not from 1 to 32.",
    "The service takes no other count, so the template can't run.",
    bad="autorater:\n  samplingCount: 100",
    good="autorater:\n  samplingCount: 4",
)


def autorater_faults(template: Template) -> Iterator[Fault]:
    if template.model and (problem := _model_problem(template.model)):
        message = f"the model `{shortened(template.model)}` {problem}; give an id such as `gemini-3.8-flash`"
        yield INVALID_MODEL.fault(("spec", "autorater", "model"), message)
    count = template.sampling_count
    if count and not 1 <= count <= MOST_SAMPLES:
        message = f"a template with {count} samples can't run; use 1 to {MOST_SAMPLES}, or remove the key"
        yield SAMPLING_COUNT.fault(("spec", "autorater", "samplingCount"), message)


def _model_problem(model: str) -> str | None:
    if model.startswith("projects/"):
        return "names a project, which a pack may not choose"
    if ".." in model:
        return "has `..` in it"
    if not _MODEL_NAME.fullmatch(model.rpartition("/")[2]):
        return "must end in a name made of letters, digits, `.`, `_` and `-`"
    return None


INVALID_SCALE = Rule(
    "invalid-scale",
    "warning",
    "A scale lacks an end, or its `min` is not below its `max`.",
    "Scores can't be checked against it.",
    bad="rubricDetail:\n  scale: {min: 5, max: 1}",
    good="rubricDetail:\n  scale: {min: 1, max: 5}",
)


def scale_faults(template: Template) -> Iterator[Fault]:
    detail = template.spec.get("rubricDetail")
    scale = detail.get("scale") if isinstance(detail, Mapping) else None
    if not scale or not isinstance(scale, Mapping):
        return
    low, high = scale.get("min"), scale.get("max")
    if low is None or high is None:
        message = f"the scale has no `{'min' if low is None else 'max'}`; give both `min` and `max`"
    elif isinstance(low, int | float) and isinstance(high, int | float) and low >= high:
        message = f"the scale runs from {low} to {high}; make `min` lower than `max`"
    else:
        return
    yield INVALID_SCALE.fault(("spec", "rubricDetail", "scale"), message, on_key=True)


UNKNOWN_RATING_GROUP = Rule(
    "unknown-rating-group",
    "warning",
    "`ratingRubric` describes a group that `rubricGroups` lacks.",
    "The judge would never be shown those descriptions.",
    bad='kind: rubric\nmetricPromptTemplate: "Rate this: {{response}}"\nrubricGroups:\n'
    '  clarity: [It is easy to follow]\nratingRubric:\n  clarty: {"1": Hard to follow}',
    good='kind: rubric\nmetricPromptTemplate: "Rate this: {{response}}"\nrubricGroups:\n'
    '  clarity: [It is easy to follow]\nratingRubric:\n  clarity: {"1": Hard to follow}',
)
INVALID_RATING_LEVEL = Rule(
    "invalid-rating-level",
    "warning",
    "A level in `ratingRubric` is not a score on the scale.",
    "It would invite the judge to give a score that is then refused.",
    bad='kind: rubric\nmetricPromptTemplate: "Rate this: {{response}}"\nrubricGroups:\n'
    "  clarity: [It is easy to follow]\nratingRubric:\n  clarity: {low: Hard to follow}",
    good='kind: rubric\nmetricPromptTemplate: "Rate this: {{response}}"\nrubricGroups:\n'
    '  clarity: [It is easy to follow]\nratingRubric:\n  clarity: {"1": Hard to follow}',
)


def rating_faults(template: Template) -> Iterator[Fault]:
    groups = template.rubric_groups
    for group, levels in template.rating_rubric.items():
        path = ("spec", "ratingRubric", group)
        if groups and group not in groups:
            message = f"`{group}` is not one of the `rubricGroups`; {suggest(group, groups)}"
            yield UNKNOWN_RATING_GROUP.fault(path, message, on_key=True, meant=nearest(group, groups))
        for level in levels:
            if problem := _level_problem(level, template.scale):
                yield INVALID_RATING_LEVEL.fault((*path, level), problem, on_key=True)


def _level_problem(level: str, scale: Scale | None) -> str | None:
    if not _LEVEL.fullmatch(level):
        return (
            f'the level `{shortened(level)}` is not a score; write the score that it describes, such as "1"'
        )
    if scale and scale.min < scale.max and not scale.min <= float(level) <= scale.max:
        return f"the level `{level}` is off the scale of {scale}; change the level, or `rubricDetail.scale`"
    return None
