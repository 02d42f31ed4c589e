"""The task files that a runner sees."""

import os
from collections.abc import Callable, Iterator, Mapping

from approvals.rules.model.disk import Disk


class Files:
    """`versions` replace what the disk holds. `read` are the real paths that were looked into."""

    def __init__(
        self, disk: Disk, is_written: Callable[[str], object], versions: Mapping[str, str]
    ) -> None:
        self.disk, self.spend = disk, disk.budget.spend
        self.read: dict[str, None] = {}
        self._is_written, self._versions = is_written, versions

    def text(self, path: str) -> str:
        """Empty for what cannot be read."""
        real = self.disk.locate(path)
        if real is None:
            return ""
        self.read[real] = None
        text = self._versions.get(real) or self.disk.text(real) or ""
        self.spend(1 + len(text) // 200)
        return text.replace("\r\n", "\n")

    def first(self, folder: str, *names: str) -> str | None:
        """The first that exists, or that the call has made."""
        for path in (os.path.join(folder, name) for name in names):
            if self.disk.exists(path) or self._is_written(path):
                return path
        return None

    def upwards(self, folder: str, *names: str) -> Iterator[str]:
        """The `first` of the folder, and of each one above it."""
        child = "."
        while child:
            if path := self.first(folder, *names):
                yield path
            folder, child = os.path.split(folder)
