"""A job before it is sent: the one prompt that all its rows share, and what is uploaded for it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from mizan.errors import InputError
from mizan.evaluation.batch.job_file import Upload
from mizan.evaluation.batch.limits import local_copy, media_refusal
from mizan.evaluation.data.columns import ColumnMatcher
from mizan.evaluation.jobs import Job
from mizan.evaluation.judging import Answer, Judging, Prepared, conclude
from mizan.evaluation.rows import Row, fingerprint
from mizan.judges.google.assessments import KEY, has_brace, metric_spec
from mizan.kinds import kind_of
from mizan.kinds.requests import Assessment, Media, Reply, Slot
from mizan.messages import either, option
from mizan.packs.model import Template
from mizan.packs.placeholders import PLACEHOLDER, placeholder_names
from mizan.text import shortened

INPUT, CASES = "input.jsonl", "cases.jsonl"
_SYSTEM_MOVED = "The system instruction differs from row to row, so in a batch job it opens the prompt"
_UNCOUNTED = (
    "The data was passed as it is, so the results are in the service's order, "
    "and a row that it left out without a word can't be noticed; a local file has each row accounted for"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobContents:
    prepared: Prepared
    request: Assessment
    """That of one row. The others differ only in their values."""
    warnings: tuple[str, ...]
    upload: Upload | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, str] = field(default_factory=dict)


def contents_to_upload(jobs: Sequence[Job], template: Template, judging: Judging) -> JobContents:
    """The service gets each row's inputs and its number. What the row expects is kept apart from it."""
    for name in (name for job in jobs for name, value in job.values.items() if isinstance(value, Media)):
        raise media_refusal(name)
    prepared = [judging.prepare(job, template) for job in jobs]
    requests = [_assessment(each) for each in prepared]
    moved = len({each.system for each in requests}) > 1
    requests = [_system_as_value(each) for each in requests] if moved else requests
    sent = [metric_spec(each)[1] for each in requests]
    id_column = "mizan_row"
    while id_column in sent[0]:
        id_column += "_"
    rows = _lines({id_column: str(job.row), **values} for job, values in zip(jobs, sent, strict=True))
    cases = _lines(map(_case, jobs, prepared, map(fingerprint, sent)))
    return JobContents(
        prepared=prepared[0],
        request=requests[0],
        warnings=(_SYSTEM_MOVED,) * moved,
        upload=Upload(len(jobs), hashlib.sha256(cases).hexdigest(), id_column),
        files={CASES: cases, INPUT: rows},
    )


def contents_as_is(
    uri: str, matcher: ColumnMatcher, shared: Row, template: Template, judging: Judging
) -> JobContents:
    """No column can be added, so placeholders are renamed, and shared inputs written into the prompt."""
    reads = kind_of(template).reads(template)
    for name in (each.name for each in template.inputs if each.name in reads and each.modality != "text"):
        raise media_refusal(name)
    ready = matcher.binder.read_once(structs.replace(shared, given=matcher.constants))
    constants = {name: str(value) for (name, _), value in ready.items()}
    columns = {name: _column(name, matcher) for name in reads if name not in constants}
    job = matcher.binder.task(Row(given=dict.fromkeys(matcher.binder.names, "…") | constants)).jobs[0]
    prepared = judging.prepare(job, template)
    request = _assessment(prepared)
    if moved := bool(columns.keys() & set(placeholder_names(template.system))):
        request = replace(request, system="", prompt=(*_pieces(template.system), "\n\n", *request.prompt))
    return JobContents(
        prepared=prepared,
        request=_by_column(request, columns, constants, uri),
        warnings=(*_warnings(job, prepared), *(_SYSTEM_MOVED,) * moved, _UNCOUNTED),
        columns=matcher.mapped | columns,
        constants=constants,
    )


def _assessment(prepared: Prepared) -> Assessment:
    (request,) = prepared.plan.requests
    assert isinstance(request, Assessment)
    return request


def _system_as_value(request: Assessment) -> Assessment:
    # No placeholder has a space in its name.
    slot = Slot("system instruction")
    values = {**request.values, slot.name: request.system}
    return replace(request, system="", values=values, prompt=(slot, "\n\n", *request.prompt))


def _case(job: Job, prepared: Prepared, content: str) -> dict[str, Any]:
    about = {"row": job.row, "case": job.case, "expected": job.expected, "tags": job.tags}
    return about | {"fields": job.values, "warnings": _warnings(job, prepared), "content": content}


def _warnings(job: Job, prepared: Prepared) -> tuple[str, ...]:
    """They don't depend on the verdict, so any sound reply draws them out while the template is at hand."""
    scale = prepared.provenance.scale
    reply = Reply(score=scale.min if scale else 0, choice="TIE")
    return conclude(job, prepared, [Answer(reply)], keep_raw=False).warnings


def _lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(f"{json.dumps(each)}\n" for each in records).encode()


def _column(name: str, matcher: ColumnMatcher) -> str:
    column = matcher.mapped.get(name, name)
    if not KEY.fullmatch(column):
        raise InputError(
            f"the service can't fill a placeholder from the column `{column}`",
            either(
                "name one of letters, digits and `_` with " + option("columns", "COLUMN", key=name),
                "submit a local file",
            ),
            code="unsupported",
        )
    return column


def _pieces(text: str) -> Iterator[str | Slot]:
    return (Slot(each) if n % 2 else each for n, each in enumerate(PLACEHOLDER.split(text)))


def _by_column(
    request: Assessment, columns: Mapping[str, str], constants: Mapping[str, str], uri: str
) -> Assessment:
    def written(piece: str | Slot) -> str | Slot:
        if isinstance(piece, str):
            return piece
        return constants[piece.name] if piece.name in constants else Slot(columns[piece.name])

    prompt = tuple(map(written, request.prompt))
    for text in (each for each in (request.system, *prompt) if isinstance(each, str) and has_brace(each)):
        line = shortened(next(filter(has_brace, text.splitlines())), 60)
        raise InputError(
            f"the prompt has a brace that is no placeholder's, in `{line}`. The service has no escape "
            f"for one, and no column can be added to {uri} to carry it",
            either("take the brace out", local_copy(uri)),
            code="unsupported",
        )
    baseline, candidate = columns.get(request.baseline, ""), columns.get(request.candidate, "")
    if request.metric == "pairwise" and not (baseline and candidate and baseline != candidate):
        raise InputError(
            f"each of a pair needs a column of its own in {uri}",
            either("add one", local_copy(uri)),
            code="unsupported",
        )
    if not columns:
        raise InputError(
            f"the prompt reads no column of {uri}, so every row would be the same",
            "leave out a " + option("fields"),
            code="conflicting-options",
        )
    values = dict.fromkeys(columns.values(), "")
    return replace(request, values=values, prompt=prompt, baseline=baseline, candidate=candidate)
