"""What a template shows its judge, and which judge it asks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mizan.diagnostics import Fault, KeyPath, Rule
from mizan.kinds.base import Kind
from mizan.messages import advised, either, option
from mizan.packs.model import INPUT_NAMES, PROMPTS, Template
from mizan.packs.placeholders import placeholders
from mizan.text import kind_word, late_pattern, nearest, shortened

_FLIP = ("spec", "autorater", "flipEnabled")
_MODEL = ("spec", "autorater", "model")
# The names that Vertex AI takes for placeholders.
_SINGLE_BRACE = re.compile(r"\{(?<!\{\{)([A-Za-z_][A-Za-z0-9_]*+)\}")
# After one of these, which input is used is not known until the slip is mended.
_SLIPS = {"missing-prompt", "malformed-placeholder", "undeclared-placeholder", "unused-required-input"}
_BAD_ROLES = {"undeclared-input", "kind-needs-key", "bad-native", "bad-heuristic", "unusable-pair"}
_RETIRED = (
    (
        late_pattern(r"gemini-2\.5-(?:pro|flash)(?!.*(?:image|audio|tts|live))"),
        "was due to retire on 2026-10-20",
    ),
    (late_pattern(r"gemini-(?:1\.[05]|2\.0)-|gemini-pro(?:-vision)?$|\w+-(?:bison|unicorn)"), "is retired"),
)


def prompts(template: Template) -> Iterator[tuple[KeyPath, str]]:
    yield ("spec", "metricPromptTemplate"), template.prompt
    yield ("spec", "systemInstruction"), template.system


def or_by_fix(remedy: str) -> str:
    return either(remedy, "let " + option("fix", True) + " do so")


UNUSED_INPUT = Rule(
    "unused-input",
    "warning",
    "An optional input is never used.",
    "Whoever gives it a value will think that the judge saw it.",
    bad='inputs: [{name: response}, {name: guideline}]\nmetricPromptTemplate: "Rate this: {{response}}"',
    good="inputs: [{name: response}, {name: guideline}]\n"
    'metricPromptTemplate: "By {{guideline}}, rate this: {{response}}"',
    reads=(*PROMPTS, ("spec", "native"), ("spec", "heuristic")),
)
BLIND_JUDGE = Rule(
    "blind-judge",
    "warning",
    "A prompt has no placeholder, and its template no input.",
    "The judge is asked the same question every time, and still gives a score.",
    bad="inputs: []\nmetricPromptTemplate: Rate the response.",
    good='inputs: [{name: response}]\nmetricPromptTemplate: "Rate the response: {{response}}"',
    reads=(*PROMPTS, ("spec", "inputs")),
)


def input_faults(template: Template, kind: Kind, known: Sequence[Fault]) -> Iterator[Fault]:
    braces = list(_single_braces(template, known)) if kind.prompted else []
    yield from braces
    if kind.prompted:
        yield from _media_in_system(template)
    if known and any(each.rule in _SLIPS or each.rule in _BAD_ROLES for each in known):
        return
    read = set(kind.reads(template))
    if kind.prompted and not read and not template.inputs and not braces:
        message = "the prompt has no placeholder, so the judge never sees what it is to judge; add an input"
        yield BLIND_JUDGE.fault(("spec", "metricPromptTemplate"), message, on_key=True)
    for index, each in enumerate(template.inputs):
        if each.name not in read and not each.required:
            fix = (
                f"put `{{{{{each.name}}}}}` in the prompt, or remove the input"
                if kind.prompted
                else "remove it"
            )
            message = f"the input `{each.name}` is never used, so its value changes nothing; {fix}"
            yield UNUSED_INPUT.fault(("spec", "inputs", index, "name"), message)


SINGLE_BRACE = Rule(
    "single-brace",
    "warning",
    "A prompt has a name in single braces.",
    "Mizan sends it as text. The Go implementation hands it to Vertex AI, which takes it for a "
    "placeholder, and fills it or refuses the call. No escape works in both.",
    bad='metricPromptTemplate: "Does this greet {customer} by name? {{response}}"',
    good='metricPromptTemplate: "Does this greet the customer by name? {{response}}"',
    reads=(INPUT_NAMES,),
)


def _single_braces(template: Template, known: Sequence[Fault]) -> Iterator[Fault]:
    if not _SINGLE_BRACE.search(template.prompt + template.system):
        return
    reported = {(each.path, each.span[1]) for each in known if each.span}
    for path, text in prompts(template):
        names = set()
        for found in _SINGLE_BRACE.finditer(text):
            if (path, found.end()) not in reported and found[1] not in names:
                names.add(found[1])
                meant = nearest(found[1], (each.name for each in template.inputs))
                fix = (
                    f"write `{{{{{meant}}}}}`"
                    if meant
                    else "drop the braces, or make it an input in double ones"
                )
                message = (
                    f"`{shortened(found[0])}` is plain text to Mizan, and a placeholder to Vertex AI; {fix}"
                )
                yield SINGLE_BRACE.fault(path, message, span=found.span())


_IMAGE = "modalities: [image]\ninputs: [{name: logo, modality: image}]\n"
MEDIA_IN_SYSTEM = Rule(
    "media-in-system",
    "warning",
    "A system instruction has the placeholder of a medium.",
    "It can hold only text, so every case that gives the medium is refused.",
    bad=f'{_IMAGE}systemInstruction: "Look at {{{{logo}}}}."\nmetricPromptTemplate: Rate the logo.',
    good=f'{_IMAGE}metricPromptTemplate: "Rate the logo: {{{{logo}}}}"',
)


def _media_in_system(template: Template) -> Iterator[Fault]:
    if "{{" not in template.system:
        return
    media = {each.name: each.modality for each in template.inputs if each.modality != "text"}
    for name, span in placeholders(template.system):
        if name in media:
            message = (
                f"a system instruction holds only text, and `{name}` is {media[name]}; "
                "move its placeholder to `metricPromptTemplate`"
            )
            yield MEDIA_IN_SYSTEM.fault(("spec", "systemInstruction"), message, span=span)


_RUBRIC = 'kind: rubric\nmetricPromptTemplate: "Rate this: {{response}}"\nrubricGroups:\n'
REPEATED_CRITERION = Rule(
    "repeated-criterion",
    "warning",
    "A rubric has the same criterion twice.",
    "It weighs double in the score, and is often a copy that was meant to be edited.",
    bad=f"{_RUBRIC}  clarity: [It is easy to follow]\n  tone: [It is warm, It is easy to follow]",
    good=f"{_RUBRIC}  clarity: [It is easy to follow]\n  tone: [It is warm]",
)


def criteria_faults(template: Template) -> Iterator[Fault]:
    groups: dict[str, str] = {}
    for group, criteria in template.rubric_groups.items():
        for index, criterion in enumerate(criteria):
            words = " ".join(criterion.casefold().split()).rstrip(".!?; ")
            if words in groups:
                where = "this group" if groups[words] == group else f"`{shortened(groups[words], 40)}`"
                message = (
                    f"`{shortened(criterion, 60)}` is already in {where}, so it counts twice; remove one"
                )
                yield REPEATED_CRITERION.fault(("spec", "rubricGroups", group, index), message)
            elif words:
                groups[words] = group


RETIRED_MODEL = Rule(
    "retired-model",
    "warning",
    "`autorater.model` is past its retirement date.",
    "Calls to a retired model fail. This holds for PaLM, Gemini up to 2.0, and the Gemini 2.5 text "
    "models. Another model scores differently, so run the template's cases after changing it.",
    bad="autorater:\n  model: gemini-1.5-pro",
    good="autorater:\n  model: gemini-3.8-flash",
)
FLOATING_MODEL = Rule(
    "floating-model",
    "hint",
    "`autorater.model` is an alias for the latest model.",
    "Scores can move with no change to the template, and Vertex AI may not serve the alias.",
    bad="autorater:\n  model: gemini-flash-latest",
    good="autorater:\n  model: gemini-3.8-flash",
)


@lru_cache(maxsize=64)
def _fate(model: str) -> str | None:
    return next((fate for pattern, fate in _RETIRED if pattern.match(model)), None)


def model_faults(template: Template) -> Iterator[Fault]:
    model = (template.model or "").rpartition("/")[2]
    if fate := _fate(model):
        message = f"`{shortened(model)}` {fate}; name a current model, or remove `model` to use the default"
        yield RETIRED_MODEL.fault(_MODEL, message)
    elif model.endswith("-latest"):
        message = f"`{shortened(model)}` can become another model at any time; name a fixed one"
        yield FLOATING_MODEL.fault(_MODEL, message)


_PAIR = (
    "kind: pairwise\ninputs: [{name: old}, {name: new}]\nbaselineFieldName: old\ncandidateFieldName: new\n"
    'metricPromptTemplate: "Which is better, {{old}} or {{new}}?"\n'
)
FLIP_ONE_SAMPLE = Rule(
    "flip-one-sample",
    "warning",
    "A pairwise template flips, and takes one sample.",
    "Vertex AI swaps the pair for half the samples. With one, the judge's liking for a position "
    "goes uncorrected.",
    bad=f"{_PAIR}autorater: {{flipEnabled: true, samplingCount: 1}}",
    good=f"{_PAIR}autorater: {{flipEnabled: true, samplingCount: 4}}",
    reads=(("spec", "autorater"),),
)
FLIP_UNSET = Rule(
    "flip-unset",
    "hint",
    "A pairwise template leaves out `flipEnabled`.",
    "It is then true in Mizan and Vertex AI, and false in the Go implementation.",
    bad=f"{_PAIR}autorater: {{samplingCount: 4}}",
    good=f"{_PAIR}autorater: {{samplingCount: 4, flipEnabled: true}}",
    fix="writes `true`. That keeps Mizan's reading, and makes the Go implementation flip too",
)
FLIP_IGNORED = Rule(
    "flip-ignored",
    "hint",
    "`flipEnabled` is set on a template that compares no pair.",
    "It does nothing, and suggests a guard against position bias that is not there.",
    bad="autorater: {samplingCount: 4, flipEnabled: true}",
    good="autorater: {samplingCount: 4}",
    fix="removes it",
)


def flip_faults(template: Template, kind: Kind) -> Iterator[Fault]:
    if not kind.pair(template):
        if template.flip is not None:
            message = advised(
                f"`flipEnabled` does nothing on a {kind_word(kind.name)} template", or_by_fix("remove it")
            )
            key = _FLIP[:-1] if len(template.spec["autorater"]) == 1 else _FLIP
            yield FLIP_IGNORED.fault(_FLIP, message, on_key=True, fix=(key, None))
        return
    if template.flip is None:
        cause = "without `flipEnabled`, Mizan flips the pair and the Go tool doesn't"
        yield FLIP_UNSET.fault(_FLIP, advised(cause, or_by_fix("write `true`")), fix=(_FLIP, True))
    if template.flip is not False and template.sampling_count == 1:
        message = (
            "Vertex AI flips half the samples, so with one it swaps nothing; "
            "use an even count such as 4, or set `flipEnabled: false`"
        )
        yield FLIP_ONE_SAMPLE.fault(("spec", "autorater", "samplingCount"), message)
