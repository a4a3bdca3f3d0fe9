"""A pack, and how one is read from a folder or from one file."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from functools import cached_property

from mizan.diagnostics import Diagnostic, Rule
from mizan.packs.build import build_cases, build_set, build_template, metadata_text
from mizan.packs.document import Document, DocumentKind
from mizan.packs.file import File, Problem
from mizan.packs.model import Case, EvalSet, Template
from mizan.packs.reader import DECLARED_KINDS, EXTRA_DOCUMENT, Reading, read_entry, refused, too_large
from mizan.packs.rules import MAX_PACK_BYTES, MAX_TEMPLATE_BYTES
from mizan.sources.tree import Entry, Tree
from mizan.text import late_pattern, nearest

PACKS = "packs"
MANIFESTS = ("mizan-pack.yaml", "mizan-pack.yml")
YAML_SUFFIXES = (".yaml", ".yml")
DEFINITION_FOLDERS: dict[str, DocumentKind] = {"templates": "MetricTemplate", "evalsets": "EvalSet"}
EXAMPLES = "examples"
EVIDENCE = "evidence"
EVIDENCE_SUFFIX = ".evidence.yaml"
_MARK = late_pattern(rf"mizan\.dev/|kind:\W*(?:{'|'.join(DECLARED_KINDS)})\b")


@dataclass(eq=False)
class Pack:
    """A pack directory, a one-file pack, or a template or set on its own."""

    name: str
    tree: Tree = field(repr=False)
    path: str
    one_file: bool
    documents: list[Document] = field(default_factory=list, repr=False)
    """Every document that could be read, the manifest among them."""
    problems: list[Diagnostic] = field(default_factory=list, repr=False)
    """What is wrong with its files' syntax and its layout."""
    recognised: bool = False
    """Whether anything in it says that it is Mizan's."""

    @property
    def folder(self) -> str:
        """The folder under which its media must stay."""
        return posixpath.dirname(self.path) if self.one_file else self.path

    def holds(self, path: str) -> bool:
        """Whether the tree path is the pack's, or lies under it."""
        return not self.path or f"{path}/".startswith(f"{self.path}/")

    def reads(self, path: str) -> bool:
        """Whether a file at this tree path is, or would be, read for its documents."""
        if self.one_file:
            return path == self.path
        folder, name = posixpath.split(path)
        above, part = posixpath.split(folder)
        in_part = above == self.path and part in (*DEFINITION_FOLDERS, EXAMPLES) and is_read(part, name)
        return in_part or (folder == self.path and name in MANIFESTS)

    def evidence_path(self, slug: str) -> str:
        """Where a template's evidence is, or would be. The templates of a one-file pack share a file."""
        if self.one_file:
            return evidence_beside(self.path)
        return posixpath.join(self.path, EVIDENCE, f"{slug}.yaml")

    @cached_property
    def manifest(self) -> Document | None:
        return next((each for each in self.documents if each.kind == "Pack"), None)

    @cached_property
    def templates(self) -> list[Template]:
        return [build_template(each) for each in self.documents if each.kind == "MetricTemplate"]

    @cached_property
    def sets(self) -> list[EvalSet]:
        return [build_set(each) for each in self.documents if each.kind == "EvalSet"]

    @cached_property
    def namesakes(self) -> list[list[Document]]:
        """Each group of templates, or of sets, that share an id."""
        by_id: dict[tuple[str, str], list[Document]] = {}
        for document in self.documents:
            if document.kind in ("MetricTemplate", "EvalSet") and (id := metadata_text(document, "id")):
                by_id.setdefault((document.kind, id), []).append(document)
        return [group for group in by_id.values() if len(group) > 1]

    @cached_property
    def cases(self) -> list[Case]:
        return [
            case for each in self.documents if each.kind in ("Cases", "Case") for case in build_cases(each)
        ]


NO_MANIFEST = Rule(
    "no-manifest",
    "warning",
    "A pack has no `Pack` document.",
    "The manifest names the pack. Without it, renaming a folder renames the pack.",
    bad="acme/templates/tone.yaml",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def read_pack_file(tree: Tree, entry: Entry) -> Pack:
    reading = read_entry(tree, entry, MAX_PACK_BYTES)
    kinds = [document.kind for document in reading.documents]
    pack = Pack(posixpath.splitext(entry.name)[0], tree, entry.path, one_file=True)
    pack.recognised = _is_mizans(reading) or entry.size > MAX_PACK_BYTES
    if kinds in (["MetricTemplate"], ["EvalSet"]) and entry.size > MAX_TEMPLATE_BYTES:
        reading = refused(File(entry.path, reading.file.label), too_large(entry, MAX_TEMPLATE_BYTES))
    _add(pack, reading)
    pack.name = _declared_name(pack) or pack.name
    for extra in [each for each in pack.documents if each.kind == "Pack"][1:]:
        message = "a file holds one pack; move this one, with its templates, to a file of its own"
        pack.problems.append(extra.diagnose(EXTRA_DOCUMENT.fault(("kind",), message)))
    if len(kinds) > 1 and not {"Pack", "unknown"}.intersection(kinds) and not reading.problems:
        message = "these documents have no manifest; start the file with a `kind: Pack` document"
        pack.problems.append(pack.documents[0].diagnose(NO_MANIFEST.fault((), message)))
    return pack


FOLDER_NAME = Rule(
    "folder-name",
    "warning",
    "A pack's folder has another name than the pack.",
    "Ids start with the pack's name, and people look for the folder by it.",
    bad="brand/mizan-pack.yaml\nbrand/templates/tone.yaml",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def read_pack_folder(tree: Tree, path: str) -> Pack:
    folder_name = posixpath.basename(path) or tree.root_name
    pack = Pack(folder_name, tree, path, one_file=False)
    entries = {entry.name: entry for entry in tree.entries(path)}
    _read_manifest(pack, [entries[name] for name in MANIFESTS if name in entries])
    for name in (*DEFINITION_FOLDERS, EXAMPLES):
        if name in entries and entries[name].kind == "link":
            pack.problems.append(link_warning(tree, entries[name]))
        elif name in entries:
            _read_folder(pack, entries[name])
    _report_misplaced(pack)
    if pack.manifest:
        pack.name = metadata_text(pack.manifest, "name") or folder_name
        if pack.name != folder_name and in_packs_folder(path):
            message = f"the pack is named `{pack.name}` and its folder `{folder_name}`; rename one of them"
            pack.problems.append(pack.manifest.diagnose(FOLDER_NAME.fault(("metadata", "name"), message)))
    return pack


def evidence_beside(path: str) -> str:
    return posixpath.splitext(path)[0] + EVIDENCE_SUFFIX


def evidence_owner(tree: Tree, path: str) -> Entry | None:
    """The file whose evidence this would be, by their names."""
    if not path.endswith(EVIDENCE_SUFFIX):
        return None
    found = (tree.entry(path.removesuffix(EVIDENCE_SUFFIX) + suffix) for suffix in YAML_SUFFIXES)
    return next((each for each in found if each and each.kind == "file"), None)


def in_packs_folder(path: str) -> bool:
    return posixpath.basename(posixpath.dirname(path)) == PACKS


def visible_entries(tree: Tree, folder: str) -> list[Entry]:
    return [entry for entry in tree.entries(folder) if not entry.name.startswith(".")]


def is_yaml(name: str) -> bool:
    return name.lower().endswith(YAML_SUFFIXES)


def is_read(folder: str, name: str) -> bool:
    """Whether a pack reads the file of this name in its folder of this name."""
    return not name.startswith(".") and (
        is_yaml(name) or (folder == EXAMPLES and name.lower().endswith(".jsonl"))
    )


def layout_warning(tree: Tree, path: str, rule: Rule, message: str) -> Diagnostic:
    return File(path, tree.label(path)).diagnose(Problem(rule, message))


LINK = Rule(
    "link",
    "warning",
    "A file or folder is a symbolic link.",
    "A pack may read nothing outside itself, so links are never followed.",
    bad="acme/mizan-pack.yaml\nacme/templates/tone.yaml -> ../../../tone.yaml",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def link_warning(tree: Tree, entry: Entry) -> Diagnostic:
    message = "this is a link, and links are never followed; put a copy of what it points to here"
    return layout_warning(tree, entry.path, LINK, message)


def _read_manifest(pack: Pack, entries: list[Entry]) -> None:
    if not entries:
        message = f"there is no `{MANIFESTS[0]}`, so the folder names the pack; add one with `kind: Pack`"
        pack.problems.append(layout_warning(pack.tree, pack.path, NO_MANIFEST, message))
        return
    pack.recognised = True
    if entries[0].kind == "link":
        pack.problems.append(link_warning(pack.tree, entries[0]))
    else:
        _add(pack, read_entry(pack.tree, entries[0], MAX_TEMPLATE_BYTES, "Pack"))
    for extra in entries[1:]:
        message = f"only `{MANIFESTS[0]}` is read; delete this second manifest"
        pack.problems.append(layout_warning(pack.tree, extra.path, EXTRA_DOCUMENT, message))


NESTED_FOLDER = Rule(
    "nested-folder",
    "warning",
    "There is a folder inside `templates/` or `evalsets/`.",
    "Only the files directly in those folders are read.",
    bad="acme/mizan-pack.yaml\nacme/templates/text/tone.yaml",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml",
    setting="files",
)


def _read_folder(pack: Pack, folder: Entry) -> None:
    name = folder.name
    kind = DEFINITION_FOLDERS.get(name)
    for entry in visible_entries(pack.tree, folder.path):
        if entry.kind == "link":
            pack.problems.append(link_warning(pack.tree, entry))
        elif entry.kind == "folder" and kind:
            message = f"files in a nested folder are not read; move them directly into `{name}/`"
            pack.problems.append(layout_warning(pack.tree, entry.path, NESTED_FOLDER, message))
        elif entry.kind == "file" and is_read(name, entry.name):
            limit = MAX_TEMPLATE_BYTES if kind else MAX_PACK_BYTES
            reading = read_entry(pack.tree, entry, limit, kind, example=not kind)
            pack.recognised = pack.recognised or (kind is not None and _is_mizans(reading))
            _add(pack, reading)


WRONG_FOLDER = Rule(
    "wrong-folder",
    "warning",
    "A document is not in the folder for its kind.",
    "Templates are read from `templates/` and sets from `evalsets/`, so it would never run.",
    bad="acme/mizan-pack.yaml\nacme/templates/tone.yaml\nacme/templates/suite.yaml  (a set)",
    good="acme/mizan-pack.yaml\nacme/templates/tone.yaml\nacme/evalsets/suite.yaml  (a set)",
    setting="files",
)


def _report_misplaced(pack: Pack) -> None:
    """Templates and sets beside the manifest, or in a folder such as `template/`."""
    entries = visible_entries(pack.tree, pack.path)
    for folder in [each for each in entries if each.kind == "folder" and each.name not in DEFINITION_FOLDERS]:
        if nearest(folder.name, DEFINITION_FOLDERS):
            entries += visible_entries(pack.tree, folder.path)
    homes = {kind: name for name, kind in DEFINITION_FOLDERS.items()}
    for entry in entries:
        if entry.kind == "file" and is_yaml(entry.name) and entry.name not in MANIFESTS:
            for first in read_entry(pack.tree, entry, MAX_TEMPLATE_BYTES).documents[:1]:
                if home := homes.get(first.kind):
                    message = f"this file is not read as a part of the pack; move it to `{home}/`"
                    pack.problems.append(first.diagnose(WRONG_FOLDER.fault(("kind",), message)))


def _add(pack: Pack, reading: Reading) -> None:
    pack.documents += reading.documents
    pack.problems += reading.problems


def _is_mizans(reading: Reading) -> bool:
    """By what its documents say of themselves, or where they are broken, by its text."""
    if reading.problems and _MARK.search(reading.file.text.replace("\0", "")):
        return True
    mappings = (each.data for each in reading.documents if isinstance(each.data, dict))
    return any(
        str(data.get("apiVersion")).startswith("mizan.") or data.get("kind") in DECLARED_KINDS
        for data in mappings
    )


def _declared_name(pack: Pack) -> str:
    """The manifest's name, or without one the namespace of the first id."""
    if pack.manifest:
        return metadata_text(pack.manifest, "name")
    return next(
        (name for each in pack.documents if (name := metadata_text(each, "id").rpartition("/")[0])), ""
    )
