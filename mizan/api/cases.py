"""Making cases for the workspace's templates and sets, and trying them, also on edits that are not saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from threading import Event

from mizan.api.evaluation import evaluate, preview
from mizan.context import Context
from mizan.diagnostics import InvalidPackError
from mizan.errors import InputError
from mizan.evaluation.media import TYPES, local_media
from mizan.evaluation.options import EvaluationOptions
from mizan.evaluation.preview import Preview
from mizan.evaluation.targets import Subject, Target, find_target
from mizan.judges.base import Observer
from mizan.packs.library import Library
from mizan.packs.model import Input, Scale
from mizan.registry.authoring import cases
from mizan.registry.authoring.cases import CaseForm, Label, LabelledAlreadyError, form_of
from mizan.registry.editing.drafts import Draft, saved_definition
from mizan.registry.editing.flips import CaseVerdicts, paired
from mizan.registry.editing.review import drafted_catalog
from mizan.registry.reports import AuthoringReport
from mizan.registry.store import Store
from mizan.results.run import Run

__all__ = [
    "AuthoringReport",
    "CaseForm",
    "CaseVerdicts",
    "Input",
    "Label",
    "LabelledAlreadyError",
    "Scale",
    "add_case",
    "case_form",
    "find_flips",
    "list_subjects",
    "media_extensions",
    "media_type",
    "preview_flips",
    "try_case",
]


def list_subjects(context: Context) -> list[Subject]:
    """The workspace's templates and sets, by id."""
    catalog = Store(context).catalog()
    return [each for id in sorted(catalog.ids()) if (each := catalog.find(id))]


def case_form(context: Context, subject: str | Draft) -> CaseForm:
    """What a case for this template or set consists of. Raises a `MizanError` if it can't run."""
    return form_of(_target(context, subject))


def try_case(
    context: Context, subject: str | Draft, fields: Mapping[str, str | Path], observer: Observer, stop: Event
) -> Run:
    """`subject` is an id, or a draft. No file of the workspace is written."""
    return evaluate(context, replace(_options(context, subject), fields=fields, observer=observer, stop=stop))


def preview_flips(context: Context, draft: Draft) -> Preview:
    """The calls that `find_flips` would make at most: one that both sides need is made once."""
    sides = filter(None, _both_sides(context, draft))
    return Preview(tuple(each for side in sides for each in preview(context, side).requests))


def find_flips(context: Context, draft: Draft, observer: Observer, stop: Event) -> list[CaseVerdicts]:
    """Judge the pack's cases with the saved file, and with the draft."""
    before, after = _both_sides(context, draft)
    earlier = evaluate(context, replace(before, observer=observer, stop=stop)) if before else None
    return paired(earlier, evaluate(context, replace(after, observer=observer, stop=stop)))


def _both_sides(context: Context, draft: Draft) -> tuple[EvaluationOptions | None, EvaluationOptions]:
    """There is no earlier side where nothing is unsaved, or the saved file can't run on its cases."""
    after, saved = _options(context, draft), saved_definition(draft)
    if not draft.unsaved or saved is None:
        return None, after
    try:
        before = _options(context, saved.id)
        preview(context, before)
    except (InputError, InvalidPackError):
        return None, after
    return before, after


def _options(context: Context, subject: str | Draft) -> EvaluationOptions:
    target = _target(context, subject)
    # What a run would warn of is among the Editor's checks.
    return EvaluationOptions(Library(target.catalog), metric=target.subject().id, observer=Observer())


def _target(context: Context, subject: str | Draft) -> Target:
    if isinstance(subject, str):
        return find_target(Store(context).catalog(), subject)
    definition = subject.definition()
    if definition is None or not definition.id:
        raise InputError("there is no template or set to try", "mend the errors first", code="wrong-target")
    return find_target(drafted_catalog(context, subject), definition.id)


def media_extensions(modality: str) -> list[str]:
    family = "audio" if modality == "music" else modality
    return [f".{extension}" for extension, mime in TYPES.items() if mime.startswith(f"{family}/")]


def media_type(context: Context, file: Path, modality: str) -> str:
    """By its content. Raises `InputError` if a judge wouldn't take the file for such an input."""
    return local_media(context.path(file), modality).mime_type


def add_case(
    context: Context,
    id: str,
    fields: Mapping[str, str | Path],
    expected: Label = None,
    *,
    relabel: bool = False,
) -> AuthoringReport:
    """Keep `fields` as a case in the pack of this template or set, and copy their media files in.

    Where the pack already has a case with these inputs, that one gets the new `expected`. If it has another,
    that takes `relabel`, and else raises `LabelledAlreadyError`.
    """
    store = Store(context)
    with store.locked():
        return cases.add_case(store, find_target(store.catalog(), id), fields, expected, relabel=relabel)
