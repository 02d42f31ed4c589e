"""What a runner is asked for, and what it answers. A HOLE is known only at run time."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from approvals.rules.model.limits import MAX_CODE_CHARACTERS
from approvals.rules.model.values import HOLE


class Order(NamedTuple):
    """`words` name the tasks and hold their arguments. `events` are tasks that need no name.

    `after_dashes` are the last of the words, if `--` came before them. `members` select packages
    of a workspace, and `everywhere` selects them all.
    """

    folder: str
    words: tuple[str, ...] = ()
    after_dashes: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    everywhere: bool = False
    at_root: bool = False
    dry_run: bool = False
    alone: bool = False


class Job(NamedTuple):
    """Code from the file `source`, which runs because the command holds the word `task`.

    It is shell text unless it starts with `#!`. `source` is empty for the command's own words.
    """

    task: str
    source: str
    folder: str | None
    code: str
    arguments: tuple[str, ...] = ()


def quoted(words: Iterable[str]) -> str:
    return " ".join(shlex.quote(word).replace(HOLE, f"'\"{HOLE}\"'") for word in words)


def captured(code: str) -> str:
    """Shell text that runs the code and shows none of its output."""
    return f': "$( {code}\n)"'


def bounded(text: str) -> str:
    """Variables that double each other soon outgrow any real command."""
    return text if len(text) <= MAX_CODE_CHARACTERS else HOLE


def table(value: object) -> Mapping[str, Any]:
    """A task file may hold anything where a table belongs."""
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """One item often stands for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def strings(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]
