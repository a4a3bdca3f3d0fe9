"""Every rule, gathered from the modules that declare them."""

from __future__ import annotations

from mizan.changes import gate
from mizan.checks import evidence, ignores, secrets
from mizan.checks.rules import (
    cases,
    documents,
    ids,
    placeholders,
    quoting,
    sets,
    structure,
    templates,
    values,
)
from mizan.checks.rules.lint import evidence as lint_evidence
from mizan.checks.rules.lint import packs as lint_packs
from mizan.checks.rules.lint import pairs as lint_pairs
from mizan.checks.rules.lint import scales as lint_scales
from mizan.checks.rules.lint import schemas as lint_schemas
from mizan.checks.rules.lint import sets as lint_sets
from mizan.checks.rules.lint import templates as lint_templates
from mizan.diagnostics import Rule
from mizan.errors import InputError
from mizan.kinds import (
    base,
    choice,
    computation,
    criteria,
    heuristic,
    json_schemas,
    native,
    pairwise,
    prompted,
)
from mizan.messages import command
from mizan.packs import discovery, pack, reader
from mizan.packs.yaml import jsonl, loader, syntax
from mizan.text import nearest, shortened

# A rule that several of these hold is listed under the first.
_MODULES = {
    "Syntax": [syntax, loader, jsonl],
    "Files and layout": [reader, pack, discovery, evidence],
    "Structure and ids": [documents, structure, values, ids],
    "Templates": [placeholders, quoting, templates],
    "Kinds": [base, choice, computation, criteria, heuristic, json_schemas, native, pairwise, prompted],
    "Sets and cases": [sets, cases],
    "Lint: templates": [lint_scales, lint_templates, lint_pairs, lint_schemas, lint_evidence],
    "Lint: sets, cases and packs": [lint_sets, lint_packs, secrets, ignores],
    "Versions": [gate],
}


def _sections() -> dict[str, list[Rule]]:
    titles: dict[Rule, str] = {}
    for title, modules in _MODULES.items():
        for value in (value for module in modules for value in vars(module).values()):
            if isinstance(value, Rule):
                titles.setdefault(value, title)
    return {title: [rule for rule in titles if titles[rule] == title] for title in _MODULES}


SECTIONS = _sections()
RULES = {rule.id: rule for section in SECTIONS.values() for rule in section}


def find_rule(id: str) -> Rule:
    if id in RULES:
        return RULES[id]
    guess = nearest(id, RULES) or next((each for each in RULES if len(id) > 3 and id in each), None)
    remedy = f"did you mean `{guess}`?" if guess else command("pack lint", "--list-rules") + " shows them all"
    raise InputError(f"there is no rule `{shortened(id, 60)}`", remedy, code="unknown-name")
