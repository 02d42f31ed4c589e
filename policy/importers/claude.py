"""Claude Code's `permissions`: lists of `Tool` or `Tool(specifier)`."""

import json
import re
import shlex
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from approvals.policy.errors import PolicyError
from approvals.policy.importers.conversion import Conversion, Key, Original
from approvals.policy.outcome import Outcome
from approvals.policy.phrases import split_phrase

_LISTS = {"deny": Outcome.DENY, "ask": Outcome.NEEDS_APPROVAL, "allow": Outcome.ALLOW}
_RULE = re.compile(r"([^\s()]+)(?:\((.*)\))?", re.DOTALL)
_SHELL_PARAMETER = re.compile(r"(description|timeout|run_in_background|dangerously\w+):(?!\*$)")
_JUDGED_BY_NAME = ("WebSearch", "Skill")
_KEYS: dict[str, Key] = {
    "Bash": "command",
    "WebFetch": "connect",
    **dict.fromkeys(("Read", "Glob", "Grep"), "read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "write"),
}


def convert(text: str, path: Path, into: Conversion) -> None:
    try:
        settings = json.loads(text)
    except json.JSONDecodeError as error:
        raise PolicyError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from error
    permissions = settings.get("permissions") if isinstance(settings, dict) else None
    if not isinstance(permissions, dict):
        raise PolicyError(f"{path}: holds no `permissions` object")
    for name, rules in permissions.items():
        if name not in _LISTS:
            into.drop(Original(str(path), name, None), "it is a setting, not a list of rules")
        elif not (isinstance(rules, list) and all(isinstance(rule, str) for rule in rules)):
            raise PolicyError(f"{path}: `permissions.{name}` must be a list of strings")
        else:
            for rule in rules:
                _convert_rule(Original(str(path), rule, _LISTS[name]), path, into)


def _convert_rule(rule: Original, file: Path, into: Conversion) -> None:
    parts = _RULE.fullmatch(rule.text.strip())
    if not parts:
        named = [key for tool, key in _KEYS.items() if rule.text.strip().startswith(tool)]
        return into.drop(rule, "it is neither `Tool` nor `Tool(specifier)`", *named)
    tool, specifier = parts[1], "*" if parts[2] is None else parts[2].strip()
    match _KEYS.get(tool):
        case "command":
            return _command(rule, specifier, into)
        case "connect":
            return _host(rule, specifier, into)
        case "read" | "write":
            return _paths(rule, tool, parts[2] and specifier, file, into)
    return _tool(rule, tool, specifier, into)


def _command(rule: Original, specifier: str, into: Conversion) -> None:
    if specifier == "*":
        reason = "no rule names every command: see the audience's `defaults` and `shell`"
        return into.drop(rule, reason, "command")
    if _SHELL_PARAMETER.match(specifier):
        return into.drop(rule, "rules do not see the tool's parameters", "command")
    prefix = re.sub(r"[: ]\*$", "", specifier)
    program, space, rest = prefix.partition(" ")
    try:
        words = split_phrase(program.removesuffix("*") + space + rest)
    except ValueError:
        start = takewhile(lambda word: word.isalnum(), prefix.split())
        reason = "it is not the plain words of one named program"
        return into.drop(rule, reason, "command", start=list(start))
    if "*" in prefix:
        return _wildcard_command(rule, prefix, words, into)
    if prefix == specifier:
        reason = "it matches one exact command, and a phrase covers any further words too"
        if not rule.refuses:
            return into.drop(rule, reason)
        into.tighten(rule, reason)
    return into.carry_prefix(rule, words)


def _wildcard_command(rule: Original, prefix: str, words: list[str], into: Conversion) -> None:
    if not rule.refuses:
        if prefix.index("*") < len(prefix) - 1 or prefix.count("*") > 1:
            return into.drop(rule, "a phrase has no `*` before its end")
        into.tighten(rule, "a final `*` stands for the rest of a name at most")
        is_name = len(words) > 2 and not words[-1].startswith("-")
        return into.carry_prefix(rule, words if is_name else shlex.split(prefix[:-1]))
    spelled = [word for word in words if word != "*"]
    if all(word == "*" or "*" not in word for word in prefix.split()):
        into.tighten(rule, "the other words match wherever they stand")
        return into.carry_prefix(rule, spelled)
    start = (prefix.partition("*")[0] + "*").split()
    reason = "a `*` in a word also matches other programs, subcommands and options there"
    into.drop(rule, reason, "command", start=start)
    plain = [w.replace("*", "") if w.startswith("-") or w[:-1].isalpha() else w for w in spelled]
    return into.carry_prefix(rule, plain)


def _host(rule: Original, specifier: str, into: Conversion) -> None:
    host = specifier.removeprefix("domain:")
    if host == specifier != "*":
        into.drop(rule, "it names no `domain:`", "connect")
    elif rule.refuses:
        into.carry(rule, "connect", host)
    else:
        into.drop(rule, f"`connect: {host}` would allow uploads and ssh too; add it if you agree")


def _paths(rule: Original, tool: str, pattern: str | None, file: Path, into: Conversion) -> None:
    key = _KEYS[tool]
    if not pattern:
        if tool in ("Glob", "Grep", "NotebookEdit"):
            return into.drop(rule, f"a `{key}` rule would hold for every tool")
        if not rule.refuses:
            into.tighten(rule, "it holds in the workspace only")
        return into.carry(rule, key, "//" if rule.refuses else "/")
    if tool not in ("Read", "Edit"):
        reason = "Claude Code itself ignores a path on this tool"
        if not rule.refuses:
            return into.drop(rule, reason)
        into.tighten(rule, reason)
    if pattern.startswith("!"):
        return into.drop(rule, "it is an exception, not a pattern", key)
    anchored = _anchored(pattern, file, refusing=rule.refuses)
    if len(anchored) > 1:
        reason = "`/` depends on where the file lies, and it is in no .claude folder"
        if not rule.refuses:
            return into.drop(rule, reason)
        into.tighten(rule, reason)
    for each in anchored:
        into.carry(rule, key, each)
        if key == "read" and rule.outcome is Outcome.DENY:
            into.carry(rule, "write", each)
    return None


def _anchored(pattern: str, file: Path, *, refusing: bool) -> list[str]:
    """Each pattern of ours that it could mean."""
    if pattern.startswith(("//", "~/")):
        return [pattern]
    if pattern.startswith("/"):
        folder, of_user = file.absolute().parent, f"~/.claude{pattern}"
        if folder.resolve() == (Path.home() / ".claude").resolve():
            return [of_user]
        return [pattern] if folder.name == ".claude" else [pattern, of_user]
    body = pattern.removeprefix("./")
    at_any_depth = refusing or "/" not in pattern.rstrip("/")
    return [f"/**/{body.removeprefix('**/')}" if at_any_depth else f"/{body}"]


def _tool(rule: Original, tool: str, specifier: str, into: Conversion) -> None:
    if tool in _JUDGED_BY_NAME and specifier == "*":
        return into.carry(rule, "tool", tool)
    if not tool.startswith("mcp__"):
        keys = {key for name, key in _KEYS.items() if fnmatchcase(name, tool)}
        if "*" in tool and rule.refuses:
            into.carry(rule, "tool", tool)
        return into.drop(rule, "no rule here stands for this tool", *sorted(keys))
    server, _, name = tool.removeprefix("mcp__").partition("__")
    if not rule.refuses and (re.search(r"[*?\[]", server + name.removesuffix("*")) or not server):
        return into.drop(rule, "Claude Code itself takes no such pattern in an allow rule")
    if specifier != "*":
        if not rule.refuses:
            return into.drop(rule, "rules do not see the tool's parameters")
        into.tighten(rule, "it holds whatever the tool's parameters are")
    return into.carry(rule, "tool", tool if name or "*" in server else f"mcp__{server}__*")
