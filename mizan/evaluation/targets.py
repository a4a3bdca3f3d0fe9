"""What to run: a template or set that was named, or what a source's cases name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mizan.checks.hidden import explained, hiding_errors
from mizan.context import Context, Location
from mizan.diagnostics import Diagnostic, InvalidPackError
from mizan.errors import InputError, SourceError
from mizan.evaluation.options import Options
from mizan.messages import option
from mizan.packs.discovery import Catalog, NoPackError, discover
from mizan.packs.library import Library
from mizan.packs.model import ID, NAME, Case, Definition, EvalSet, Template
from mizan.packs.pack import PACKS, YAML_SUFFIXES, Pack
from mizan.text import suggest

Subject = Template | EvalSet


class Target(NamedTuple):
    catalog: Catalog
    named: Subject | None = None

    def subject(self) -> Subject:
        """What runs on inputs that don't say what they are for."""
        if subject := self.named or _only_subject(self.catalog.packs):
            return subject
        ids = [each.id for each in _subjects(self.catalog.packs)]
        if not ids:
            cause = f"{self.catalog.source.title} has no template or set to run"
            raise explained(InputError(cause, code="wrong-target"), self.catalog)
        lines = "".join(f"\n  {each}" for each in ids[:50]) + ("\n  …" if len(ids) > 50 else "")
        raise InputError(
            f"{self.catalog.source.title} has several things to run",
            "name one with " + option("metric") + f":{lines}",
            code="ambiguous-target",
        )

    @property
    def name(self) -> str:
        return self.named.id if self.named else self.catalog.source.name

    def packs(self) -> list[Pack]:
        """Those whose cases count."""
        home = [self.catalog.pack_of(self.named)] if self.named else []
        return list(dict.fromkeys([*home, *self.catalog.packs]))

    def cases(self) -> Iterator[tuple[Case, Pack, str | None]]:
        """Its own cases, each with its pack and the id that it runs; None where that is unclear."""
        for pack in self.packs():
            only = _only_subject([pack])
            for case in pack.cases:
                metric = case.metric or (only.id if only else None)
                if metric == self.named.id if self.named else self._in_focus(case):
                    yield case, pack, metric

    def _in_focus(self, case: Case) -> bool:
        focus = self.catalog.focus
        named_cases = focus and case.document and f"{case.document.file.path}/".startswith(f"{focus}/")
        return bool(named_cases) or not focus or "examples" not in focus.split("/")[-2:]


def find_target(catalog: Catalog, id: str | None = None, *, only_sets: bool = False) -> Target:
    try:
        return _target_in(catalog, id, only_sets)
    except InputError as error:
        raise (error if error.code == "ambiguous-target" else explained(error, catalog, id)) from None


def _target_in(catalog: Catalog, id: str | None, only_sets: bool) -> Target:
    if id is not None:
        return Target(catalog, _find(catalog, id, only_sets))
    definitions = _subjects(catalog.packs)
    in_file = [each for each in definitions if each.document.file.path == catalog.source.path]
    sets = [each for each in in_file or definitions if isinstance(each, EvalSet)]
    if only_sets and len(sets) != 1:
        fix = (
            f"name one by its id: {suggest('', [each.id for each in sets])}" if sets else "name a set's file"
        )
        raise InputError(
            f"{catalog.source.title} holds {'several sets' if sets else 'no set'}",
            fix,
            code="ambiguous-target" if sets else "wrong-target",
        )
    if only_sets:
        return Target(catalog, sets[0])
    # A one-file pack with a single template is still a pack: all its cases run, whatever they name.
    whole_pack = any(pack.one_file and (pack.manifest or pack.cases) for pack in catalog.packs)
    return Target(catalog, in_file[0] if len(in_file) == 1 and not whole_pack else None)


def _find(catalog: Catalog, id: str, only_sets: bool) -> Subject:
    if only_sets:
        sets = {each.id: each for pack in catalog.packs for each in pack.sets}
        if id not in sets and isinstance(catalog.find(id), Template):
            raise InputError(
                f"{id} is a template, not a set", "give it without " + option("eval_set"), code="wrong-target"
            )
        if id not in sets:
            raise InputError(f"no set or file is named `{id}`", f"{suggest(id, sets)}", code="unknown-name")
        return sets[id]
    if found := catalog.find(id):
        return found
    by_slug = _id_ending_in(catalog, id)
    fix = f"did you mean `{by_slug}`?" if by_slug else suggest(id, catalog.ids())
    raise InputError(
        f"no template or set in {catalog.source.title} has the id `{id}`", f"{fix}", code="unknown-name"
    )


def _subjects(packs: list[Pack]) -> list[Subject]:
    return [
        *(each for pack in packs for each in pack.sets),
        *(each for pack in packs for each in pack.templates),
    ]


def _only_subject(packs: list[Pack]) -> Subject | None:
    """The one set, or where there is no set, the one template."""
    subjects = _subjects(packs)
    candidates = [each for each in subjects if isinstance(each, EvalSet)] or subjects
    return candidates[0] if len(candidates) == 1 else None


def resolve_target(context: Context, options: Options) -> Target:
    """A source, an id in the workspace, or what a program holds."""
    target, metric, eval_set = options.target, options.metric, options.eval_set

    def catalog_of(place: Location | Library | None) -> Catalog:
        if isinstance(place, Library):
            return place._catalog
        return discover(context.open(place, options.ref, options.offline))

    is_named = isinstance(target, Definition) or _is_id(context, target)
    if sum([metric is not None, eval_set is not None, is_named]) > 1:
        ways = "give one of an id, " + option("metric") + " and " + option("eval_set")
        raise InputError("more than one thing to run is named", ways, code="conflicting-options")
    if isinstance(target, Definition):
        return _loaded_target(target)
    if eval_set is not None:
        set_id = str(eval_set) if _is_id(context, eval_set) else None
        if target and not set_id:
            ways = "give " + option("eval_set") + " alone, or with the set's id"
            raise InputError("a set's file says which pack it is in", ways, code="conflicting-options")
        return find_target(catalog_of(target if set_id else eval_set), set_id, only_sets=True)
    if not is_named:
        return find_target(catalog_of(_bare_word(context, target, options.ref) or target), metric)
    try:
        return find_target(catalog_of(None), str(target))
    except (InputError, NoPackError) as no_such_id:
        # `packs/brand` looks like an id too, and may be a path at `ref`, or a slip for one.
        try:
            return find_target(catalog_of(target), None)
        except SourceError as no_such_path:
            is_path = context.path(str(target).partition("/")[0]).is_dir()
            raise (no_such_path if is_path else no_such_id) from None


def require_readable(catalog: Catalog) -> None:
    """For when what runs depends on what is found, since a faulty file could hide a template."""
    refuse_to_run(catalog.source.title, hiding_errors(catalog))


def refuse_to_run(name: str, diagnostics: Iterable[Diagnostic]) -> None:
    if found := [replace(each, severity="error") for each in diagnostics]:
        raise InvalidPackError(
            f"{name} can't run until {'that is' if len(found) == 1 else 'those are'} mended", found
        )


def _loaded_target(subject: Subject) -> Target:
    """A result names the file and the spec that made it, so a copy that was changed in memory can't run."""
    library = getattr(subject.document, "library", None)
    if not isinstance(library, Library) or library.get(subject.id) != subject:
        cause = f"this {subject.id} is not as `load` gave it"
        remedy = "load it from its file in this process, and make any change in that file"
        raise InputError(cause, remedy, code="wrong-target")
    return Target(library._catalog, library.get(subject.id))


def _bare_word(context: Context, name: object, ref: str | None) -> Path | None:
    """A bare word that is no path may be one of the workspace's packs, or a slip for an id."""
    if not isinstance(name, str) or not NAME.fullmatch(name) or os.path.lexists(context.path(name)):
        return None
    places = (context.root / PACKS / f"{name}{ending}" for ending in ("", *YAML_SUFFIXES))
    pack = next((each for each in places if each.exists()), None)
    if not (pack or ref) and (id := _own_id_ending_in(context, name)):
        cause = f"`{name}` is neither a path nor a whole id"
        raise SourceError(cause, f"did you mean `{id}`?", code="missing-source")
    return pack


def _own_id_ending_in(context: Context, slug: str) -> str | None:
    with suppress(SourceError):
        return _id_ending_in(discover(context.open(None, None, True)), slug)
    return None


def _id_ending_in(catalog: Catalog, slug: str) -> str | None:
    return next((each for each in catalog.ids() if each.endswith(f"/{slug}")), None)


def _is_id(context: Context, name: object) -> bool:
    return isinstance(name, str) and bool(ID.fullmatch(name)) and not os.path.lexists(context.path(name))
