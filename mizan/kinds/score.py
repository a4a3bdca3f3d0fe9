"""`score`: one score as JSON, and one for each criterion where it has any."""

from __future__ import annotations

from collections.abc import Iterator

from mizan.diagnostics import Fault
from mizan.kinds.base import PROMPT_KEYS, RUBRIC_KEYS, CallSettings, Plan, Values
from mizan.kinds.criteria import DEFAULT_SCALE, ask_for_each, group_faults
from mizan.kinds.scored import Scored
from mizan.packs.model import Scale, Template


class Score(Scored):
    uses = PROMPT_KEYS | RUBRIC_KEYS

    def own_faults(self, template: Template) -> Iterator[Fault]:
        yield from super().own_faults(template)
        yield from group_faults(template)

    def scale(self, template: Template) -> Scale | None:
        return super().scale(template) or (DEFAULT_SCALE if template.rubric_groups else None)

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        if template.rubric_groups:
            return ask_for_each(template, values, settings, self.scale(template))
        return self.ask_for_score(template, values, settings)
