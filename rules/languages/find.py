"""The expression language of `find`, in GNU and BSD spellings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from approvals.rules.shell.values import Unresolved, Value, could_be_option, text_of

_LEADING = re.compile(r"-[HLPEXdsx]+|-O\d|--")
_NO_VALUE = frozenset(
    "-print -print0 -ls -prune -quit -true -false -empty -depth -xdev -mount -noleaf -nouser "
    "-nogroup -readable -writable -executable -daystart -warn -nowarn -ignore_readdir_race "
    "-follow -a -and ( ) --help --version".split()
)
_ONE_VALUE = re.compile(
    r"-(?:i?(?:name|lname|path|wholename|regex)|x?type|(?:max|min)depth|[acmB](?:time|min)"
    r"|[acmB]?newer|newer[acmB][acmBt]|size|perm|user|group|uid|gid|inum|links|samefile|fstype"
    r"|regextype|printf|used|flags|context)"
)
_WRITERS = {"-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_RUNNERS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_ALTERNATIVES = frozenset({"-o", "-or", ",", "!", "-not"})


@dataclass
class Run:
    words: list[Value]
    batched: bool
    in_file_folder: bool


@dataclass
class Search:
    """`named` is a glob that every file acted on fits. `doubt` says why more may happen."""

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


def read_search(words: Sequence[Value]) -> Search:
    search, pending = Search(), list(words)[::-1]
    while pending and _LEADING.fullmatch(text_of(pending[-1])):
        search.follows_links |= "L" in text_of(pending.pop())
    while pending and not text_of(pending[-1]).startswith("-") and pending[-1] not in ("(", "!"):
        search.roots.append(pending.pop())
    search.is_open = any(isinstance(r, Unresolved) and could_be_option(r) for r in search.roots)
    search.roots = search.roots or ["."]
    narrows = True  # Tests narrow the files only while nothing has acted and there is no choice.
    while pending:
        word = pending.pop()
        text = text_of(word)
        count = _WRITERS.get(text, 1 if _ONE_VALUE.fullmatch(text) else 0)
        values = [pending.pop() for _ in range(min(count, len(pending)))]
        search.is_open |= any(isinstance(v, Unresolved) and v.splits for v in values)
        search.follows_links |= text == "-follow"
        search.shallow = values in (["0"], ["1"]) if text == "-maxdepth" else search.shallow
        search.prints_paths &= text not in ("-printf", "-ls", "--help", "--version", *_RUNNERS)
        if text in ("-name", "-iname") and narrows and values and isinstance(values[0], str):
            search.named = search.named or (values[0] if not set(values[0]) & set("\\[") else None)
        elif text in _ALTERNATIVES:
            narrows = False
            search.named = search.named if text in ("!", "-not") else None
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
        narrows &= not (text in _RUNNERS or text.startswith(("-print", "-delete")))
    return search


def _run(pending: list[Value], primary: str, search: Search) -> Run:
    words: list[Value] = []
    while pending and pending[-1] != ";" and not (pending[-1] == "+" and words[-1:] == ["{}"]):
        words.append(pending.pop())
    # A word that turns out to be `;` would hand the words after it back to find.
    search.is_open |= any(
        isinstance(word, Unresolved) and (word.splits or word.text == "\0") and _has_primary(words)
        for word in words
    )
    batched = bool(pending) and pending.pop() == "+"
    return Run(words, batched, primary.endswith("dir"))


def _has_primary(words: list[Value]) -> bool:
    dangerous = {"-delete", *_RUNNERS, *_WRITERS}
    return any(
        word in dangerous or (isinstance(word, Unresolved) and word.splits) for word in words
    )
