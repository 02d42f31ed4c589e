"""Finds a program's catalog entry. Each built-in entry is parsed only when first needed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import translate
from functools import cache
from typing import Generic, TypeVar

from approvals.policy.catalog.entries import Program
from approvals.policy.documents import Document
from approvals.policy.locations import DATA
from approvals.policy.validation import build

Entry = TypeVar("Entry")

_ENTRY = re.compile(r"^(?P<names>[^\s#][^\n]*?):(?= |$).*\n(?:[ #].*\n|\n)*", re.MULTILINE)


class NameTable(Generic[Entry]):
    """Looks a word up among keys such as `python|python3.*` or `md5sum sha1sum`."""

    def __init__(self, entries: Iterable[tuple[str, Entry]]) -> None:
        self.exact: dict[str, tuple[str, Entry]] = {}
        self._globs: list[tuple[re.Pattern[str], str | None, Entry]] = []
        for names, entry in entries:
            for spellings in (group.split("|") for group in names.split()):
                first = spellings[0]
                for spelling in spellings:
                    if "*" in spelling:
                        name = None if "*" in first else first
                        self._globs.append((re.compile(translate(spelling)), name, entry))
                    else:
                        self.exact[spelling] = (first, entry)

    def find(self, word: str) -> tuple[str, Entry] | None:
        """The word's first spelling, and its entry."""
        if word in self.exact:
            return self.exact[word]
        return next(((name or word, e) for glob, name, e in self._globs if glob.match(word)), None)


class Catalog:
    """The built-in programs, and those that policy files add."""

    def __init__(self, added: Mapping[str, Program]) -> None:
        self._added = NameTable(added.items())

    def find(self, name: str) -> tuple[str, Program] | None:
        if found := built_in_names().find(name):
            return found[0], parse_entry(*found[1])
        return self._added.find(name)

    def first_name(self, name: str) -> str:
        found = built_in_names().find(name) or self._added.find(name)
        return found[0] if found else name


def built_in_entries() -> Iterator[tuple[str, tuple[str, str]]]:
    """The names of each entry, with its file's name and its text."""
    for path in sorted((DATA / "catalog").glob("*.yaml")):
        for entry in _ENTRY.finditer(path.read_text(encoding="utf-8") + "\n"):
            yield entry["names"], (path.name, entry[0])


@cache
def built_in_names() -> NameTable[tuple[str, str]]:
    return NameTable(built_in_entries())


@cache
def parse_entry(file: str, text: str) -> Program:
    [entry] = Document.parse(text, file, shipped=True).data.values()
    return build(Program, entry)
