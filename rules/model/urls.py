"""Finds the host that a URL or a `user@host:path` names, or admits that it cannot."""

import re

from approvals.rules.model.values import Unresolved, Value, text_of

_HOST = r"(?:(?P<name>[A-Za-z0-9_.-]+)|\[(?P<address>[0-9a-fA-F:.]+)\])"
# Clients disagree about backslashes, a second `@`, percent signs and braces, so none may appear.
_URL = re.compile(rf"(?>[A-Za-z][\w+.-]*://)?+(?:[\w.:~%+=!$&'*-]*@)?{_HOST}(?::\d+)?(?:[/?#]|\Z)")
_REMOTE = re.compile(rf"(?:[\w.+-]+@)?{_HOST}(?::[^@]*)?\Z")


def host_of_url(url: Value) -> str | None:
    return _host(_URL, url)


def host_of_remote(remote: Value) -> str | None:
    return _host(_URL if "://" in text_of(remote) else _REMOTE, remote)


def _host(pattern: re.Pattern[str], value: Value) -> str | None:
    found = pattern.match(text_of(value))
    if not found or (isinstance(value, Unresolved) and value.splits):
        return None
    return (found["name"] or found["address"]).lower().rstrip(".")
