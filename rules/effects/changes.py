"""The files that a call has made so far, which its later globs can match."""

import os

from approvals.policy.locations import is_within
from approvals.rules.model.disk import resolve
from approvals.rules.model.limits import Budget
from approvals.rules.model.values import HOLE


class NewFiles:
    """By real path: `written` files, and `filled` folders, which gain names that we do not know."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.written: set[str] = set()
        self.filled: set[str] = set()
        self._count_at_race: int | None = None

    def __len__(self) -> int:
        return len(self.written) + len(self.filled)

    def begin_race(self) -> None:
        """A glob is expanded while the rest of the call runs on."""
        if self._count_at_race is None:
            self._count_at_race = len(self)

    def end_race(self) -> bool:
        """Whether files were made that such a glob has not been matched against."""
        count, self._count_at_race = self._count_at_race, None
        return count is not None and count < len(self)

    def names_in(self, folder: str) -> set[str]:
        """The names that the folder may have gained. HOLE stands for any name."""
        real = resolve(folder) if self.written else None
        if real is None:
            return set()
        self._budget.spend(len(self) // 50)
        prefix = os.path.join(real, "")
        below = (path.removeprefix(prefix) for path in self.written if path.startswith(prefix))
        names = {path.partition("/")[0] for path in below if path}
        return names | {HOLE} if any(is_within(real, tree) for tree in self.filled) else names
