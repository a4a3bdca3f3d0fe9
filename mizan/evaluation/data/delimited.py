"""CSV and TSV. The delimiter is whichever makes a header that names the inputs."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

from mizan.errors import InputError
from mizan.evaluation.data.columns import ColumnMatcher
from mizan.evaluation.data.contents import Text
from mizan.evaluation.data.records import BadRecord, Layout, Record, Records
from mizan.evaluation.data.tables import (
    SEARCHED_ROWS,
    Candidate,
    candidate,
    find_header,
    is_blank,
    likeliest_header,
    repeats,
)
from mizan.text import Notice, counted, late_pattern

_DELIMITERS = ",;\t|"
# No text holds a lone surrogate, so it splits nothing.
_ONE_COLUMN = "\ud800"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_NUMBERED = late_pattern(r"(\D*)(\d{1,18})")
_QUOTING = 'put the whole cell in double quotes, and write each quote inside it as `""`'


def delimited_records(text: Text, label: str, matcher: ColumnMatcher, notice: Notice) -> Records:
    # A cell's own limit is checked later, where its column is known.
    csv.field_size_limit(2**31 - 1)
    header = _header(text, label, matcher)
    try:
        layout = matcher.layout(header.names)
    except InputError as error:
        raise error.at(f"{label}, {_place(header.row, header.line)}") from None
    _refuse_markdown(text, header, label)
    dialect = _dialect(text, header)
    if header.source == "\t" and (reason := _why_bare(text, header)) is not None:
        dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONE}
        if reason:
            notice(f"{label}, {reason}")
    reader = csv.reader(text.lines(header.line), strict=True, **dialect)
    required = (at for name, at in layout.roles.items() if name in matcher.binder.required)
    needed = max((at for at in required if isinstance(at, int)), default=0)
    row, line, has_doubted = header.row, header.line, False
    try:
        for cells in reader:
            last = header.line + reader.line_num - 1
            if last > line and _may_hold_rows(cells, reader.dialect, needed, len(header.names)):
                cause = f"a quote opens a cell that runs to line {last}, over lines that look like rows"
                if _numbers_its_lines(cells, reader.dialect.delimiter):
                    yield BadRecord(_place(row, line), cause, f"if the quote is text, {_QUOTING}")
                elif not has_doubted:
                    has_doubted = True
                    taken = f"{label}, {_place(row, line)}: {cause}, and they were read as one"
                    notice(f"{taken}. If the quote is text, {_QUOTING}.")
            if row > header.row and not is_blank(cells) and not repeats(header.names, cells):
                yield _record(_place(row, line), layout, cells, needed)
            row, line = row + 1, last + 1
    except csv.Error as error:
        never = "end of data" in str(error)
        fault = "is never closed" if never else "is not closed at the end of its cell"
        yield BadRecord(_place(row, line), f"a quote that opens a cell here {fault}", _QUOTING)


def delimited_format(text: Text, label: str, matcher: ColumnMatcher) -> tuple[Candidate, dict[str, Any]]:
    """The header, and the arguments of `csv.reader` for the lines from there on."""
    header = _header(text, label, matcher)
    is_bare = header.source == "\t" and _why_bare(text, header) is not None
    return header, {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if is_bare else _dialect(text, header)


def _header(text: Text, label: str, matcher: ColumnMatcher) -> Candidate:
    declared = _DECLARED.match(text.head)
    delimiters = declared[1] if declared else _DELIMITERS
    for rows in (1, SEARCHED_ROWS):
        found = [
            each
            for mark in delimiters
            for each in _candidates(text, mark, 2 if declared else 1, rows, matcher)
        ]
        # Nothing further down can outrank a first row of several columns that names the inputs.
        if (header := find_header(found)) and (header.width > 1 or rows > 1):
            return header
    if not found:
        raise InputError(
            f"{label} is empty",
            "give it a header that names the inputs, then a row for each case",
            code="no-cases",
        )
    best = likeliest_header(found)
    raise matcher.mismatch(best.names, best.lacking, "column").at(f"{label}, {_place(best.row, best.line)}")


def _candidates(
    text: Text, delimiter: str, first_line: int, rows: int, matcher: ColumnMatcher
) -> Iterator[Candidate]:
    reader = csv.reader(text.lines(first_line), delimiter=delimiter)
    line = first_line
    for row, cells in enumerate(islice(reader, rows), 1):
        if not is_blank(cells):
            yield candidate(matcher, [_unquoted(each) for each in cells], row, line, delimiter)
        line = first_line + reader.line_num


def _unquoted(name: str) -> str:
    """The reader takes a quote after a space as text."""
    return f" {name.strip()[1:-1]}" if name.startswith(' "') and name.rstrip().endswith('"') else name


def _refuse_markdown(text: Text, header: Candidate, label: str) -> None:
    below = next(text.lines(header.line + 1), "")
    if header.source == "|" and "---" in below and not below.strip("|:- \n"):
        raise InputError(f"{label} is a Markdown table", "save it as CSV", code="bad-data")


def _dialect(text: Text, header: Candidate) -> dict[str, Any]:
    if len(header.names) == 1:
        return {"delimiter": _ONE_COLUMN}
    first, *rest = header.names
    # Typed as `id, response`, so the space belongs to the delimiter.
    spaced = first == first.strip() and all(each == f" {each.strip()}" for each in rest)
    return {"delimiter": header.source, "skipinitialspace": spaced}


def _why_bare(text: Text, header: Candidate) -> str | None:
    """Many programs join cells with tabs and quote nothing, so that a cell may well start with a quote.

    None where quotes do enclose cells. Else the doubt that is left, which is empty where there is none.
    """
    width, lines = len(header.names), (each for each in text.lines(header.line) if each.strip())
    if (
        width < 2
        or all('"' not in each for each in text.blocks())
        or any(each.count("\t") != width - 1 for each in lines)
    ):
        return None
    reader = csv.reader(text.lines(header.line), delimiter="\t", strict=True)
    doubt, is_quoted = None, False
    try:
        for cells in reader:
            if len(cells) != width and not is_blank(cells):
                return ""
            # A program that quotes doubles the quotes in a cell, and a line of code may start with a tab.
            is_quoted = is_quoted or any(('"' in each and "\n" in each) or "\n\t" in each for each in cells)
            if not doubt and any("\n" in each for each in cells):
                doubt = (
                    f"line {header.line + reader.line_num - 1}: a quote here could close an earlier one. "
                    "Every line has all its tabs, so each was read as a row, and the quotes as text."
                )
    except csv.Error:
        return ""
    return None if is_quoted else doubt


def _may_hold_rows(cells: Sequence[str], dialect: Any, needed: int, width: int) -> bool:
    """Whether a row of several lines could as well be several rows between two stray quotes."""
    mark = dialect.delimiter
    lines = _filled_lines(cells, mark)
    if len(lines) < 2:
        return False
    if mark == _ONE_COLUMN:
        return '"' not in cells[0]
    # In a sentence, a space follows the comma.
    parting = re.compile(re.escape(mark) + ("" if mark == "\t" or dialect.skipinitialspace else "(?! )"))
    return all(each.count(mark) >= max(needed, 1) for each in lines) and (
        len(cells) > width or any("\n" in each and parting.search(each) for each in cells)
    )


def _filled_lines(cells: Sequence[str], mark: str) -> list[str]:
    return [each for each in mark.join(cells).split("\n") if each.strip(" ")]


def _numbers_its_lines(cells: Sequence[str], mark: str) -> bool:
    """Whether the row's id counts on in the lines of its cell, which leaves no doubt that they are rows."""
    ids = [_NUMBERED.fullmatch(each.partition(mark)[0]) for each in _filled_lines(cells, mark)]
    return "\n" not in cells[0] and all(
        one and other and one[1] == other[1] and int(one[2]) + 1 == int(other[2])
        for one, other in pairwise(ids)
    )


def _record(place: str, layout: Layout, cells: list[str], needed: int) -> Record | BadRecord:
    width = len(layout.header)
    if len(cells) > width and _has_spilt(cells, width):
        fix = "put double quotes around a cell that holds the delimiter"
    elif len(cells) <= needed:
        fix = (
            f"add `{layout.header[needed].strip()}`, or put double quotes around a cell that has a line break"
        )
    else:
        return Record(place, layout, cells + [""] * (width - len(cells)))
    return BadRecord(place, f"it has {counted(len(cells), 'cell')}, and the header has {width}", fix)


def _has_spilt(cells: Sequence[str], width: int) -> bool:
    """Empty cells past the header are harmless, unless a sentence's comma pushed them there."""
    return not is_blank(cells[width:]) or any(each[:1] == " " and each.strip() for each in cells[1:])


def _place(row: int, line: int) -> str:
    return f"row {row}" if row == line else f"row {row} (line {line})"
