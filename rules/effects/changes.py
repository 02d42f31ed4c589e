"""What the call has changed so far, outside any one shell's state."""

import os
from enum import IntEnum, auto

from approvals.policy.locations import is_within
from approvals.rules.model.disk import Disk
from approvals.rules.model.values import HOLE


class Change(IntEnum):
    FILES = auto()  # Any file may differ from what we see.
    DESCRIPTORS = auto()  # A standard stream may be open on some other file.
    STDIN = auto()
    WRITTEN = auto()  # This file exists.
    FILLED = auto()  # This folder has gained names that we do not know.
    CONTENT = auto()  # A path, a HOLE, and text that was put in that file.
    SECRET = auto()  # A secret was written to this file.
    PROCESSES = auto()  # Processes were searched for, by a command with this kind of output.


class Changes:
    """All that the walk reads back, apart from its states. Paths are real ones.

    It only grows, so a loop or a race that compares its size cannot miss a change of any kind.
    """

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._made: dict[Change, set[str]] = {}
        self._size_at_race: int | None = None

    def __contains__(self, change: Change) -> bool:
        return change in self._made

    def __len__(self) -> int:
        return sum(map(len, self._made.values()))

    def note(self, change: Change, path: str = "") -> None:
        self._made.setdefault(change, set()).add(path)

    def has(self, change: Change, path: str | None) -> bool:
        return path in self._made.get(change, ())

    def note_content(self, path: str, text: str | None) -> None:
        self.note(Change.CONTENT, path + HOLE + (HOLE if text is None else text))

    def contents_of(self, path: str) -> set[str]:
        """The texts that the file has been given. HOLE stands for one that we could not see."""
        noted = self._made.get(Change.CONTENT, ())
        self._disk.budget.spend(len(noted) // 50)
        texts = {each[len(path) + 1 :] for each in noted if each.startswith(path + HOLE)}
        return texts | {HOLE} if self._is_filled(path) else texts

    def begin_race(self) -> None:
        """From here on, the order of the text is not the order of events."""
        if self._size_at_race is None:
            self._size_at_race = self._racing_size()

    def end_race(self) -> bool:
        """Whether something changed that what came earlier in the text could have met."""
        size, self._size_at_race = self._size_at_race, None
        return size is not None and size < self._racing_size()

    def names_in(self, folder: str) -> set[str]:
        """The names that the folder may have gained. HOLE stands for any name."""
        real = self._disk.locate(folder) if Change.WRITTEN in self else None
        if real is None:
            return set()
        self._disk.budget.spend(len(self) // 50)
        prefix, written = os.path.join(real, ""), self._made[Change.WRITTEN]
        below = (path.removeprefix(prefix) for path in written if path.startswith(prefix))
        names = {path.partition("/")[0] for path in below if path}
        return names | {HOLE} if self._is_filled(real) else names

    def _is_filled(self, path: str) -> bool:
        return any(is_within(path, tree) for tree in self._made.get(Change.FILLED, ()))

    def _racing_size(self) -> int:
        """Whatever runs beside other commands already takes the files to be changing."""
        return len(self) - (Change.FILES in self)
