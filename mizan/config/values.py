"""The value of each setting, and where it came from."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mizan.config.catalog import KEYS, find_key
from mizan.config.keys import TRUE_WORDS, Key
from mizan.config.store import config_file, read_lines
from mizan.errors import ConfigError, InputError
from mizan.messages import option
from mizan.text import late_pattern

# Up to the last `@`, since a password may hold `/`. Without a scheme, only `user:password@` is a login.
_LOGIN = late_pattern(r"^([a-z+]+://|(?=[^@{]*:)).*@", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Setting:
    key: Key
    value: str | None = field(repr=False)
    source: Literal["flag", "environment", "file", "default"]
    variable: str | None = None

    @property
    def shown(self) -> str | None:
        """The value with any secret hidden, one inside a URL too."""
        if self.value is None:
            return None
        return "********" if self.key.secret else _LOGIN.sub(r"\1********@", self.value)

    @property
    def problem(self) -> ConfigError | None:
        advice = self.value is not None and self.key.check(self.value)
        if not advice:
            return None
        where = {"environment": f" (from ${self.variable})", "file": f" (from {config_file()})"}
        cause = f"`{self.shown}` is not a valid {self.key.name}{where.get(self.source, '')}"
        return ConfigError(cause, advice, code="bad-setting")


class Config(NamedTuple):
    """A bad value is an error when it is used, so that it stops no command that doesn't need it."""

    settings: Mapping[str, Setting]
    unreadable_lines: tuple[int, ...] = ()
    folder: Path = Path()
    """Where a relative path in a value starts."""

    def get(self, key: str) -> str | None:
        if problem := self.file_problem or self.settings[key].problem:
            raise problem
        return self.settings[key].value

    def is_set(self, key: str) -> bool:
        return self.settings[key].source != "default"

    def enabled(self, key: str) -> bool:
        return (self.get(key) or "").lower() in TRUE_WORDS

    def number(self, key: str) -> float:
        return float(self.get(key) or 0)

    @property
    def pack_cache(self) -> Path | None:
        folder = self.get("pack-cache")
        return self.folder / Path(folder).expanduser() if folder else None

    @property
    def file_problem(self) -> ConfigError | None:
        if not self.unreadable_lines:
            return None
        cause = f"{config_file()}:{self.unreadable_lines[0]}: this line is not NAME=value"
        return ConfigError(cause, "mend or remove it", code="bad-setting")


def load_config(flags: Mapping[str, str | None] | None = None, folder: Path | None = None) -> Config:
    lines = read_lines()
    stored = {line.key: line.value or "" for line in lines if line.key}
    settings = {name: _resolve(key, (flags or {}).get(name), stored) for name, key in KEYS.items()}
    return Config(settings, tuple(line.original.line for line in lines if line.error), folder or Path())


def checked_settings(given: Mapping[str, object]) -> dict[str, str]:
    """A program's settings, as text under their own names. One that is None or empty is left out."""
    if not isinstance(given, Mapping):
        cause = option("settings") + f" takes a mapping, not {type(given).__name__}"
        raise InputError(cause, code="bad-option")
    checked: dict[str, str] = {}
    for name, value in given.items():
        try:
            key = find_key(str(name))
        except ConfigError as error:
            raise InputError(error.cause, error.remedy, code="bad-setting") from None
        if isinstance(value, Mapping) and key.takes_json:
            value = _as_json(key, value)
        if not isinstance(value, str | int | float | os.PathLike | None):
            cause = f"{key.name} takes text, a number, a boolean or a path, not {type(value).__name__}"
            raise InputError(cause, code="bad-setting")
        if not (text := _as_text(value)):
            continue
        if problem := Setting(key, text, "flag").problem:
            raise InputError(problem.cause, problem.remedy, code="bad-setting")
        if checked.setdefault(key.name, text) != text:
            raise InputError(f"{key.name} is given twice", "keep one", code="bad-setting")
    return checked


def _as_json(key: Key, value: Mapping[str, object]) -> str:
    try:
        return json.dumps(dict(value))
    except (TypeError, ValueError):
        raise InputError(f"{key.name} holds a value that is not JSON", code="bad-setting") from None


def _as_text(value: str | float | os.PathLike[str] | None) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value).strip()


def _resolve(key: Key, flag: str | None, stored: Mapping[str, str]) -> Setting:
    if flag:
        return Setting(key, flag, "flag")
    for values in (os.environ, stored):
        for variable in key.variables:
            if value := values.get(variable, "").strip():
                return Setting(key, value, "file" if values is stored else "environment", variable)
    return Setting(key, key.default, "default")
