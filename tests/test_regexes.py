"""Before Python 3.11.5, `(?:ab)*+` keeps the text that a failed round consumed.

Debian 12 has such a Python. `(?>ab)*+` means the same, and is right on every version.
"""

import ast
import re
from re import _parser

import pytest

from support import ROOT

POSSESSIVE_GROUP = re.compile(r"\)(?:[*+?]|\{[\d,]+\})\+")
PORTABLE = {_parser.ATOMIC_GROUP, _parser.IN, _parser.ANY, _parser.LITERAL, _parser.NOT_LITERAL}


def strings(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            part.value if isinstance(part, ast.Constant) else "xy" for part in node.values
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


def possessive_bodies(parsed):
    if isinstance(parsed, tuple) and parsed[0] is _parser.POSSESSIVE_REPEAT:
        yield parsed[1][2]
    if isinstance(parsed, _parser.SubPattern | list | tuple):
        for part in parsed:
            yield from possessive_bodies(part)


def is_portable(regex):
    bodies = possessive_bodies(_parser.parse(regex))
    return all(len(body) == 1 and body[0][0] in PORTABLE for body in bodies)


@pytest.mark.parametrize("regex", ["(?:ab)*+", "(a|bc)?+", "x(?>y(?:a|bc){0,9}+)++"])
def test_the_faulty_form_is_recognised(regex):
    assert not is_portable(regex)


def test_every_possessive_group_is_atomic():
    regexes = [
        text
        for package in ("policy", "rules", "runner")
        for path in (ROOT / package).rglob("*.py")
        for text in strings(ast.parse(path.read_bytes()))
        if POSSESSIVE_GROUP.search(text)
    ]
    assert regexes
    assert [regex for regex in regexes if not is_portable(regex)] == []
