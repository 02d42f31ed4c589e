"""The expression language of `find`, in GNU and BSD spellings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from approvals.rules.model.values import HOLE, Unresolved, Value, could_be_option, text_of

_LEADING = re.compile(r"-[HLPEXdsx]+|-O\d|--")
_NO_VALUE = frozenset(
    "-print -print0 -ls -prune -quit -true -false -empty -depth -xdev -mount -noleaf -nouser "
    "-nogroup -readable -writable -executable -daystart -warn -nowarn -ignore_readdir_race "
    "-follow -a -and -o -or , ! -not ( ) --help --version".split()
)
_ONE_VALUE = re.compile(
    r"-(?:i?(?:name|lname|path|wholename|regex)|x?type|(?:max|min)depth|[acmB](?:time|min)"
    r"|[acmB]?newer|newer[acmB][acmBt]|size|perm|user|group|uid|gid|inum|links|samefile|fstype"
    r"|regextype|printf|used|flags|context)"
)
_WRITERS = {"-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_RUNNERS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_CHANGERS = frozenset({"-delete", *_RUNNERS, *_WRITERS})
_ACTIONS = _CHANGERS | {"-print", "-print0", "-printf", "-ls"}
_MOST_NAMES = 32

# Globs, one of which a file's name fits. None stands for any name.
Names = frozenset[str] | None


@dataclass
class Run:
    words: list[Value]
    batched: bool
    in_file_folder: bool


@dataclass
class Search:
    """Every file acted on fits a glob in `named`, where `/` separates them.

    `doubt` says why more may happen.
    """

    roots: list[Value] = field(default_factory=list)
    named: str | None = None
    shallow: bool = False
    follows_links: bool = False
    deletes: bool = False
    prints_paths: bool = True
    writes: list[Value] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    doubt: str | None = None
    is_open: bool = False


@dataclass
class _Group:
    """An expression in brackets, as far as it is read: the names that can pass each part."""

    on_entry: Names
    is_negated: bool = False
    alternatives: list[Names] = field(default_factory=list)


class _Narrowing:
    """Follows the `-name` tests through the operators, to bound the files that are acted on."""

    def __init__(self) -> None:
        self._groups = [_Group(None)]
        self._passing: Names = None
        self._negates = False
        self._acted_on: list[Names] = []

    def read(self, primary: str, values: list[Value]) -> None:
        is_negated, self._negates = self._negates, primary in ("!", "-not")
        group = self._groups[-1]
        if primary in ("-name", "-iname") and values and not is_negated:
            self._passing = self._passing or _plain_glob(values[0])
        elif primary in ("-o", "-or", ","):
            group.alternatives.append(self._passing)
            self._passing = group.on_entry
        elif primary == "(":
            self._groups.append(_Group(self._passing, is_negated))
        elif primary == ")" and len(self._groups) > 1:
            self._groups.pop()
            inner = _any_of([*group.alternatives, self._passing])
            self._passing = group.on_entry if group.is_negated else inner
        elif primary in _ACTIONS:
            self._acted_on.append(self._passing)

    def named(self) -> str | None:
        # With no action, find prints what passes the whole expression.
        names = _any_of(self._acted_on or [*self._groups[0].alternatives, self._passing])
        return "/".join(sorted(names)) if names else None


def _plain_glob(value: Value) -> Names:
    is_plain = isinstance(value, str) and value and not set(value) & set("\\[/")
    return frozenset({text_of(value)}) if is_plain else None


def _any_of(choices: list[Names]) -> Names:
    if None in choices:
        return None
    names = frozenset(name for choice in choices for name in choice or ())
    return names if len(names) <= _MOST_NAMES else None


def read_search(words: Sequence[Value]) -> Search:
    search, pending = Search(), list(words)[::-1]
    while pending and _LEADING.fullmatch(text_of(pending[-1])):
        search.follows_links |= "L" in text_of(pending.pop())
    while pending and not text_of(pending[-1]).startswith("-") and pending[-1] not in ("(", "!"):
        search.roots.append(pending.pop())
    search.is_open = any(isinstance(r, Unresolved) and could_be_option(r) for r in search.roots)
    search.roots = search.roots or ["."]
    narrowing = _Narrowing()
    while pending:
        word = pending.pop()
        text = text_of(word)
        count = _WRITERS.get(text, 1 if _ONE_VALUE.fullmatch(text) else 0)
        values = [pending.pop() for _ in range(min(count, len(pending)))]
        narrowing.read(text, values)
        search.is_open |= any(isinstance(v, Unresolved) and v.splits for v in values)
        search.follows_links |= text == "-follow"
        search.prints_paths &= text not in ("-printf", "-ls", "--help", "--version", *_RUNNERS)
        if text == "-maxdepth":
            search.shallow = values in (["0"], ["1"])
        elif text in _RUNNERS:
            search.runs.append(_run(pending, text, search))
        elif text in _WRITERS:
            search.writes += values[:1]
        elif text == "-delete":
            search.deletes = True
        elif isinstance(word, Unresolved):
            search.is_open = True
        elif not count and text not in _NO_VALUE:
            search.doubt = f"`{text}` is not a part of find that we know"
    # A part that we do not know may have taken a `-name` as its value.
    search.named = None if search.doubt else narrowing.named()
    return search


def _run(pending: list[Value], primary: str, search: Search) -> Run:
    words: list[Value] = []
    while pending and pending[-1] != ";" and not (pending[-1] == "+" and words[-1:] == ["{}"]):
        words.append(pending.pop())
    # A word that turns out to be `;` would hand the words after it back to find.
    could_end = any(isinstance(w, Unresolved) and (w.splits or w.text == HOLE) for w in words)
    search.is_open |= could_end and _has_primary(words)
    batched = bool(pending) and pending.pop() == "+"
    return Run(words, batched, primary.endswith("dir"))


def _has_primary(words: list[Value]) -> bool:
    return any(
        word in _CHANGERS or (isinstance(word, Unresolved) and word.splits) for word in words
    )
