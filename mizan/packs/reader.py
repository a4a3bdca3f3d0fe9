"""From a file's bytes to its documents. Whatever is wrong with it becomes a diagnostic."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from yaml import MarkedYAMLError
from yaml.reader import ReaderError

from mizan.diagnostics import Diagnostic, Rule
from mizan.errors import SourceError
from mizan.packs.document import Document, DocumentKind
from mizan.packs.file import File, Problem, decode_pack
from mizan.packs.memory import parse_file
from mizan.packs.rules import MIB
from mizan.packs.yaml.loader import NESTING_TOO_DEEP, TOO_MANY_NODES, Loader, UnreadableError
from mizan.packs.yaml.sections import Section, yaml_sections
from mizan.sources.tree import Entry, Tree
from mizan.text import late_pattern

DECLARED_KINDS: tuple[DocumentKind, ...] = ("Pack", "MetricTemplate", "EvalSet", "Cases")
_CONTENT = late_pattern(r"(?<![^\r\n])(?!%)(?:---(?!\S))?+[ \t]*+([^\s#][^\r\n]*)")
# Each syntax error that is read past costs one more parse of its document.
_MOST_REPAIRS = 20
# Past one of these the rest of the file is not read, so that the refusal is quick.
_LIMITS = (TOO_MANY_NODES, NESTING_TOO_DEEP)


@dataclass(eq=False, repr=False)
class Reading:
    """A file's documents, without the empty ones and those that are too broken to check."""

    file: File
    documents: list[Document] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)

    def report(self, problems: list[Problem], offset: int = 0) -> None:
        self.problems += (self.file.diagnose(each._replace(start=offset + each.start)) for each in problems)


UNREADABLE_FILE = Rule(
    "unreadable-file",
    "error",
    "A file can't be read.",
    "What can't be read can't be checked, so it must not pass.",
    bad="acme/mizan-pack.yaml/\nacme/templates/tone.yaml",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def read_entry(
    tree: Tree, entry: Entry, limit: int, kind: DocumentKind | None = None, example: bool = False
) -> Reading:
    """Read a tree's file of at most `limit` bytes, as `read_text` does."""
    label = tree.label(entry.path)
    if entry.size > limit:
        return refused(File(entry.path, label, example=example), too_large(entry, limit))
    try:
        return parse_file(tree, entry, _read_bytes, entry.path, label, example, kind)
    except (SourceError, OSError) as error:
        return refused(File(entry.path, label, example=example), Problem(UNREADABLE_FILE, str(error)))


def _read_bytes(data: bytes, path: str, label: str, example: bool, kind: DocumentKind | None) -> Reading:
    try:
        text = decode_pack(data)
    except UnicodeDecodeError as error:
        return _undecodable(File(path, label, example=example), error)
    return read_text(File(path, label, text, example), kind)


EMPTY_FILE = Rule(
    "empty-file",
    "error",
    "A file that should hold a document is empty.",
    "It is usually a save or a merge that went wrong.",
    bad="acme/mizan-pack.yaml\nacme/templates/tone.yaml  (empty)",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def read_text(file: File, kind: DocumentKind | None = None, *, more_nodes: int = 0) -> Reading:
    """Read YAML, or JSON Lines where the path says so.

    Given a `kind`, the file holds one document, which is checked as that whatever it says of itself.
    `more_nodes` raises the limit on its size.
    """
    reading = Reading(file)
    if file.path.lower().endswith(".jsonl"):
        _read_json_lines(reading)
    else:
        _read_yaml(reading, kind, -more_nodes)
    if kind and not reading.documents and not reading.problems:
        reading.report([Problem(EMPTY_FILE, f"this file is empty; write a `{kind}` in it, or delete it")])
    return reading


def refused(file: File, problem: Problem) -> Reading:
    return Reading(file, problems=[file.diagnose(problem)])


FILE_TOO_LARGE = Rule(
    "file-too-large",
    "error",
    "A file is over the size limit.",
    "A template may have 1 MiB and a one-file pack 8 MiB, so that no pack can stall a check.",
    bad="acme/mizan-pack.yaml\nacme/templates/tone.yaml  (2 MiB)",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def too_large(entry: Entry, limit: int) -> Problem:
    message = f"this file has {entry.size:,} bytes, and the limit is {limit // MIB} MiB; shorten or split it"
    return Problem(FILE_TOO_LARGE, message)


BAD_ENCODING = Rule(
    "bad-encoding",
    "error",
    "A file is not UTF-8 or UTF-16.",
    "A guess at another encoding could change the words of a prompt unnoticed.",
    bad="acme/mizan-pack.yaml\nacme/templates/tone.yaml  (saved as Windows-1252)",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def _undecodable(file: File, error: UnicodeDecodeError) -> Reading:
    start = len(error.object[: error.start].decode(error.encoding).removeprefix("\ufeff"))
    text = error.object.decode(error.encoding, "replace").removeprefix("\ufeff")
    message = f"this is not valid {error.encoding.upper()}; save the file as UTF-8"
    return refused(replace(file, text=text), Problem(BAD_ENCODING, message, start))


EXTRA_DOCUMENT = Rule(
    "extra-document",
    "warning",
    "A file has a document that is not read.",
    "In a pack directory each file holds one document, and a one-file pack has one manifest.",
    bad="---\nkind: MetricTemplate",
    good="# The next template has a file of its own.",
    setting="template-file",
)


def _read_yaml(reading: Reading, kind: DocumentKind | None, repeated: int) -> None:
    for section in yaml_sections(reading.file):
        if kind and (reading.documents or reading.problems):
            if content := _CONTENT.search(section.text):
                message = "only a file's first document is read; move this one to a file of its own"
                problem = Problem(EXTRA_DOCUMENT, message, content.start(1), len(content[1]))
                reading.report([problem], section.start)
            continue
        loaded = _load_yaml(section, repeated)
        reading.report(loaded.problems, section.start)
        if loaded.data is not None:
            reading.documents.append(Document(loaded.section, loaded.data, kind or _kind(loaded)))
        # What aliases add counts against the rest of the file too, or many small documents could be one bomb.
        repeated += loaded.repeated
        if any(problem.rule in _LIMITS for problem in loaded.problems):
            return


def _read_json_lines(reading: Reading) -> None:
    from mizan.packs.yaml.jsonl import json_lines, wrapping_array

    if array := wrapping_array(reading.file):
        reading.report([array])
        return
    for line in json_lines(reading.file):
        if problem := line.syntax_problem():
            reading.report(conflicts(line.text) or [problem], line.start)
            continue
        loader = Loader(line)
        try:
            if (data := loader.load()) is not None:
                reading.documents.append(Document(line, data, "Case"))
        except UnreadableError as stopped:
            loader.problems.append(stopped.problem)
        reading.report(loader.problems, line.start)


@dataclass(eq=False, repr=False)
class _Loaded:
    section: Section
    problems: list[Problem]
    data: Any = None
    repeated: int = 0


def _load_yaml(section: Section, nodes: int) -> _Loaded:
    """Load a document, reading past each syntax error whose meaning is plain."""
    text = section.text
    if problems := conflicts(text):
        return _Loaded(section, problems)
    problems = indented_conflicts(text)
    repairs = min(_MOST_REPAIRS, MIB // 4 // (len(text) + 1))
    while True:
        loader = Loader(section, nodes)
        try:
            data = loader.load()
        except (UnreadableError, MarkedYAMLError, ReaderError, UnicodeError) as error:
            found, masks = _explain(section, error)
        else:
            return _Loaded(section, problems + loader.problems, data, loader.repeated)
        problems += _news(found, problems, section)
        if not repairs or section.masked.issuperset(masks):
            return _Loaded(section, problems + loader.problems)
        section, repairs = section.masking(masks), repairs - 1


def _explain(section: Section, error: Exception) -> tuple[list[Problem], list[int]]:
    """What stopped the reading, and the characters to mask so that it can go on."""
    from mizan.packs.yaml.syntax import control_characters, explain

    if isinstance(error, MarkedYAMLError | UnicodeError):
        error = explain(section, error)
    if isinstance(error, UnreadableError):
        return [error.problem], list(error.masks)
    return control_characters(section.text)


def _news(found: list[Problem], known: list[Problem], section: Section) -> list[Problem]:
    """A line is reported once: what else is wrong with it mostly has the same cause and fix."""
    lines = {section.line_number(each.start) for each in known if not each.tolerated}
    return [each for each in found if section.line_number(each.start) not in lines]


def _kind(loaded: _Loaded) -> DocumentKind:
    data = loaded.data if isinstance(loaded.data, dict) else {}
    if loaded.section.file.example:
        return "Cases" if "apiVersion" in data or data.get("kind") == "Cases" else "Case"
    if data.get("kind") in DECLARED_KINDS:
        declared: DocumentKind = data["kind"]
        return declared
    return "Case" if "fields" in data and "apiVersion" not in data else "unknown"


_MARKER = late_pattern(r"(?<![^\r\n])(?:<{7}(?!\S)|>{7}(?!\S)|={7}(?![^\r\n]))[^\r\n]*")
_INDENTED_MARKER = late_pattern(r"(?<![^\r\n])[ \t]++(<{7}(?!\S)[^\r\n]*)")
_MESSAGE = (
    "a merge conflict is not resolved here; keep the lines that you want, "
    "and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines"
)


CONFLICT_MARKER = Rule(
    "conflict-marker",
    "error",
    "A merge conflict is unresolved.",
    "The file holds two versions, and in a prompt the judge would be sent both.",
    bad="<<<<<<< HEAD\nname: Tone\n=======\nname: Voice\n>>>>>>> main",
    good="name: Tone",
    setting="metadata",
)


def conflicts(text: str) -> list[Problem]:
    """One problem for each conflict, at the first of its markers that remains."""
    if "<<<<<<<" not in text and "=======" not in text and ">>>>>>>" not in text:
        return []
    problems = []
    inside = False
    for marker in _MARKER.finditer(text):
        if not inside or marker[0][0] == "<":
            problems.append(Problem(CONFLICT_MARKER, _MESSAGE, marker.start(), len(marker[0])))
        inside = marker[0][0] != ">"
    return problems


def indented_conflicts(text: str) -> list[Problem]:
    """Warnings only, as git never indents a marker, and a prompt may show a conflict on purpose."""
    if "<<<<<<<" not in text:
        return []
    markers = _INDENTED_MARKER.finditer(text)
    return [
        Problem(CONFLICT_MARKER, _MESSAGE, each.start(1), len(each[1]), tolerated=True) for each in markers
    ]
