"""Reads git's settings files."""

import os
import re
from collections.abc import Iterator

from approvals.rules.facts.surroundings import Surroundings, Unknown
from approvals.rules.model.repository import Repository, parse_config

_WANTED = ("push.", "remote.", "branch.", "url.", "extensions.refstorage")
_MOST_INCLUDES = 4
_MOST_KEYS_IN_VARIABLES = 1000


def all_settings(folders: Repository, around: Surroundings) -> dict[str, list[str]]:
    """Those that bear on a fact, each with its values in git's order."""
    around.require_unchanged("repository")
    if _are_set_by_variables(around):
        raise Unknown
    settings: dict[str, list[str]] = {}
    for path in _files(folders, around):
        for key, value in _settings_in(path, around):
            settings.setdefault(key, []).append(value)
    if "extensions.refstorage" in settings:
        raise Unknown
    return settings


def _are_set_by_variables(around: Surroundings) -> bool:
    count = int(re.sub(r"\D", "", around.variable("GIT_CONFIG_COUNT")) or 0)
    if around.variable("GIT_CONFIG_PARAMETERS") or count > _MOST_KEYS_IN_VARIABLES:
        return True
    keys = (around.variable(f"GIT_CONFIG_KEY_{number}") for number in range(count))
    return any(key.lower().startswith(_WANTED) for key in keys)


def _files(folders: Repository, around: Surroundings) -> list[str]:
    home = around.variable("HOME") or around.context.home
    shared = around.variable("XDG_CONFIG_HOME") or f"{home}/.config"
    chosen = around.variable("GIT_CONFIG_GLOBAL")
    return [
        around.variable("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        *([chosen] if chosen else [f"{shared}/git/config", f"{home}/.gitconfig"]),
        f"{folders.common}/config",
        f"{folders.own}/config.worktree",
    ]


def _settings_in(path: str, around: Surroundings, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Unknown if a file is oddly written, or a setting only may hold."""
    settings = parse_config(around.file(path) or "")
    if settings is None or depth > _MOST_INCLUDES:
        raise Unknown
    for key, value in settings:
        if key.startswith(_WANTED):
            yield key, value
        if not key.startswith("include"):
            continue
        other = value if value.startswith("~/") else os.path.join(os.path.dirname(path), value)
        for included in _settings_in(other, around, depth + 1):
            if key != "include.path":
                raise Unknown
            yield included
