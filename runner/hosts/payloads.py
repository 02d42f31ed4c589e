"""Reads what a host sends, as calls of our own tools."""

import json
import os
import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from approvals.rules.analyse import BUILT_IN_TOOLS
from approvals.rules.model.call import Call
from approvals.runner.hooks.client import MAX_INPUT_BYTES
from approvals.runner.hosts.table import GEMINI, PERMISSION_REQUEST, Host

# JavaScript's white space, which is not quite Python's.
_BLANKS = re.compile(r"(?:[^\S\x1c-\x1f\x85]|\ufeff)+")
_URL_START = re.compile(r"(?<![a-z])[a-z]+://", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?\[{(]")


class BadInput(ValueError):
    """The hook was given something that no host sends."""


class _McpContext(BaseModel):
    server_name: str
    tool_name: str


class Payload(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    hook_event_name: str
    tool_name: str = Field(min_length=1)
    tool_input: dict[str, Any]
    cwd: str = Field(pattern=r"^/[^\x00]*$")
    session_id: str = "unknown"
    mcp_context: _McpContext | None = None
    mcp_server: dict[str, Any] | None = None
    tool_target_is_remote: bool = False


def read_payload(data: bytes, host: Host) -> Payload:
    """Raises BadInput."""
    if len(data) > MAX_INPUT_BYTES:
        raise BadInput(f"the hook's input is past the limit of {MAX_INPUT_BYTES:,} bytes")
    try:
        payload = Payload.model_validate(json.loads(data))
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"`{key}`: " for key in fault["loc"][:1])
        raise BadInput(f"the hook's input is not valid: {where}{fault['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the hook's input is not JSON: {error}") from error
    known = host.events if host is GEMINI else (*host.events, PERMISSION_REQUEST)
    if payload.hook_event_name not in known:
        raise BadInput(f"this hook answers {host.title}'s {host.events[0]} event, not this one")
    return payload


def calls_of(payload: Payload, host: Host) -> list[Call]:
    """No call for a bookkeeping tool, and several for one that reads several files."""
    name, given = payload.tool_name, payload.tool_input
    if mcp := payload.mcp_context:
        return [Call(f"mcp__{mcp.server_name}__{mcp.tool_name}", given)]
    if payload.mcp_server is not None and not name.startswith("mcp__"):
        return [Call(f"mcp__{payload.mcp_server.get('name')}__{name}", given)]
    if name in host.bookkeeping:
        return []
    if tool := host.tools.get(name):
        inputs = {ours: given[theirs] for ours, theirs in tool.inputs.items() if theirs in given}
        return [Call(tool.name, inputs)]
    if host is GEMINI and name == "web_fetch":
        return [Call("web_fetch", {"url": _urls(given)})]
    if host is GEMINI and name == "read_many_files":
        return [Call("grep", {"path": path}) for path in _roots(given.get("include"))]
    return [Call(f"{host.name}__{name}" if name in BUILT_IN_TOOLS else name, given)]


def folder_of(payload: Payload, host: Host) -> str:
    """Where the call runs. Gemini's `cwd` does not follow its shell tool's `dir_path`."""
    if host is not GEMINI or payload.tool_name != "run_shell_command" or payload.mcp_context:
        return payload.cwd
    moved = payload.tool_input.get("dir_path") or "."
    if not isinstance(moved, str):
        raise BadInput("`dir_path` is not text")
    return os.path.normpath(os.path.join(payload.cwd, moved))


def _urls(given: dict[str, Any]) -> list[object]:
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
