"""`custom_schema`: any JSON that fits the template's own schema."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

from mizan.diagnostics import Fault
from mizan.errors import VerdictError
from mizan.kinds.base import (
    PAIR_KEYS,
    PROMPT_KEYS,
    CallSettings,
    Plan,
    Values,
    Verdict,
    VerdictType,
    missing_key,
)
from mizan.kinds.json_schemas import json_schema_faults, mismatch
from mizan.kinds.prompted import Prompted, Schema, questions
from mizan.kinds.replies import read_json
from mizan.kinds.requests import Reply
from mizan.packs.model import Template

_PATH = ("spec", "responseSchema")


class CustomSchema(Prompted):
    uses = PROMPT_KEYS | {"responseSchema"}
    tolerates = PAIR_KEYS | {"rubricGroups", "heuristic"}
    tolerates_no_prompt = True

    def own_faults(self, template: Template) -> Iterator[Fault]:
        yield from super().own_faults(template)
        if template.response_schema is None:
            yield missing_key(_PATH, "a custom_schema template", "the JSON Schema of the judge's reply")
            return
        for each in json_schema_faults(template.response_schema):
            yield replace(each, path=(*_PATH, *each.path))

    def verdict_type(self, template: Template) -> VerdictType:
        return "output"

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        schema = template.response_schema or {}
        # Some servers only constrain the reply, and never show the model the descriptions.
        ending = f"Reply with JSON that fits this JSON Schema:\n{json.dumps(schema, ensure_ascii=False)}"
        # Free-form outputs have no mean or majority, so more samples would only cost more.
        requests = questions(template, values, ending, schema, samples=None)
        return Plan(requests, lambda replies: _conclude(replies[0], schema))


def _conclude(reply: Reply, schema: Schema) -> Verdict:
    output = read_json(reply)
    if output is None:
        raise VerdictError("empty", "the judge's reply is `null`")
    try:
        json.dumps(output, allow_nan=False)
    except ValueError:
        raise VerdictError("unreadable", "the judge's reply holds a number too large to keep") from None
    if problem := mismatch(output, schema):
        raise VerdictError("unreadable", f"the judge's reply doesn't fit `responseSchema`: {problem}")
    return Verdict(output=output)
