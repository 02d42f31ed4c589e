"""Gemini CLI. Its `ask` hangs a headless run, which a hook cannot tell from an attended one."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from approvals.policy.locations import is_within
from approvals.rules.model.call import Call
from approvals.runner.hosts.events import BadInput, Event, Fields, PastCall, Session, Stage, need
from approvals.runner.hosts.host import TIMEOUT_SECONDS, Host, Permission, Tool, home_of
from approvals.runner.hosts.settings import Setup, at, read_settings

# JavaScript's white space, which is not quite Python's.
_BLANKS = re.compile(r"(?:[^\S\x1c-\x1f\x85]|\ufeff)+")
_URL_START = re.compile(r"(?<![a-z])[a-z]+://", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?\[{(]")


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    stages = {"BeforeTool": Stage.BEFORE}
    tools = {
        "run_shell_command": Tool("shell", command="command"),
        "read_file": Tool("read_file", path="file_path"),
        "write_file": Tool("write_file", path="file_path"),
        "replace": Tool("edit_file", path="file_path"),
        "list_directory": Tool("list_dir", path="dir_path"),
        "glob": Tool("glob", path="dir_path", pattern="pattern"),
        "grep_search": Tool("grep", path="dir_path", pattern="pattern"),
        "search_file_content": Tool("grep", path="dir_path", pattern="pattern"),
        "invoke_agent": Tool("task", prompt="prompt"),
    }
    bookkeeping = frozenset(
        {"ask_user", "enter_plan_mode", "exit_plan_mode", "complete_task", "get_internal_docs"}
        | {"write_todos", "update_topic", "tracker_add_dependency", "tracker_create_task"}
        | {"tracker_get_task", "tracker_list_tasks", "tracker_update_task", "tracker_visualize"}
    )
    project_variable = "GEMINI_PROJECT_DIR"
    settings_name = "settings.json"
    folder_variable = "GEMINI_CLI_HOME"
    managed_settings = (
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    )
    events = tuple(stages)
    handler_options = {"name": "approvals", "timeout": TIMEOUT_SECONDS * 1000}
    next_step = "Start a new Gemini CLI session. It runs hooks only in folders that you trust."

    def calls(self, event: Event) -> list[Call]:
        if mcp := need(event.fields, "mcp_context", dict, {}):
            server, tool = need(mcp, "server_name", str), need(mcp, "tool_name", str)
            return [Call(f"mcp__{server}__{tool}", event.input)]
        if event.tool == "web_fetch":
            return [Call("web_fetch", {"url": _urls(event.input)})]
        if event.tool == "read_many_files":
            return [Call("grep", {"path": path}) for path in _roots(event.input.get("include"))]
        return super().calls(event)

    def folder(self, event: Event) -> str:
        if event.tool != "run_shell_command" or event.fields.get("mcp_context"):
            return event.cwd
        return os.path.normpath(os.path.join(event.cwd, need(event.input, "dir_path", str, ".")))

    def reply(self, event: Event, permission: Permission | None, reason: str) -> Fields | None:
        return {"decision": permission, "reason": reason} if permission else None

    def user_folder(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get(self.folder_variable) or home_of(environ), ".gemini")

    def warnings(self, setup: Setup) -> Iterator[str]:
        yield from super().warnings(setup)
        names = [entry.handler.get("name") or entry.handler["command"] for _, entry in setup.hooks]
        for path, file in setup.files.items():
            if at(file, "hooksConfig", "enabled") is False:
                yield f"{path}: `hooksConfig.enabled` turns the hook off"
            disabled = at(file, "hooksConfig", "disabled")
            if isinstance(disabled, list) and any(name in disabled for name in names):
                yield f"{path}: `hooksConfig.disabled` turns the hook off"
        if not _trusts_project(setup):
            yield f"Gemini CLI does not trust {setup.project}, so it runs no hooks there"

    def past_calls(self, line: Fields, session: Session) -> list[PastCall] | None:
        if line.get("type") == "gemini":
            calls = line.get("toolCalls") or ()
            return [PastCall(call["id"], _as_ours(call["name"]), call["args"]) for call in calls]
        is_talk = line.get("type") in ("user", "info", "warning", "error")
        is_talk = is_talk and not line.keys() & {"command", "tool"}
        return [] if is_talk or line.keys() & {"$set", "$rewindTo"} else None


def _urls(given: Fields) -> list[object]:
    """Gemini fetches each word of the prompt that is a URL."""
    urls: list[object] = [given["url"]] if given.get("url") else []
    for word in _BLANKS.split(str(given.get("prompt", ""))):
        if start := _URL_START.search(word):
            urls.append(word[start.start() :].rstrip(".,;:!?)>\"'`"))
    return urls


def _roots(patterns: object) -> list[str]:
    """Each pattern's path up to its first wildcard."""
    if not (isinstance(patterns, list) and patterns and all(isinstance(p, str) for p in patterns)):
        raise BadInput("`include` is not a list of paths")
    roots = []
    for pattern in patterns:
        fixed, *rest = _WILDCARD.split(pattern, maxsplit=1)
        if rest and ".." in rest[0]:
            raise BadInput("a pattern in `include` has `..` after a wildcard")
        roots.append(os.path.dirname(fixed) if rest else fixed)
    return list(dict.fromkeys(roots))


def _as_ours(tool: str) -> str:
    is_mcp = tool.startswith("mcp_") and not tool.startswith("mcp__")
    return "__".join(tool.split("_", 2)) if is_mcp else tool


def _trusts_project(setup: Setup) -> bool:
    if (said := setup.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return said == "true"
    above = [file for path, file in setup.files.items() if not setup.is_from_project(path)]
    if any(at(file, "security", "folderTrust", "enabled") is False for file in above):
        return True
    levels = read_settings(setup.user.with_name("trustedFolders.json"))
    covering = [
        folder
        for folder, level in levels.items()
        if is_within(
            setup.project,
            os.path.realpath(os.path.dirname(folder) if level == "TRUST_PARENT" else folder),
        )
    ]
    return bool(covering) and levels[max(covering, key=len)] != "DO_NOT_TRUST"
