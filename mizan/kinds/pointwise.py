"""`pointwise`: one score, on the prompt's own scale."""

from __future__ import annotations

from mizan.kinds.base import PROMPT_KEYS, CallSettings, Plan, Values
from mizan.kinds.scored import Scored
from mizan.packs.model import Template


class Pointwise(Scored):
    uses = PROMPT_KEYS | {"rubricDetail"}
    tolerates = frozenset({"heuristic"})
    tolerates_no_prompt = True

    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        return (self.assess if settings.assess else self.ask_for_score)(template, values, settings)
