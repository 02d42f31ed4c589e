"""A git repository, as far as its files tell."""

import os
from typing import NamedTuple

from approvals.rules.model.disk import Disk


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
