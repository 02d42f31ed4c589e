"""The engine's only way to the file system."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from glob import has_magic

from approvals.rules.model.limits import MAX_FILE_BYTES, MAX_PATH, Budget
from approvals.rules.model.values import HOLE

DESCRIPTOR = re.compile(r"/(?:dev|proc/(?:thread-)?self)/fd/(\d+)")

_MAX_LINKS = 40
_OWN_PROCESS = ("/proc/self", "/proc/thread-self")
_STREAMS = {"/dev/stdin": "/dev/fd/0", "/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}

# Each `/name` leads to the names below it.
Tree = Mapping[str, "Tree"]


def normalise(path: str) -> str:
    """Without `.`, `..` and doubled slashes; `normpath` alone keeps a leading pair."""
    return "/" + os.path.normpath(path).lstrip("/")


def _paths(top: str, tree: Tree) -> list[str]:
    return [top, *(path for name, branch in tree.items() for path in _paths(top + name, branch))]


class Disk:
    """The disk as one call sees it. Each call has a new one, so nothing here can go stale.

    `contents` holds the text of each file that was read, by its real path.
    """

    __slots__ = ("_listings", "_targets", "budget", "contents")

    def __init__(self) -> None:
        self.budget = Budget()
        self.contents: dict[str, str | None] = {}
        self._targets: dict[str, str] = {}
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}

    exists = staticmethod(os.path.exists)
    is_listed = staticmethod(os.path.lexists)
    is_file = staticmethod(os.path.isfile)
    is_folder = staticmethod(os.path.isdir)
    is_link = staticmethod(os.path.islink)

    def expand_user(self, path: str) -> str:
        return os.path.expanduser(path)

    def holds_data(self, path: str) -> bool:
        return os.path.isfile(path) and os.path.getsize(path) > 0

    def can_enter(self, folder: str) -> bool:
        return os.path.isdir(folder) and os.access(folder, os.X_OK)

    def locate(self, path: str, cwd: str | None = None) -> str | None:
        """The path as the kernel will resolve it for the command. None if only the run can tell."""
        if HOLE in path or len(path) > MAX_PATH:
            return None
        if path.startswith("/"):
            return self._resolve(path)
        return self._resolve(f"{cwd}/{path}") if cwd else None

    def entries(self, folder: str) -> Mapping[str, os.DirEntry[str]]:
        """Empty for a folder that cannot be listed."""
        if folder not in self._listings:
            try:
                with os.scandir(folder) as listing:
                    found = {entry.name: entry for entry in listing}
            except (OSError, ValueError):
                found = {}
            self.budget.visit(len(found))
            self._listings[folder] = found
        return self._listings[folder]

    def below(self, folder: str) -> Iterator[os.DirEntry[str]]:
        """All that a tree holds, without entering links."""
        pending = [folder]
        while pending:
            for entry in self.entries(pending.pop()).values():
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)

    def matching(self, pattern: str) -> list[str]:
        """The paths that fit an absolute glob, hidden ones included."""
        paths = [""]
        for part in filter(None, pattern.split("/")):
            paths = [
                f"{path}/{name}"
                for path in paths
                for name in (self.entries(path or "/") if has_magic(part) else [part])
                if fnmatchcase(name, part)
            ]
        return [path for path in paths if self.is_listed(path)]

    def through_links(self, tree: Tree, folder: str = "") -> list[tuple[str, str]]:
        """The paths in a tree of names that pass through a link, each with where it leads."""
        found: list[tuple[str, str]] = []
        for name, branch in tree.items():
            path = folder + name
            if not os.access(path, os.F_OK, follow_symlinks=False):
                continue
            if self._target(path):
                found += ((each, self._resolve(each) or each) for each in _paths(path, branch))
            elif branch:
                found += self.through_links(branch, path)
        return found

    def nearest(self, folder: str, *names: str) -> str | None:
        """The first of these names in the folder, else in the closest one above it."""
        while True:
            for name in names:
                if self.is_listed(path := os.path.join(folder, name)):
                    return path
            folder, child = os.path.split(folder)
            if not child:
                return None

    def work_tree(self, folder: str) -> str | None:
        marker = self.nearest(folder, ".git")
        return marker and os.path.dirname(marker)

    def text(self, path: str) -> str | None:
        """None for what is missing, too long, binary, or no regular file."""
        real = self.locate(path)
        if real is None or real.startswith(("/dev/", "/proc/", "/sys/")):
            return None
        if real not in self.contents:
            self.contents[real] = self._read(real)
        return self.contents[real]

    def _read(self, path: str) -> str | None:
        try:
            status = os.stat(path)
            if not (stat.S_ISREG(status.st_mode) and self.budget.may_read(status.st_size)):
                return None
            # It may have become a FIFO since.
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                data = file.read(MAX_FILE_BYTES) or b""
        except (OSError, ValueError):
            return None
        return None if b"\0" in data else data.decode("utf-8-sig", "replace")

    def _target(self, path: str) -> str:
        """Empty for what is no link."""
        target = self._targets.get(path)
        if target is None:
            try:
                target = os.readlink(path)
            except (OSError, ValueError):
                target = ""
            self._targets[path] = target
        return target

    def _resolve(self, path: str) -> str | None:
        real, pending, links = "", path.split("/")[::-1], 0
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
            if target := self._target(real):
                links += 1
                if links > _MAX_LINKS or (folder.startswith("/proc/") and name != "root"):
                    return None
                real = "" if target.startswith("/") else folder
                pending += target.split("/")[::-1]
        return real or "/"
