"""Finds the grants that bear on an effect, in time that does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from approvals.policy.catalog.lookup import Catalog
from approvals.policy.grants import Grant, split_grant
from approvals.policy.patterns import PathSet, Places, parse_pattern
from approvals.rules.commands.argv import Command, spelled_plainly
from approvals.rules.commands.phrases import Phrase, covers, parse_phrase
from approvals.rules.effects.collector import Action
from approvals.rules.judging.rulebook import names_in
from approvals.rules.model.values import text_of

_ANY = ""
_WILD = re.compile(r"[*?\[\\]")
_ENDING = re.compile(r"(\.[\w-]+){1,2}\Z")
_RECENT: dict[tuple[int, Catalog], "GrantIndex"] = {}


class GrantIndex:
    """Files each grant under a word that whatever it covers must hold."""

    def __init__(self, grants: Sequence[Grant], catalog: Catalog) -> None:
        self.grants, self._catalog = grants, catalog
        self._by_kind: dict[str, dict[str, list[Grant]]] = {}
        self._by_first_word: dict[str, dict[str, list[tuple[Grant, Phrase]]]] = {}

    def for_command(self, command: Command) -> Iterator[tuple[Grant, Phrase]]:
        if command.base not in self._filed("command"):
            return
        phrases = self._phrases_of(command.base)
        for word in {_ANY, *_leading_words(command)}:
            for grant, phrase in phrases.get(word, ()):
                if covers(phrase, command):
                    yield grant, phrase

    def for_target(self, action: Action, places: Places) -> Iterator[Grant]:
        """The grants on the effect's own path, host or tool."""
        real = action.real
        if real is None:
            return
        names = real.split("/") if action.access else [real]
        for key in {_ANY, *names, *(ending for name in names for ending in _endings(name))}:
            for grant in self._filed(action.kind).get(key, ()):
                if _holds(split_grant(grant.phrase)[1], action, real, places):
                    yield grant

    def _filed(self, kind: str) -> dict[str, list[Grant]]:
        """Built on first use, since a process that lives for one call needs few kinds."""
        if kind not in self._by_kind:
            filed = defaultdict(list)
            for grant in self.grants:
                own, subject = split_grant(grant.phrase)
                if own == kind == "command":
                    for name in names_in(subject, self._catalog):
                        filed[name].append(grant)
                elif own == kind:
                    filed[_key(kind, subject)].append(grant)
            self._by_kind[kind] = filed
        return self._by_kind[kind]

    def _phrases_of(self, program: str) -> dict[str, list[tuple[Grant, Phrase]]]:
        if program not in self._by_first_word:
            phrases = defaultdict(list)
            for grant in self._filed("command")[program]:
                phrase = parse_phrase(grant.phrase, self._catalog)
                for link in (link for link in phrase.links if link.base == program):
                    words = _leading_words(link)
                    exact = words and "*" not in words[-1] and link.sure_operands is None
                    phrases[words[-1] if exact else _ANY].append((grant, phrase))
            self._by_first_word[program] = phrases
        return self._by_first_word[program]


def index_of(grants: Sequence[Grant], catalog: Catalog) -> GrantIndex:
    """The index is kept for a tuple, which cannot change; it holds the tuple and so its id."""
    key = (id(grants), catalog)
    index = _RECENT.get(key) or GrantIndex(grants, catalog)
    if isinstance(grants, tuple) and key not in _RECENT:
        if len(_RECENT) >= 16:
            _RECENT.clear()
        _RECENT[key] = index
    return index


def _holds(subject: str, action: Action, real: str, places: Places) -> bool:
    if action.access is None:
        return fnmatchcase(real, subject.lower() if action.kind == "connect" else subject)
    paths = _path_set(subject, places)
    return paths.matches_all_below(real) if action.access.recursive else paths.matches(real)


def _leading_words(command: Command) -> list[str]:
    operands = [spelled_plainly(text_of(operand)) for operand in command.operands[:1]]
    return command.subcommands + operands


def _key(kind: str, subject: str) -> str:
    """A literal name in the subject, else a literal ending such as that of `*.tar.gz`."""
    if kind in ("read", "write"):
        names = parse_pattern(subject).glob.rstrip("/").split("/")
    else:
        names = [subject.lower() if kind == "connect" else subject]
    literal = next((name for name in reversed(names) if name and not _WILD.search(name)), None)
    ending = _ENDING.search(names[-1])
    return literal or (ending[0] if ending else _ANY)


def _endings(name: str) -> list[str]:
    parts = name.rsplit(".", 2)
    return ["." + ".".join(parts[start:]) for start in range(1, len(parts))]


@lru_cache(maxsize=1024)
def _path_set(pattern: str, places: Places) -> PathSet:
    return PathSet([pattern], places, refusing=False)
