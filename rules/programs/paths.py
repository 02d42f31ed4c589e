"""The effects of the values that name files and hosts."""

import os
import re
from dataclasses import replace
from urllib.parse import unquote

from approvals.policy.locations import git_work_tree
from approvals.rules.commands.argv import Command
from approvals.rules.effects.collector import LIST, READ, WRITE, Access, Counts, Findings
from approvals.rules.model.urls import host_of_remote, host_of_url
from approvals.rules.model.values import HOLE, Origin, Unresolved, Value, join, text_of, with_text

ACCESS = {
    "list": LIST,
    "list-tree": LIST._replace(recursive=True),
    "read": READ,
    "read-tree": READ._replace(recursive=True),
    "read-follow": READ._replace(recursive=True, follows_links=True),
    "write": WRITE,
    "change": WRITE._replace(replaces=True),
    "write-tree": WRITE._replace(recursive=True),
    "delete": Access("delete"),
    "delete-tree": Access("delete", recursive=True),
}
DESTINATIONS = {"into": WRITE, "into-tree": ACCESS["write-tree"], "link": ACCESS["change"]}

_PATH_PREFIX = re.compile(r"^@(?=[/.~])")
_REMOTE_NAME = re.compile(r"[^?#\s]*[/:](\.?\w[\w.+-]*)(?:[?#]\w.*)?")


class FileRoles:
    """Adds one command's paths and hosts to the findings."""

    def __init__(self, findings: Findings, command: Command) -> None:
        self._findings, self._command = findings, command

    def add(self, access: Access, path: Value) -> None:
        command = self._command
        self._findings.add_path(access, path, command.cwd, command.text, command)

    def path(self, role: str, value: Value, roles: str) -> None:
        """`roles` are all those of the value: `read write` is an edit, `read delete` a move."""
        access = ACCESS[role.removesuffix("?")]
        if value == "" or (value == "-" and access.kind == "read" and not access.names_only):
            return
        if role.endswith("?") and not self.exists(value):
            access = access._replace(counts=Counts.IF_REFUSED_BY_RULE)
        if role != roles:
            access = access._replace(moves="delete" in roles, replaces="read" in roles)
        if access.kind == "write" and access.replaces and not access.recursive:
            value = _among_existing(value)
        self.add(access, value)

    def destination(self, role: str, target: Value, sources: list[Value]) -> None:
        findings, access = self._findings, DESTINATIONS[role.removesuffix("?")]
        before = len(findings.actions)
        real = findings.locate(target, self._command.cwd) if isinstance(target, str) else None
        is_folder = len(sources) > 1 or text_of(target).endswith("/") or os.path.isdir(real or "")
        if real is None or not is_folder or not sources:
            self.add(access, target)
            self._copied(sources[:1], real)
        if real is not None and (is_folder or findings.changes_files):
            # An earlier command may yet make the folder.
            inside = access if is_folder else access._replace(counts=Counts.IF_REFUSED_BY_RULE)
            for source in sources:
                self._into_folder(inside, text_of(target), real, source)
        for action in findings.actions[before:]:
            if role == "link":
                findings.note_link(action)
            elif action.real and action.access and action.access.recursive:
                findings.new_files.filled.add(action.real)

    def revision(self, value: Value, *, is_path: bool) -> None:
        text = text_of(value)
        if isinstance(value, Unresolved) and value.origin <= Origin.NAME and ":" not in text:
            return
        _, colon, path = text.rpartition(":")
        if is_path or not colon or text.startswith((":/", ":!", ":^", ":(")) or "@{" in text:
            unresolved = isinstance(value, Unresolved)
            self.path("read-tree" if is_path or unresolved else "read-tree?", value, "")
        if colon and path and not text.startswith((":!", ":^", ":(exclude")):
            cwd = self._command.cwd
            top = git_work_tree(cwd) if cwd and not path.startswith(("./", "../")) else None
            path = path.rpartition(")")[2] if text.startswith(":(") else path
            if HOLE in path:
                self.add(READ, with_text(value, path))
            else:
                self.add(READ, f"{top or '.'}/{path}")

    def url(self, value: Value) -> None:
        text = text_of(value)
        if text[:5].lower() == "file:":
            path = unquote(text[5:].removeprefix("//localhost").partition("#")[0].partition("?")[0])
            plain = path.startswith("/") and not set(path) & set("{[\0")
            self.add(ACCESS["read"], path if plain else Unresolved())
        host = None if text[:5].lower() == "file:" else host_of_url(value)
        self._findings.add_host(host, value, self._command.text, self._command)

    def host(self, value: Value) -> None:
        self._findings.add_host(host_of_remote(value), value, self._command.text, self._command)

    def mention(self, value: Value) -> None:
        """We do not know what the program does with this word, but a guarded path stays guarded."""
        text = _PATH_PREFIX.sub("", text_of(value).rpartition("=")[2])
        if text.startswith("~/"):  # Bash leaves `--key=~/a` alone, but many programs expand it.
            text = self._findings.context.home + text[1:]
        if text.startswith(("/", ".")) or ("/" in text and " " not in text):
            self.add(READ._replace(counts=Counts.IF_GUARDED), with_text(value, text))

    def maybe_read(self, value: Value) -> None:
        if self.exists(value):
            self.add(READ._replace(counts=Counts.IF_REFUSED_BY_RULE), value)

    def _into_folder(self, access: Access, folder: str, real: str, source: Value) -> None:
        if isinstance(source, Unresolved):
            new_file = Unresolved(below=(folder,), named=source.named)
            self.add(access._replace(creates=True), new_file)
            return
        name = os.path.basename(source.rstrip("/"))
        if name not in ("", ".", ".."):
            self.add(access, join([folder, "/", name]))
            self._copied([source], f"{real}/{name}")
        # rsync, and cp on BSD, copy what is inside `dir/`.
        if access.recursive and (source.endswith("/") or name in ("", ".", "..")):
            origin = self._findings.locate(source, self._command.cwd)
            if (
                origin
                and os.path.isdir(origin)
                and not self._findings.changed_before(self._command)
            ):
                names = os.listdir(origin)
                self._findings.budget.visit(len(names))
                for child in names:
                    self.add(access._replace(counts=Counts.UNLESS_ALLOWED), f"{folder}/{child}")
                self.add(WRITE, folder)
            else:
                self.add(access, folder)
            self._copied([source], real)

    def _copied(self, sources: list[Value], real: str | None) -> None:
        for source in sources:
            origin = self._findings.locate(text_of(source), self._command.cwd)
            if origin and real:
                self._findings.note_copy(origin, real)

    def exists(self, value: Value) -> bool:
        real = self._findings.locate(text_of(value), self._command.cwd)
        return real is not None and os.path.exists(real)


def remote_name(address: Value) -> str | None:
    """The name that a copy of `host:dir/name` or of a URL gets, if that is plain to see."""
    found = _REMOTE_NAME.fullmatch(text_of(address))
    return found[1] if found else None


def _among_existing(value: Value) -> Value:
    """An edit of what a search found can reach only the files that exist."""
    if isinstance(value, Unresolved) and value.below and not value.named:
        return replace(value, named="*")
    return value
