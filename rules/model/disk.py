"""Resolves a path as the kernel will for the command, which is not this process."""

import os
import re
from collections.abc import Iterator

from approvals.rules.model.limits import MAX_PATH, Budget

DESCRIPTOR = re.compile(r"/(?:dev|proc/(?:thread-)?self)/fd/(\d+)")

_MAX_LINKS = 40
_OWN_PROCESS = ("/proc/self", "/proc/thread-self")
_STREAMS = {"/dev/stdin": "/dev/fd/0", "/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}


def normalise(path: str) -> str:
    """Without `.`, `..` and doubled slashes; `normpath` alone keeps a leading pair."""
    return "/" + os.path.normpath(path).lstrip("/")


def resolve(path: str, resolved_folder: str = "") -> str | None:
    """Follows links from `resolved_folder`. None if that depends on the running process."""
    if len(path) > MAX_PATH:
        return None
    real = "" if path.startswith("/") else resolved_folder.rstrip("/")
    pending, links = path.split("/")[::-1], 0
    while pending:
        name = pending.pop()
        if name in ("", "."):
            continue
        if name == "..":
            real = real.rpartition("/")[0]
            continue
        folder, real = real, f"{real}/{name}"
        if real.startswith(("/dev/", "/proc/")):
            real = _STREAMS.get(real, real)
            if DESCRIPTOR.fullmatch(real):
                return None if pending else real
            if real == "/dev/fd" or real in _OWN_PROCESS:
                continue
            if folder.startswith("/proc/") and name in ("cwd", "fd", "map_files") and pending:
                if name == "fd" and folder in _OWN_PROCESS:
                    continue
                return None
        try:
            target = os.readlink(real)
        except (OSError, ValueError):
            continue
        links += 1
        if links > _MAX_LINKS or (folder.startswith("/proc/") and name != "root"):
            return None
        real = "" if target.startswith("/") else folder
        pending += target.split("/")[::-1]
    return real or "/"


def links_below(folder: str, budget: Budget) -> Iterator[str]:
    """The symbolic links in a tree, without entering them."""
    pending = [folder]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                entries = list(listing)
        except (OSError, ValueError):
            continue
        budget.visit(len(entries))
        for entry in entries:
            if entry.is_symlink():
                yield entry.path
            elif entry.is_dir():
                pending.append(entry.path)
