"""A git repository, as far as its files tell."""

import os
import re
from typing import NamedTuple

from approvals.rules.model.disk import Disk

_IN_QUOTES = r'(?>\\.|[^"\\\n])*+'
_CONFIG_ITEM = rf"""(?sx)
    \[ ([\w.-]+) (?:[ \t]+ "({_IN_QUOTES})")? \]
  | ([A-Za-z][\w-]*+) [ \t]*+ (= (?>"{_IN_QUOTES}"|\\.|[^"\\\#;\n])*+)? (?=[\#;\n]|\Z)
  | [\#;][^\n]*
  | (\S)
"""
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b", "\n": "", None: ""}


class Repository(NamedTuple):
    """`own` is the git folder of one work tree, and `common` the one that all of them share."""

    own: str
    common: str


def repository_at(top: str, disk: Disk) -> Repository | None:
    """Any folder can claim to be a linked worktree; only the repository's own list proves it."""
    marker = f"{top}/.git"
    if disk.is_link(marker):
        return None
    if disk.is_folder(marker):
        return Repository(marker, marker)
    own = disk.locate((disk.setting(marker) or "\0").strip().removeprefix("gitdir: "), top)
    if own is None or disk.locate((disk.setting(f"{own}/gitdir") or "\0").strip(), own) != marker:
        return None
    worktrees = os.path.dirname(own)
    return Repository(own, os.path.dirname(worktrees)) if worktrees.endswith("/worktrees") else None


def linked_worktrees(top: str, disk: Disk) -> list[str]:
    """Those of the repository at `top`. Its main work tree is not among them."""
    ours, found = repository_at(top, disk), []
    if ours and disk.exists(listed := f"{ours.common}/worktrees"):
        for name in disk.entries(listed):
            own = f"{listed}/{name}"
            marker = disk.locate((disk.setting(f"{own}/gitdir") or "\0").strip(), own)
            if marker and repository_at(os.path.dirname(marker), disk) == (own, ours.common):
                found.append(os.path.dirname(marker))
    return sorted(found)


def parse_config(text: str) -> list[tuple[str, str]] | None:
    """The keys and values of a settings file. None if it is oddly written.

    Blanks around a value are dropped even in quotes, since no name or command needs them.
    """
    section, settings = "", []
    for header, part, name, value, stray in re.findall(_CONFIG_ITEM, text.replace("\r\n", "\n")):
        if stray:
            return None
        if header:
            section = ".".join(filter(None, [header.lower(), re.sub(r"\\(.)", r"\1", part)]))
        elif name:
            plain = re.sub(r'(?s)\\(.)|"', lambda m: _ESCAPES.get(m[1], m[1]), value or "=true")
            settings.append((f"{section}.{name.lower()}", plain[1:].strip(" \t\r")))
    return settings
