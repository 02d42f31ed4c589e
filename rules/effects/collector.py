"""Collects what a call would do, before any of it is judged."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from approvals.policy.catalog.lookup import Catalog
from approvals.policy.locations import is_within
from approvals.policy.schema import Kind
from approvals.rules.commands.argv import Command
from approvals.rules.effects.changes import NewFiles
from approvals.rules.model.call import Context
from approvals.rules.model.disk import DESCRIPTOR, links_below, normalise, resolve
from approvals.rules.model.limits import MAX_PATH, Budget
from approvals.rules.model.values import HOLE, Value, shown

_SINKS = frozenset({"/dev/null", "/dev/zero", "/dev/tty", "/dev/random", "/dev/urandom"})
_FIRST_SUBSTITUTION_DESCRIPTOR = 60


class Counts(Enum):
    """When a possible effect becomes part of the decision."""

    ALWAYS = auto()
    UNLESS_ALLOWED = auto()
    IF_REFUSED_BY_RULE = auto()
    IF_GUARDED = auto()


class Access(NamedTuple):
    """How a path is used.

    `replaces`: the file itself changes, even if it is a device. `creates`: a bounded path is a
    new file in its folder, not one that a search found.
    """

    kind: Kind
    recursive: bool = False
    names_only: bool = False
    follows_links: bool = False
    moves: bool = False
    replaces: bool = False
    creates: bool = False
    counts: Counts = Counts.ALWAYS

    @property
    def changes_the_name(self) -> bool:
        """Whether the folder's entry may be removed or replaced, rather than written through."""
        return self.kind == "delete" or (self.kind == "write" and (self.recursive or self.replaces))


READ = Access("read")
WRITE = Access("write")
LIST = Access("read", names_only=True)
PASS_THROUGH = Access("read", names_only=True, counts=Counts.UNLESS_ALLOWED)


@dataclass(slots=True)
class Action:
    """An effect that is not judged yet. `command` is set where a grant on it would cover this.

    A path has its `written` spelling and its `real` one, a host only the latter; `real` is None
    when only the run can tell. A `bounded` path is some file below it that fits a glob in `named`.
    """

    kind: Kind
    target: str
    text: str | None
    command: Command | None = None
    note: str | None = None
    access: Access | None = None
    written: str = ""
    real: str | None = None
    bounded: bool = False
    named: str | None = None


class Findings:
    def __init__(self, catalog: Catalog, context: Context) -> None:
        self.catalog, self.context = catalog, context
        self.budget = Budget()
        self.actions: list[Action] = []
        self.commands: list[Command] = []
        self.unparsed: str | None = None
        self.changes_files = False
        self.new_files = NewFiles(self.budget)
        self.moves_descriptors = False
        self.moves_stdin = False
        self.emptied: dict[str, str] = {}
        self._folders: dict[str, str | None] = {context.cwd: context.cwd}
        self._spellings: list[tuple[Action, str]] = []
        self._links: dict[str, set[Command | None]] = {}  # A new link's path, and what makes it.
        self._copies: dict[str, list[str]] = {}  # A folder, and the folders copied to it.

    def add(
        self,
        kind: Kind,
        target: str,
        text: str | None,
        command: Command | None = None,
        note: str | None = None,
    ) -> None:
        self.changes_files |= kind != "query"
        self.actions.append(Action(kind, target, text, command, note))

    def add_unknown(self, text: str, note: str) -> None:
        self.add("unknown", text, text, note=note)

    def add_host(
        self, host: str | None, value: Value, text: str | None, command: Command | None = None
    ) -> None:
        note = None if host else "the host is not certain"
        self.actions.append(Action("connect", host or shown(value), text, command, note, real=host))

    def add_path(
        self,
        access: Access,
        value: Value,
        cwd: str | None,
        text: str | None,
        command: Command | None = None,
    ) -> None:
        if isinstance(value, str):
            self._add_file(access, value, cwd, text, command)
        elif not value.below:
            self._add_file(access, value.text, cwd, text, command)
        else:
            below = access._replace(recursive=True)
            for root in value.below:
                if action := self._add_file(below, root, cwd, text, command):
                    action.bounded, action.named = True, value.named

    def locate(self, path: str, cwd: str | None) -> str | None:
        """The real path, if that is known before the run."""
        if HOLE in path:
            return None
        if path.startswith("/"):
            return resolve(path)
        if cwd is None:
            return None
        if cwd not in self._folders:
            self._folders[cwd] = resolve(cwd)
        folder = self._folders[cwd]
        return folder and resolve(path, folder)

    def changed_before(self, command: Command) -> bool:
        """Whether files may no longer be as we see them when this command runs."""
        self.budget.spend(len(self.actions) // 100)
        return any(
            a.kind not in ("read", "query") and a.command is not command for a in self.actions
        )

    def note_link(self, action: Action) -> None:
        if action.real and action.access:
            self._links.setdefault(action.real, set()).add(action.command)
            # A link to a folder brings all that lies in it.
            tree = action.access._replace(recursive=True, counts=Counts.IF_REFUSED_BY_RULE)
            self.actions.append(replace(action, access=tree))

    def note_copy(self, source: str, destination: str) -> None:
        if os.path.isdir(source):
            self._copies.setdefault(destination, []).append(source)

    def note_emptied(self, folder: str, cwd: str | None, first: str) -> None:
        """Remembers that `first` came from `folder/*`: removing all of that removes the folder."""
        if real := self.locate(folder, cwd):
            self.emptied[normalise(os.path.join(cwd or "/", first))] = real

    def settle(self) -> None:
        """Accounts for paths that pass through links which this very call makes or moves."""
        if not self._links and not self._copies:
            return
        for action, spelling in self._spellings:
            if self._passes_new_link(action, spelling):
                action.real, action.note = None, "it passes through a link that this call makes"
            elif action.real:
                self._follow_copied_links(action, action.real)

    def _passes_new_link(self, action: Action, spelling: str) -> bool:
        names = spelling.split("/")
        stops = [normalise("/".join(names[:n])) for n, name in enumerate(names) if name == ".."]
        return any(
            maker is not action.command
            for stop in (*stops, action.written, action.real or "")
            for path in (stop, *_folders_above(stop))
            for maker in self._links.get(path, ())
        )

    def _follow_copied_links(self, action: Action, path: str) -> None:
        for destination in _folders_above(path):
            for source in self._copies.get(destination, ()):
                self.budget.spend(1)
                before = source + path.removeprefix(destination)
                if (real := resolve(before)) != before:
                    self.actions.append(replace(action, real=real, target=real or before))

    def _add_file(
        self, access: Access, path: str, cwd: str | None, text: str | None, command: Command | None
    ) -> Action | None:
        self.budget.spend(1)
        real = self.locate(path, cwd)
        if real and real.startswith(("/dev/", "/proc/")):
            if self._is_stream(real, access):
                return None
            if DESCRIPTOR.fullmatch(real):
                real = None
        spelling = path if path.startswith("/") else f"{cwd or '/' + HOLE}/{path}"
        action = Action(access.kind, real or shown(path), text, command, None, access)
        action.written, action.real = normalise(spelling.replace(HOLE, "…")), real
        if real is None:
            action.note = "the path is known only at run time"
        self.changes_files |= access.kind != "read"
        self.actions.append(action)
        self._spellings.append((action, spelling))
        if real and access.kind == "write":
            self.new_files.written.add(real)
        if real and access.changes_the_name and os.path.islink(spelling):
            # Removing or replacing a link changes the folder that holds it, wherever it leads.
            folder, name = os.path.split(spelling)
            own = os.path.join(resolve(folder) or folder, name)
            self.actions.append(replace(action, target=own, real=own))
        if real and access.follows_links:
            self._follow_links(access._replace(follows_links=False), real, text, command)
        return action

    def _is_stream(self, real: str, access: Access) -> bool:
        if access.changes_the_name:
            return False
        descriptor = DESCRIPTOR.fullmatch(real)
        if not descriptor:
            return real in _SINKS
        # Opening a descriptor by name opens its file anew, in any mode.
        number = int(descriptor[1][:9])
        own = (0,) if access.kind == "read" else (1, 2)
        return not self.moves_descriptors and (
            number in own or number >= _FIRST_SUBSTITUTION_DESCRIPTOR
        )

    def _follow_links(
        self, access: Access, folder: str, text: str | None, command: Command | None
    ) -> None:
        entered = [folder]
        for tree in entered:
            for link in links_below(tree, self.budget):
                real = resolve(link)
                if real is None or not any(is_within(real, seen) for seen in entered):
                    self._add_file(access, link, None, text, command)
                    if real and os.path.isdir(real) and not is_within(self.context.home, real):
                        entered.append(real)
                elif os.path.isfile(real) and os.path.basename(real) != os.path.basename(link):
                    self._add_file(access._replace(recursive=False), link, None, text, command)


def _folders_above(path: str) -> Iterator[str]:
    while path := path[:MAX_PATH].rpartition("/")[0]:
        yield path
