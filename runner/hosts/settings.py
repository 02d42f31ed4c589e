"""Finds, adds and removes our hook in a host's settings file."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from approvals.runner.errors import Failure

PROGRAM = "approvals-hook"

Settings = dict[str, Any]

_LONGEST_SHEBANG = 127
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


class BadSettings(Failure):
    kind = "invalid_settings"


class Entry(NamedTuple):
    """One handler of ours. `position` is its group's index and its own."""

    event: str
    position: tuple[int, int]
    group: Settings
    handler: Settings
    launcher: list[str]
    arguments: list[str]


class Setup(NamedTuple):
    """A host's settings files that exist, as seen from one project."""

    project: str
    environ: Mapping[str, str]
    files: dict[Path, Settings]
    user: Path
    managed: list[Path]

    @property
    def hooks(self) -> list[tuple[Path, Entry]]:
        return [(path, entry) for path, file in self.files.items() for entry in entries(file)]

    def is_from_project(self, path: Path) -> bool:
        return path != self.user and path not in self.managed


def launcher() -> list[str]:
    """The words that start this installation's hook, whatever the host's PATH is."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = os.pathsep.join(sysconfig.get_path("scripts", scheme) for scheme in schemes)
    script = shutil.which(PROGRAM, path=folders) or shutil.which(PROGRAM)
    if script is None:
        raise Failure(f"{PROGRAM} is missing: install approvals again")
    shebang_works = len(sys.executable) < _LONGEST_SHEBANG - 2 and " " not in sys.executable
    return [os.path.abspath(script)] if shebang_works else [sys.executable, script]


def read_settings(path: Path) -> Settings:
    """Empty for a missing file. Raises BadSettings."""
    return _parse(_without_comments(_read(path)), path)


def read_toml(path: Path) -> Settings:
    import tomllib

    try:
        return tomllib.loads(_read(path))
    except ValueError as error:
        raise BadSettings(f"{path}: not TOML: {error}") from error


def at(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def entries(settings: Settings) -> Iterator[Entry]:
    for event, groups in settings.get("hooks", {}).items():
        for index, group in _objects(groups):
            for place, handler in _objects(group.get("hooks")):
                words = _words(handler)
                names = [os.path.basename(word) for word in words[:2]]
                if names[:1] == [PROGRAM] or (names[1:] == [PROGRAM] and "python" in names[0]):
                    end = names.index(PROGRAM) + 1
                    yield Entry(event, (index, place), group, handler, words[:end], words[end:])


def install(path: Path, handlers: Mapping[str, Settings]) -> bool:
    """Makes these our only handlers, by event, and tells whether the file changed.

    An entry keeps its place, by which Codex remembers its trust.
    """
    text = _read(path)
    settings = _parse(_without_comments(text), path)
    missing, surplus = dict(handlers), []
    for entry in list(entries(settings)):
        if entry.event in missing and _matches_every_tool(entry.group):
            entry.handler.clear()
            entry.handler.update(missing.pop(entry.event))
        else:
            surplus.append(entry)
    for event, handler in missing.items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        if not isinstance(groups, list):
            raise BadSettings(f"{path}: `hooks.{event}` is not a list")
        groups.append({"matcher": "*", "hooks": [handler]})
    _remove(settings, surplus)
    if settings == _parse(_without_comments(text), path):
        return False
    if _without_comments(text) != text:
        ours = {event: [{"matcher": "*", "hooks": [one]}] for event, one in handlers.items()}
        by_hand = f"add this to `hooks`: {json.dumps(ours)}" if ours else f"remove {PROGRAM}"
        raise BadSettings(f"{path} has comments, which would be lost. Delete them, or {by_hand}")
    _save(path, text, settings)
    return True


def faults(entry: Entry, options: Mapping[str, Any]) -> Iterator[str]:
    """How an entry falls short of one that has these options."""
    if not _matches_every_tool(entry.group):
        yield "the matcher hides other tools from the hook"
    if "onFailure" in options and entry.handler.get("onFailure") != "block":
        yield 'without "onFailure": "block", a failed hook lets a call run'
    timeout = entry.handler.get("timeout")
    if isinstance(timeout, int | float) and timeout < options["timeout"] / 2:
        yield "the timeout can end the hook before it refuses"
    for key in ("async", "if"):
        if entry.handler.get(key):
            yield f"`{key}` lets calls run without the hook's answer"


def _matches_every_tool(group: Settings) -> bool:
    return group.get("matcher") in (None, "", "*", ".*")


def _remove(settings: Settings, unwanted: Sequence[Entry]) -> None:
    """Also removes the groups, events and `hooks` key that this leaves empty."""
    for entry in reversed(unwanted):
        groups = settings["hooks"][entry.event]
        del entry.group["hooks"][entry.position[1]]
        if not entry.group["hooks"]:
            del groups[entry.position[0]]
        if not groups:
            del settings["hooks"][entry.event]
        if not settings["hooks"]:
            del settings["hooks"]


def _objects(items: object) -> list[tuple[int, Settings]]:
    listed = enumerate(items) if isinstance(items, list) else ()
    return [(index, item) for index, item in listed if isinstance(item, dict)]


def _words(handler: Settings) -> list[str]:
    command, arguments = str(handler.get("command", "")), handler.get("args")
    if isinstance(arguments, list):
        return [command, *map(str, arguments)]
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise BadSettings(f"{path}: not UTF-8 text; save the file as UTF-8") from error


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _parse(text: str, path: Path) -> Settings:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise BadSettings(f"{path}:{error.lineno}: not JSON: {error.msg}") from error
    if not (isinstance(settings, dict) and isinstance(settings.get("hooks", {}), dict)):
        raise BadSettings(f"{path}: the settings, and `hooks` in them, must be JSON objects")
    return settings


def _save(path: Path, old: str, settings: Settings) -> None:
    """Keeps the file's indentation, line endings and mode, and any link that leads to it."""
    indent = re.search(r"^[ \t]+(?=\")", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_text(text, "utf-8", "backslashreplace", "\r\n" if "\r\n" in old else "\n")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
