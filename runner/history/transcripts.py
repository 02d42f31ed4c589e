"""Finds the tool calls in transcripts of Claude Code, Codex and Gemini CLI."""

import json
import os
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from approvals.policy.locations import git_work_tree
from approvals.runner.history.entries import Entry
from approvals.runner.hosts.payloads import Payload, calls_of, folder_of
from approvals.runner.hosts.table import CLAUDE, CODEX, GEMINI, Host

Line = dict[str, Any]

# The lines that hold no call, and name no session by which to know them.
_TALK = ("summary", "file-history-snapshot", "user", "info", "warning", "error")


class Transcript:
    """One file. A resumed session repeats calls in another, so `seen` is shared between files."""

    def __init__(self, seen: set[int]) -> None:
        self._seen = seen
        self._run: str | None = None
        self._cwd: str | None = None
        self._workspace: str | None = None

    def read(self, line: Line) -> list[Entry] | None:
        """None if the line is no transcript's. One of a strange shape raises what it happens to."""
        kind = line.get("type")
        if kind and isinstance(line.get("payload"), dict):
            return self._of_codex(line["payload"], kind)
        if kind == "gemini":
            return [
                entry for call in line.get("toolCalls") or () for entry in self._of_gemini(call)
            ]
        if "sessionId" in line:
            self._run = line["sessionId"]
            self._move_to(line.get("cwd"))
            return list(self._of_claude(line["message"])) if kind == "assistant" else []
        is_talk = kind in _TALK and not line.keys() & {"command", "tool"}
        return [] if is_talk or line.keys() & {"$set", "$rewindTo"} else None

    def _of_claude(self, message: Line) -> Iterator[Entry]:
        for block in message["content"]:
            if (
                isinstance(block, dict)
                and block["type"] == "tool_use"
                and self._is_new(block["id"])
            ):
                yield from self._entries(CLAUDE, block["name"], block["input"])

    def _of_gemini(self, call: Line) -> list[Entry]:
        name = call["name"]
        if name.startswith("mcp_") and not name.startswith("mcp__"):
            name = "__".join(name.split("_", 2))
        return self._entries(GEMINI, name, call["args"]) if self._is_new(call["id"]) else []

    def _of_codex(self, payload: Line, kind: str) -> list[Entry]:
        """A command appears as a call, as a finished item, or as both under one id."""
        if kind in ("session_meta", "turn_context"):
            self._run = self._run or payload.get("id")
            self._move_to(payload.get("cwd"))
        folder = None
        match payload:
            case {"type": "function_call", "name": "exec_command", "call_id": id}:
                arguments = json.loads(payload["arguments"])
                name, given, folder = (
                    "Bash",
                    {"command": arguments["cmd"]},
                    arguments.get("workdir"),
                )
            case {"type": "function_call", "name": name, "call_id": id} if name != "write_stdin":
                given = json.loads(payload["arguments"])
            case {"type": "custom_tool_call", "name": "apply_patch" as name, "call_id": id}:
                given = {"command": payload["input"]}
            case {"type": "item_completed", "item": {"type": "CommandExecution", "id": id} as item}:
                name, given = "Bash", {"command": _shell_text(item["command"])}
                folder = unquote(item["cwd"].removeprefix("file://"))
            case _:
                return []
        return self._entries(CODEX, name, given, folder) if self._is_new(id) else []

    def _entries(
        self, host: Host, name: str, given: Line, within: str | None = None
    ) -> list[Entry]:
        cwd = os.path.join(os.getcwd(), self._cwd or "", within or "")
        payload = Payload(hook_event_name=host.events[0], tool_name=name, tool_input=given, cwd=cwd)
        folder = os.path.normpath(folder_of(payload, host))
        return [
            Entry(call, folder, self._workspace, run=self._run) for call in calls_of(payload, host)
        ]

    def _move_to(self, cwd: str | None) -> None:
        """A `cd` never moves the workspace."""
        if cwd:
            self._workspace = self._workspace or git_work_tree(cwd) or cwd
            self._cwd = cwd

    def _is_new(self, id: str) -> bool:
        # Short ids, such as `call_0`, are unique only within their session.
        key = hash((id, self._run if len(id) < 20 else None))
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _shell_text(words: list[str]) -> str:
    is_script = len(words) == 3 and words[1] in ("-c", "-lc") and words[0].endswith("sh")
    return words[2] if is_script else shlex.join(words)
