"""`heuristic`: a yes-or-no check of one text, with no model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from mizan.diagnostics import Fault, Rule
from mizan.kinds.base import (
    PROMPT_KEYS,
    UNIT_SCALE,
    CallSettings,
    Kind,
    Plan,
    Values,
    Verdict,
    VerdictType,
    missing_key,
    undeclared_input,
)
from mizan.kinds.json_schemas import BAD_JSON_SCHEMA, json_schema_faults, mismatch
from mizan.kinds.patterns import compile_pattern
from mizan.kinds.strict_json import parse_json
from mizan.packs.model import Scale, Template
from mizan.text import nearest, shortened, suggest

CheckSettings = Mapping[str, Any]
CheckOutcome = tuple[bool, str]
_PATH = ("spec", "heuristic")
_NEED_VALUE = ("contains", "equals", "regex")


def _folded(text: str, settings: CheckSettings) -> tuple[str, str]:
    # An accent may be one character or two, and looks the same either way.
    text, value = normalize("NFC", text), normalize("NFC", settings["value"])
    return (text.casefold(), value.casefold()) if settings.get("caseInsensitive") else (text, value)


def _contains(text: str, settings: CheckSettings) -> CheckOutcome:
    text, value = _folded(text, settings)
    return value in text, f"{'contains' if value in text else 'does not contain'} `{settings['value']}`"


def _equals(text: str, settings: CheckSettings) -> CheckOutcome:
    text, value = _folded(text, settings)
    if text != value and text.strip() == value.strip():
        return False, f"differs from `{settings['value']}` in the white space around it"
    return text == value, f"{'equals' if text == value else 'does not equal'} `{settings['value']}`"


def _regex(text: str, settings: CheckSettings) -> CheckOutcome:
    found = compile_pattern(settings["value"], ignore_case=bool(settings.get("caseInsensitive"))).search(text)
    return bool(found), f"{'matches' if found else 'does not match'} `{settings['value']}`"


def _json_valid(text: str, settings: CheckSettings) -> CheckOutcome:
    try:
        parse_json(text)
    except ValueError as error:
        return False, f"is not JSON: {error}"
    return True, "is valid JSON"


def _json_schema_valid(text: str, settings: CheckSettings) -> CheckOutcome:
    is_json, reason = _json_valid(text, settings)
    if not is_json:
        return False, reason
    problem = mismatch(parse_json(text), parse_json(settings["schema"]))
    return not problem, f"does not fit the schema: {problem}" if problem else "fits the schema"


CHECKS: Mapping[str, Callable[[str, CheckSettings], CheckOutcome]] = {
    "contains": _contains,
    "equals": _equals,
    "regex": _regex,
    "json-valid": _json_valid,
    "json-schema-valid": _json_schema_valid,
}


class Heuristic(Kind):
    uses = frozenset({"heuristic"})
    tolerates = PROMPT_KEYS | {"choices"}
    judged = False

    def own_faults(self, template: Template) -> Iterator[Fault]:
        if not template.heuristic:
            example = "one such as `heuristic: {type: contains, target: response, value: thanks}`"
            yield missing_key(_PATH, "a heuristic template", example)
            return
        yield from _target_faults(template)
        yield from _setting_faults(template.heuristic)

    def reads(self, template: Template) -> tuple[str, ...]:
        target = template.heuristic.get("target")
        return (target,) if target and isinstance(target, str) else ()

    def needs(self, template: Template) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().needs(template), *self.reads(template)]))

    def verdict_type(self, template: Template) -> VerdictType:
        return "passed"

    def scale(self, template: Template) -> Scale:
        return UNIT_SCALE

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        rule = template.heuristic

        def check() -> Verdict:
            passed, reason = CHECKS[rule["type"]](str(values[rule["target"]]), rule)
            return Verdict(passed=passed, score=float(passed), explanation=f"`{rule['target']}` {reason}")

        return Plan((), lambda replies: check())


HEURISTIC_ON_MEDIA = Rule(
    "heuristic-on-media",
    "warning",
    "A heuristic's target is not text.",
    "It could only check the file's name, so the template can't run.",
    bad="kind: heuristic\nmodalities: [image]\ninputs: [{name: ad, modality: image}]\n"
    "heuristic: {type: contains, target: ad, value: logo}",
    good="kind: heuristic\nheuristic: {type: contains, target: response, value: logo}",
)


def _target_faults(template: Template) -> Iterator[Fault]:
    path, target = (*_PATH, "target"), template.heuristic.get("target")
    if not target or not isinstance(target, str):
        yield missing_key(path, "a heuristic", "the name of the text input to check")
    elif not (declared := template.input(target)):
        yield from undeclared_input(template, path, target)
    elif declared.modality != "text":
        message = f"a heuristic checks text, and `{target}` is {declared.modality}; name a text input"
        yield HEURISTIC_ON_MEDIA.fault(path, message)


BAD_HEURISTIC = Rule(
    "bad-heuristic",
    "error",
    "A heuristic's check can't be made.",
    "Patterns use RE2 syntax, which has no look-around or back-references, so that none can run for long.",
    bad='kind: heuristic\nheuristic: {type: regex, target: response, value: "(?<=No. )[0-9]+"}',
    good='kind: heuristic\nheuristic: {type: regex, target: response, value: "No. [0-9]+"}',
)


def _setting_faults(settings: CheckSettings) -> Iterator[Fault]:
    check, value, schema = (settings.get(key) for key in ("type", "value", "schema"))
    if not isinstance(check, str):
        yield missing_key((*_PATH, "type"), "a heuristic", "one such as `type: contains`")
    elif check not in CHECKS:
        message = f"unknown heuristic `{check}`; {suggest(check, CHECKS)}"
        yield BAD_HEURISTIC.fault((*_PATH, "type"), message, meant=nearest(check, CHECKS))
    elif check in _NEED_VALUE and value in (None, ""):
        yield missing_key((*_PATH, "value"), f"the heuristic `{check}`", "the text to look for")
    elif check == "regex" and isinstance(value, str):
        yield from _regex_faults(value)
    elif check == "json-schema-valid" and not schema:
        yield missing_key(
            (*_PATH, "schema"), f"the heuristic `{check}`", "a JSON Schema, written as JSON text"
        )
    elif check == "json-schema-valid" and isinstance(schema, str):
        yield from _schema_faults(schema)


def _regex_faults(pattern: str) -> Iterator[Fault]:
    try:
        compile_pattern(pattern)
    except ValueError as error:
        fix = "RE2 has no look-around or back-references, and a literal symbol needs `\\` before it"
        yield BAD_HEURISTIC.fault((*_PATH, "value"), f"not an RE2 pattern ({shortened(str(error))}); {fix}")


def _schema_faults(text: str) -> Iterator[Fault]:
    path = (*_PATH, "schema")
    try:
        schema = parse_json(text)
    except ValueError as error:
        yield BAD_JSON_SCHEMA.fault(path, f"`schema` is not JSON ({error}); write it as JSON, in a `|` block")
        return
    # Here the whole schema is one text, which a correction would replace.
    yield from (replace(each, path=path, meant=None) for each in json_schema_faults(schema))
