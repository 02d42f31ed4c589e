"""Finds what would turn an installed hook off, or let it fail open, without a word."""

import os
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from approvals.policy.locations import is_within
from approvals.runner.hosts.settings import (
    BadSettings,
    Entry,
    Settings,
    entries,
    matches_every_tool,
    read_settings,
)
from approvals.runner.hosts.table import CLAUDE, CODEX, Host

_CODEX_EVENT_KEYS = {"PreToolUse": "pre_tool_use", "PermissionRequest": "permission_request"}


@dataclass(frozen=True)
class Setup:
    """A host's settings files that exist, as seen from one project."""

    host: Host
    project: str
    environ: Mapping[str, str]
    files: dict[Path, Settings]

    @property
    def hooks(self) -> list[tuple[Path, Entry]]:
        return [(path, entry) for path, file in self.files.items() for entry in entries(file)]

    def is_managed(self, path: Path) -> bool:
        return str(path) in self.host.managed_settings

    def is_from_project(self, path: Path) -> bool:
        return path != self.host.user_settings(self.environ) and not self.is_managed(path)


def read_setup(host: Host, project: str, environ: Mapping[str, str]) -> Setup:
    """Raises BadSettings."""
    own = host.project_settings(project)
    paths = [*map(Path, host.managed_settings), host.user_settings(environ), own]
    paths += [own.with_name("settings.local.json")] if host is CLAUDE else []
    return Setup(host, project, environ, {p: read_settings(p) for p in paths if p.exists()})


def warnings(setup: Setup) -> Iterator[str]:
    """Raises BadSettings."""
    host = setup.host
    if all(entry.event != host.events[0] for _, entry in setup.hooks):
        yield f"there is no {host.events[0]} hook, so most calls go unseen"
    for path, entry in setup.hooks:
        again = f"run `approvals hook install {host.name}` again"
        if not matches_every_tool(entry.group):
            yield f"{path}: the matcher hides other tools from the hook; {again}"
        if "onFailure" in host.handler_options and entry.handler.get("onFailure") != "block":
            yield f'{path}: without "onFailure": "block", a failed hook lets a call run; {again}'
        timeout, needed = entry.handler.get("timeout"), host.handler_options["timeout"]
        if isinstance(timeout, int | float) and isinstance(needed, int) and timeout < needed / 2:
            yield f"{path}: the timeout can end the hook before it refuses; {again}"
        for key in ("async", "if"):
            if entry.handler.get(key):
                yield f"{path}: `{key}` lets calls run without the hook's answer; {again}"
    yield from (_claude if host is CLAUDE else _codex if host is CODEX else _gemini)(setup)


def _claude(setup: Setup) -> Iterator[str]:
    is_managed = any(setup.is_managed(path) for path, _ in setup.hooks)
    for path, file in setup.files.items():
        if file.get("disableAllHooks") and (setup.is_managed(path) or not is_managed):
            yield f"{path}: `disableAllHooks` turns the hook off"
        if file.get("allowManagedHooksOnly") and setup.is_managed(path) and not is_managed:
            yield f"{path}: `allowManagedHooksOnly` turns the hook off"
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        if setup.environ.get(name, "0") not in ("", "0", "false"):
            yield f"{name} is set, which turns hooks off"


def _codex(setup: Setup) -> Iterator[str]:
    user = setup.host.user_folder(setup.environ) / "config.toml"
    configs = {path: _read_toml(path) for path in (user, Path(setup.project, ".codex/config.toml"))}
    for path, config in configs.items():
        for feature in ("hooks", "codex_hooks"):
            if _at(config, "features", feature) is False:
                yield f"{path}: `features.{feature} = false` turns the hook off"
    trust = "start `codex` and trust it; `codex exec` skips it until then"
    for path, entry in setup.hooks:
        if setup.is_managed(path):
            continue
        key = ":".join(map(str, (path, _CODEX_EVENT_KEYS.get(entry.event), *entry.position)))
        if _at(configs[user], "hooks", "state", key, "enabled") is False:
            yield f"{user}: the {entry.event} hook is disabled"
        elif not _at(configs[user], "hooks", "state", key, "trusted_hash"):
            yield f"Codex does not trust the {entry.event} hook: {trust}"
        elif path.stat().st_mtime > user.stat().st_mtime:
            yield f"{path} changed after Codex trusted it: {trust}"
        project_trust = _at(configs[user], "projects", setup.project, "trust_level")
        if setup.is_from_project(path) and project_trust != "trusted":
            yield f"Codex does not trust this project, so it ignores {path}"


def _gemini(setup: Setup) -> Iterator[str]:
    names = [
        entry.handler.get("name") or shlex.join(entry.launcher + entry.arguments)
        for _, entry in setup.hooks
    ]
    for path, file in setup.files.items():
        if _at(file, "hooksConfig", "enabled") is False:
            yield f"{path}: `hooksConfig.enabled` turns the hook off"
        disabled = _at(file, "hooksConfig", "disabled")
        if isinstance(disabled, list) and any(name in disabled for name in names):
            yield f"{path}: `hooksConfig.disabled` turns the hook off"
    if not _gemini_trusts_project(setup):
        yield f"Gemini CLI does not trust {setup.project}, so it runs no hooks there"


def _gemini_trusts_project(setup: Setup) -> bool:
    if (said := setup.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return said == "true"
    above = [file for path, file in setup.files.items() if not setup.is_from_project(path)]
    if any(_at(file, "security", "folderTrust", "enabled") is False for file in above):
        return True
    levels = read_settings(setup.host.user_folder(setup.environ) / "trustedFolders.json")
    covering = [
        folder
        for folder, level in levels.items()
        if is_within(
            setup.project,
            os.path.realpath(os.path.dirname(folder) if level == "TRUST_PARENT" else folder),
        )
    ]
    return bool(covering) and levels[max(covering, key=len)] != "DO_NOT_TRUST"


def _read_toml(path: Path) -> Settings:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise BadSettings(f"{path}: not TOML: {error}") from error


def _at(settings: Any, *keys: str) -> object:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
