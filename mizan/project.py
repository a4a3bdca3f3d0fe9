"""`mizan.toml`: what a team shares. It may be a stranger's, so it names no judge, address or key."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from mizan.errors import ConfigError, InputError
from mizan.messages import command
from mizan.sources.tree import Source
from mizan.sources.workspace import find_git_root
from mizan.text import decode, late_pattern, nearest, shortened, suggest

FILE_NAME = "mizan.toml"
VERSION = 1
LINT_KEYS = ("select", "ignore", "exclude")
_PRICE_KEYS = ("input", "output")
_PRICE_FORM = "write US dollars for a million tokens, as `{ input = 0.25, output = 1.5 }`"
_DEAREST = 1_000_000
_PERSONAL = late_pattern(r"judge|model|key|url|endpoint|token|header", re.IGNORECASE)
_OUTSIDE = late_pattern(r"^([/~]|[A-Za-z]:)|(^|/)\.\.(/|$)")


class ProjectSettings(NamedTuple):
    label: str = FILE_NAME
    folder: str = ""
    """Where the file is, in its tree."""
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    prices: Mapping[str, tuple[float, float]] = {}
    """By model, US dollars for a million tokens of input, and of output."""

    def excludes(self, path: str) -> bool:
        """Whether a pattern matches this path of the tree, or a folder around it."""
        names = path.removeprefix(self.folder).strip("/").split("/")
        return any(_matches(each.split("/"), names) for each in self.exclude)


def settings_folder(source: Source, workspace: Path) -> str | None:
    """The nearest workspace around `source` that has the file. A pack's own folder is never one."""
    tree, root, folder = source.tree, source.root, source.path
    while True:
        if tree.entry(posixpath.join(folder, FILE_NAME)) and (
            tree.entry(posixpath.join(folder, "packs"))
            or (root is not None and root / folder == workspace)
            or (not folder and (root is None or find_git_root(root)))
        ):
            return folder
        if not folder:
            return None
        folder = posixpath.dirname(folder)


def read_settings(source: Source, folder: str | None) -> ProjectSettings:
    if folder is None:
        return ProjectSettings()
    import tomllib

    path = posixpath.join(folder, FILE_NAME)
    label = source.tree.label(path)
    text = decode(source.tree.read(path), label)
    try:
        return _settings(tomllib.loads(text))._replace(label=label, folder=folder)
    except (ValueError, RecursionError) as error:
        remedy = "put text and model names in straight quotes, and write paths with `/`"
        raise ConfigError(f"{label} is not valid TOML: {error}", remedy, code="bad-setting") from None
    except (ConfigError, InputError) as error:
        raise error.at(label) from None


def _settings(data: dict[str, Any]) -> ProjectSettings:
    version = data.get("version", VERSION)
    if type(version) is int and version > VERSION:
        raise InputError(f"it has version {version}, for a newer Mizan", "upgrade Mizan", code="newer-format")
    if type(version) is not int or version != VERSION:
        raise _wrong("`version`", version, f"write `version = {VERSION}`, or leave it out")
    _require_known(data, ("version", "lint", "prices"), "")
    lint, prices = _table(data, "lint"), _table(data, "prices")
    _require_known(lint, LINT_KEYS, " in `[lint]`")
    select, ignore, exclude = (_texts(lint, key) for key in LINT_KEYS)
    return ProjectSettings(
        select=select, ignore=ignore, exclude=tuple(map(_pattern, exclude)), prices=dict(_prices(prices))
    )


def _require_known(table: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    for key in (each for each in table if each not in known):
        remedy = suggest(key, known)
        if not place and key in LINT_KEYS:
            remedy = "put it under `[lint]`"
        elif place and key == "version":
            remedy = "put it at the top of the file"
        elif _PERSONAL.search(key) and not nearest(key, known):
            remedy = "a judge, its address and its key are each user's own; use " + command("config set")
        raise ConfigError(f"there is no key `{shortened(key, 60)}`{place}", remedy, code="bad-setting")


def _table(data: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := data.get(key, {}), dict):
        raise _wrong(f"`{key}`", table, f"write `[{key}]`, with its keys on the lines below")
    return table


def _texts(lint: Mapping[str, Any], key: str) -> tuple[str, ...]:
    given = lint.get(key, [])
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) and each.strip() for each in texts):
        raise _wrong(f"`{key}`", given, "give a list of texts in quotes")
    return tuple(each.strip() for each in texts)


def _pattern(text: str) -> str:
    if _OUTSIDE.search(pattern := text.replace("\\", "/")):
        raise _wrong("`exclude`", text, f"give a path inside the workspace, from the folder of {FILE_NAME}")
    if pattern.startswith("!"):
        raise _wrong("`exclude`", text, "`!` takes nothing back here, so list only what to leave out")
    return posixpath.normpath(pattern)


def _matches(pattern: Sequence[str], names: Sequence[str]) -> bool:
    """`*` stays within a name, and `**` stands for any number of folders."""
    reached = {0}
    for part in (each for each in pattern if each != "."):
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return bool(reached)


def _prices(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, tuple[float, float]]]:
    for key, given in table.items():
        model = prefix + key
        subject = f"the price of `{shortened(model, 60)}`"
        if not isinstance(given, dict) or not given:
            raise _wrong(subject, given, _PRICE_FORM)
        # Without quotes, TOML reads `gpt-4.1` as the key `1` of a table `gpt-4`.
        longer = {name: each for name, each in given.items() if isinstance(each, dict)}
        yield from _prices(longer, f"{model}.")
        if price := {name: each for name, each in given.items() if name not in longer}:
            _require_known(price, _PRICE_KEYS, f" in {subject}")
            for name in _PRICE_KEYS:
                if name not in price:
                    raise ConfigError(f"{subject} has no `{name}`", _PRICE_FORM, code="bad-setting")
                if type(price[name]) not in (int, float) or not 0 <= price[name] <= _DEAREST:
                    raise _wrong(f"`{name}` in {subject}", price[name], _PRICE_FORM)
            yield model, (price["input"], price["output"])


def _wrong(subject: str, value: object, remedy: str) -> ConfigError:
    return ConfigError(f"{subject} can't be {shortened(repr(value), 60)}", remedy, code="bad-setting")
