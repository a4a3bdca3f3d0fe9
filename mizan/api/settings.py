"""Reading and changing the user's settings."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from mizan.config import (
    DECLARED_JUDGES,
    JUDGES,
    KEYS,
    Setting,
    config_file,
    find_key,
    store,
)
from mizan.context import Context
from mizan.errors import ConfigError, MizanError
from mizan.messages import command

__all__ = [
    "DECLARED_JUDGES",
    "JUDGES",
    "KEYS",
    "Setting",
    "Settings",
    "keep_model_with",
    "needs_setup",
    "read_settings",
    "set_setting",
    "unset_setting",
]


class Settings(NamedTuple):
    file: Path
    judge: str | None
    """The one that a run would use."""
    values: tuple[Setting, ...]
    problems: tuple[str, ...]
    is_chosen: bool
    """False where there is no judge, or only the embedded one for want of another."""

    def to_json(self) -> dict[str, Any]:
        values = {
            each.key.name: {"value": each.shown, "source": each.source, "variable": each.variable}
            for each in self.values
        }
        return {"file": str(self.file), "judge": self.judge, "settings": values, "problems": self.problems}


def read_settings(context: Context) -> Settings:
    # Late, since every command reads `JUDGES` from here, and this loads the kinds.
    from mizan.judges.choose import chosen_judge, configured_judge

    config = context.config()
    values = tuple(config.settings.values())
    problems = tuple(map(str, filter(None, [config.file_problem, *(each.problem for each in values)])))
    usable = not config.file_problem and not config.settings["judge"].problem
    judge = configured_judge(config) if usable else None
    return Settings(config_file(), judge, values, problems, is_chosen=usable and bool(chosen_judge(config)))


def needs_setup(context: Context) -> bool:
    try:
        return not read_settings(context).is_chosen
    except (MizanError, OSError):
        return True


def keep_model_with(context: Context, judge: str) -> None:
    """Make a saved `default-model` that judge's own, so that it doesn't follow a change of judge."""
    saved = context.config().settings["default-model"]
    if saved.source == "file":
        store(DECLARED_JUDGES[judge].model_key, saved.value)
        store(saved.key, None)


def set_setting(context: Context, name: str, value: str) -> Setting:
    """Save a value, and return the setting as it now applies, which the environment may still decide."""
    key, value = find_key(name), value.strip()
    if not value or not value.isprintable():
        remedy = "to remove one, run " + command("config unset", key.name)
        raise ConfigError("a value is one line of text", remedy, code="bad-setting")
    if problem := Setting(key, value, "flag").problem:
        raise problem
    store(key, str(context.path(Path(value).expanduser()).absolute()) if key.name == "pack-cache" else value)
    return context.config().settings[key.name]


def unset_setting(context: Context, name: str) -> tuple[bool, Setting]:
    """Whether a value had been saved, and the setting as it now applies."""
    key = find_key(name)
    return store(key, None), context.config().settings[key.name]
