"""The effects of each tool."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from approvals.rules.effects.collector import LIST, READ, WRITE, Access, Action, Findings
from approvals.rules.languages import patch
from approvals.rules.model.call import Call
from approvals.rules.model.limits import MAX_CHARACTERS, TooLarge
from approvals.rules.model.urls import host_of_url
from approvals.rules.model.values import Unresolved
from approvals.rules.shell.walk import walk
from approvals.rules.shell.words.braces import expand_braces
from approvals.rules.syntax.nodes import Text

# The names that `analyse` gives a meaning of their own.
BUILT_IN_TOOLS = frozenset(
    {"shell", "read_file", "write_file", "edit_file", "list_dir", "glob", "grep"}
    | {"apply_patch", "web_fetch", "task"}
)
_FILE_TOOLS = {"read_file": (READ,), "write_file": (WRITE,), "edit_file": (READ, WRITE)}
_PATCH_ACCESS = {"read": READ, "write": WRITE, "delete": Access("delete")}


class InvalidCall(Exception):
    """The call lacks an input that its tool needs."""


def analyse(call: Call, findings: Findings) -> None:
    match call.tool:
        case "shell":
            walk(_text(call.input, "command", nul=True), findings)
        case "read_file" | "write_file" | "edit_file":
            for access in _FILE_TOOLS[call.tool]:
                _add_path(findings, access, _text(call.input, "path"))
        case "list_dir":
            _add_path(findings, LIST, _text(call.input, "path", "."))
        case "glob":
            _glob(findings, _text(call.input, "path", "."), _text(call.input, "pattern", "*"))
        case "grep":
            _add_path(findings, READ._replace(recursive=True), _text(call.input, "path", "."))
        case "apply_patch":
            _patch(findings, _text(call.input, "patch"))
        case "web_fetch":
            urls = call.input.get("url")
            for url in urls if isinstance(urls, list) and urls else [urls]:
                _fetch(findings, _text({"url": url}, "url"))
        case "task":
            pass  # Each call that the sub-agent makes is judged in its turn.
        case _:
            findings.actions.append(Action("tool", call.tool, None, real=call.tool))
    findings.settle()


def _text(input: Mapping[str, Any], key: str, default: str = "", *, nul: bool = False) -> str:
    value = input.get(key)
    value = default if default and value in (None, "") else value
    if not isinstance(value, str) or not (nul or (value and "\0" not in value)):
        raise InvalidCall(f"the tool's input needs `{key}`, as text")
    if len(value) > MAX_CHARACTERS:
        raise TooLarge(MAX_CHARACTERS, "characters")
    return value


def _add_path(findings: Findings, access: Access, path: str) -> None:
    findings.add_path(access, _at_home(findings, path), findings.context.cwd, None)
    if ".." in path:  # Some hosts drop `..` from the text before they follow links.
        tidied = os.path.normpath(_at_home(findings, path))
        findings.add_path(access, tidied, findings.context.cwd, None)


def _at_home(findings: Findings, path: str) -> str:
    if path.partition("/")[0] == "~":
        return findings.context.home + path[1:]
    return os.path.expanduser(path)


def split_glob(findings: Findings, pattern: str) -> Iterator[tuple[str, str]]:
    """Each alternative of a pattern, as the path that it starts with and the rest."""
    for parts in expand_braces([Text(pattern, False)], findings.budget):
        text = _at_home(findings, "".join(part.value for part in parts if isinstance(part, Text)))
        fixed = re.split(r"[^/]*[*?\[(]", text, maxsplit=1)[0]
        yield fixed, text[len(fixed) :]


def _glob(findings: Findings, folder: str, pattern: str) -> None:
    for fixed, rest in split_glob(findings, pattern):
        if ".." in rest.split("/"):
            findings.add_path(LIST, Unresolved(), findings.context.cwd, None)
        recursive = "/" in rest or "**" in rest
        _add_path(findings, LIST._replace(recursive=recursive), os.path.join(folder, fixed))


def _patch(findings: Findings, text: str) -> None:
    for role, value in patch.uses(text):
        if role in _PATCH_ACCESS:
            findings.add_path(_PATCH_ACCESS[role], value, findings.context.cwd, None)
        else:
            findings.add("unknown", "apply_patch", None, note=value)


def _fetch(findings: Findings, url: str) -> None:
    if re.match(r"(?!https?://)[a-z][\w+.-]*:(?!\d)", url, re.IGNORECASE):
        raise InvalidCall("`web_fetch` takes an http or https URL")
    findings.add_host(host_of_url(url), url, None)
