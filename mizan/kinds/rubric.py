"""`rubric`: one score against groups of criteria, and on request one for each criterion."""

from __future__ import annotations

from collections.abc import Iterator

from mizan.diagnostics import Fault
from mizan.kinds.base import PAIR_KEYS, PROMPT_KEYS, RUBRIC_KEYS, CallSettings, Plan, Values, missing_key
from mizan.kinds.criteria import DEFAULT_SCALE, ask_for_each, criteria_text, group_faults
from mizan.kinds.scored import Scored
from mizan.packs.model import Scale, Template


class Rubric(Scored):
    uses = PROMPT_KEYS | RUBRIC_KEYS
    tolerates = PAIR_KEYS | {"responseSchema", "heuristic"}
    tolerates_no_prompt = True

    def own_faults(self, template: Template) -> Iterator[Fault]:
        yield from super().own_faults(template)
        if not template.rubric_groups:
            example = "a group of criteria, such as `clarity: [It is easy to follow]`"
            yield missing_key(("spec", "rubricGroups"), "a rubric template", example)
        yield from group_faults(template)

    def scale(self, template: Template) -> Scale:
        return super().scale(template) or DEFAULT_SCALE

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        if settings.rubric_detail:
            return ask_for_each(template, values, settings, self.scale(template))
        ask = self.assess if settings.assess else self.ask_for_score
        return ask(template, values, settings, criteria_text(template))
