"""Which reader a file takes."""

from __future__ import annotations

import re
from pathlib import Path

from mizan.errors import InputError
from mizan.evaluation.data.columns import ColumnMatcher
from mizan.evaluation.data.contents import GIVE_DATA, Contents, Text
from mizan.evaluation.data.delimited import delimited_records
from mizan.evaluation.data.records import Records
from mizan.evaluation.media import detected_type
from mizan.evaluation.options import Options
from mizan.extras import require_extra
from mizan.messages import option

_OTHER_TABLES = (".xls", ".xlsb", ".ods", ".numbers")
_YAML, _JSON_LINES = (".yaml", ".yml"), (".jsonl", ".ndjson")
_PARQUET = b"PAR1\x15"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_records(path: Path, matcher: ColumnMatcher, options: Options, label: str) -> Records:
    contents = Contents(path, label)
    head, suffix = contents.head, contents.suffix
    _check_format(head, label, suffix)
    if head.startswith(_ZIP):
        from mizan.evaluation.data.workbook import workbook_records

        return workbook_records(contents.read(), label, matcher, options.sheet)
    if options.sheet is not None:
        raise no_workbook(label)
    if suffix == ".parquet" or head.startswith(_PARQUET):
        require_extra("parquet", f"reading {label}")
        from mizan.evaluation.data.in_memory import memory_entries
        from mizan.evaluation.data.objects import object_records
        from mizan.evaluation.data.parquet import parquet_rows

        return object_records(memory_entries(parquet_rows(contents)), matcher)
    text = Text(contents, options)
    if text.head.startswith("```"):
        raise InputError(
            f"{label}, line 1: this is a Markdown fence", "delete it, and the one at the end", code="bad-data"
        )
    if suffix in (*_YAML, *_JSON_LINES, ".json") or _LIKE_JSON.match(text.head):
        return _nested_records(text, suffix, label, matcher, options)
    return delimited_records(text, label, matcher, options.doubt)


def _nested_records(text: Text, suffix: str, label: str, matcher: ColumnMatcher, options: Options) -> Records:
    from mizan.evaluation.data.frames import Frames
    from mizan.evaluation.data.json_rows import json_entries
    from mizan.evaluation.data.objects import object_records
    from mizan.evaluation.data.yaml_rows import yaml_entries

    frames = Frames(matcher, label, options.doubt, by_line=suffix in _JSON_LINES)
    if suffix in _YAML:
        return object_records(yaml_entries("".join(text.blocks()), label, frames), matcher)
    return object_records(json_entries(text.blocks(), frames), matcher)


def no_workbook(label: str) -> InputError:
    cause = option("sheet") + f" is for an .xlsx workbook, and {label} is not one"
    return InputError(cause, "leave it out", code="unused-option")


def _check_format(data: bytes, label: str, suffix: str) -> None:
    if suffix in _OTHER_TABLES:
        raise InputError(
            f"{label}: Mizan doesn't read {suffix} files", "save it as .xlsx or CSV", code="bad-data"
        )
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            f"{label} has a password, or is an old .xls",
            "save it as a plain .xlsx, or as CSV",
            code="bad-data",
        )
    if data.startswith(b"version https://git-lfs"):
        raise InputError(
            f"{label} is a Git LFS pointer, not the data itself", "run `git lfs pull`", code="bad-data"
        )
    if not data.startswith(_ZIP) and (mime := detected_type(data)):
        raise InputError(f"{label} is {mime}", GIVE_DATA, code="bad-data")
