"""Filename expansion against the real file system. In a pattern, `\\` quotes what follows."""

import os
import re
from collections.abc import Callable
from fnmatch import translate
from functools import lru_cache
from itertools import takewhile

from approvals.rules.limits import MAX_WORDS, Budget, TooLarge
from approvals.rules.shell.values import HOLE

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\[([:.=])\w+\1\]|\\.|[^\]/]){0,200}+\]|.", re.DOTALL)
_CLASSES = {"alpha": "A-Za-z", "alnum": "A-Za-z0-9", "digit": "0-9", "lower": "a-z", "upper": "A-Z"}
_CLASS = re.compile(rf"\[:({'|'.join(_CLASSES)}):\]")
_SPECIAL = re.compile(r"[*?\[\]\\!^-]")


def quote(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def is_pattern(pattern: str) -> bool:
    return any(_is_wild(token[0]) for token in _TOKEN.finditer(pattern))


def is_doubtful(pattern: str) -> bool:
    """Whether a bracket holds quoting, or a class that we do not work out."""
    insides = (_CLASS.sub("", t[0][1:]) for t in _TOKEN.finditer(pattern) if _is_wild(t[0]))
    return any("\\" in inside or "[" in inside for inside in insides)


def outline(pattern: str, *, whole_names: bool = False) -> str:
    """The pattern with a HOLE for each wildcard, or for each name that holds one."""
    if whole_names:
        return "/".join(HOLE if is_pattern(name) else outline(name) for name in pattern.split("/"))
    return "".join(HOLE if _is_wild(t[0]) else t[0][-1] for t in _TOKEN.finditer(pattern))


def expand_glob(
    pattern: str, cwd: str, budget: Budget, on_listing: Callable[[str], object]
) -> list[str]:
    """The matching paths, spelled as bash would. `on_listing` hears of each folder opened."""
    found, must_check = [""], False
    for position, segment in enumerate(_segments(pattern)):
        prefixes = [prefix + "/" for prefix in found] if position else found
        must_check = not is_pattern(segment)
        if must_check:
            name = outline(segment)
            found = [prefix + name for prefix in prefixes]
            continue
        found = []
        for prefix in prefixes:
            folder = os.path.join(cwd, prefix)
            if os.path.isdir(folder):
                on_listing(folder)
                found += [prefix + name for name in _matches(folder, segment, budget)]
            if len(found) > MAX_WORDS:
                raise TooLarge(MAX_WORDS, "words from one expansion")
    return [p for p in found if os.path.lexists(os.path.join(cwd, p))] if must_check else found


@lru_cache(maxsize=256)
def matcher(pattern: str) -> re.Pattern[str]:
    return re.compile(translate("".join(_for_fnmatch(t[0]) for t in _TOKEN.finditer(pattern))))


def _segments(pattern: str) -> list[str]:
    """Bash keeps doubled slashes only before the first wildcard."""
    *folders, last = pattern.split("/")
    literal = list(takewhile(lambda name: not is_pattern(name), folders))
    return [*literal, *filter(None, folders[len(literal) :]), last]


def _matches(folder: str, segment: str, budget: Budget) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    budget.visit(len(names))
    if segment.startswith((".", "\\.")):
        names.append("..")  # Before bash 5.2, `.*` matches it.
    else:
        names = [name for name in names if not name.startswith(".")]
    return sorted(filter(matcher(segment).match, names))


def _is_wild(token: str) -> bool:
    return token in "*?" or (token[0] == "[" and len(token) > 1)


def _for_fnmatch(token: str) -> str:
    if not _is_wild(token):
        return f"[{token[-1]}]" if token[-1] in "*?[" else token[-1]
    negated = token.startswith(("[!", "[^"))
    # The locale may add letters to a class, so it matches more rather than less.
    beyond_ascii = "" if negated else "\x80-\U0010ffff"
    token = _CLASS.sub(lambda name: _CLASSES[name[1]] + beyond_ascii, token)
    return "[!" + token[2:] if negated else token
