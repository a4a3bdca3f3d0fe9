"""Refusing to run what validation finds broken, so that no call is spent on it, and warning of the rest."""

from __future__ import annotations

from collections.abc import Iterable

from mizan.checks.cautions import case_cautions, cautions
from mizan.checks.validate import check_definition, check_pack
from mizan.evaluation.jobs import Task
from mizan.evaluation.options import Options
from mizan.evaluation.targets import Subject, Target, refuse_to_run
from mizan.packs.discovery import Catalog
from mizan.packs.document import Document
from mizan.packs.pack import EXAMPLES, Pack

# Warnings in validation, since the format allows them, and still reasons that a run can't be trusted.
_UNRUNNABLE = {
    "missing-prompt",
    "unusable-pair",
    "heuristic-on-media",
    "sampling-count",
    "negative-weight",
    "invalid-scale",
    "gate-without-threshold",
    "ignored-aggregation",
}
# Faults of one case, which are met when that case is bound, and harmless while it isn't run.
_OF_ONE_CASE = {
    "unknown-metric",
    "duplicate-case",
    "misspelt-case-key",
    "unknown-field",
    "missing-field",
    "media-for-text",
    "media-outside-pack",
    "missing-media",
    "yaml-tag",
}


def require_runnable(subject: Subject, catalog: Catalog, options: Options) -> None:
    blocking = _UNRUNNABLE - ({"sampling-count"} if options.sampling_count else set())
    found = check_definition(subject, catalog)
    refuse_to_run(
        subject.id or "It", (each for each in found if each.severity == "error" or each.rule in blocking)
    )


def subjects_of(tasks: Iterable[Task]) -> list[Subject]:
    """Each set and template once."""
    every = (each for task in tasks for job in task.jobs for each in (task.eval_set, job.template))
    return list({each.id: each for each in every if each}.values())


def runs_own_cases(options: Options) -> bool:
    given = (options.data, options.baseline, options.candidate)
    return not (options.fields or options.gcs) and given == (None,) * 3


def warn_of(
    subjects: Iterable[Subject], catalog: Catalog, options: Options, target: Target | None = None
) -> None:
    """Before any call, and of `target`'s cases where those run. With no observer, Python warns."""
    found = [each for subject in subjects for each in cautions(subject, catalog, flip=options.flip)]
    documents: dict[Pack, dict[Document, None]] = {}
    for case, pack, _ in target.cases() if target and runs_own_cases(options) else ():
        if case.document:
            documents.setdefault(pack, {})[case.document] = None
    for pack, held in documents.items():
        found += case_cautions(list(held), pack, catalog)
    for each in dict.fromkeys(found):
        options.doubt(str(each))


def require_whole_cases(target: Target) -> None:
    """A case that can't be read would be left out, and the run would pass without it."""
    for pack in target.packs():
        examples = pack.tree.label(f"{pack.path}/{EXAMPLES}".lstrip("/"))
        lost = (
            each
            for each in check_pack(pack, target.catalog)
            if each.rule not in _OF_ONE_CASE
            and (
                (each.severity == "error" and (pack.one_file or not target.named))
                or (each.file.startswith(examples) and each.rule != "link")
            )
        )
        refuse_to_run(pack.name, lost)
