"""Whether a GraphQL document only asks for data."""

import re
from collections.abc import Sequence

from approvals.rules.languages.reading import Executes, Reading, Step, unseen
from approvals.rules.model.values import Unresolved, Value, text_of

# Servers disagree on where a block string ends if it holds a backslash or ends in a fourth quote,
# and on which control characters end a comment, so none of those match.
_TOKEN = re.compile(
    r'''(?P<blank> [ \t\r\n,\ufeff]+ | \#[^\x00-\x08\n-\x1f\x85\u2028\u2029]* )
      | """ (?> [^"\\] | "(?!"") )*+ """ (?!")
      | " (?> [^"\\\r\n] | \\[^\r\n] )*+ " (?!")
      | \w+
      | [-+.!$&:=@|(){}\[\]]''',
    re.VERBOSE | re.ASCII,
)
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_UNCLEAR = Executes("the GraphQL document cannot be read with certainty")


def read(pieces: Sequence[Value]) -> Reading:
    """Each piece is a document of its own."""
    if any(isinstance(piece, Unresolved) for piece in pieces):
        return unseen("graphql")
    return Reading([step for piece in pieces for step in _steps(text_of(piece))])


def _steps(text: str) -> list[Step]:
    """None if every definition is a query or a fragment."""
    closers: list[str] = []
    in_definition = has_definition = False
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            return [_UNCLEAR]
        position, token = match.end(), match[0]
        if match.lastgroup == "blank":
            continue
        if not closers and token in ("mutation", "subscription"):
            return [Executes(f"the GraphQL document holds a {token}")]
        if not in_definition and token not in ("query", "fragment", "{"):
            return [_UNCLEAR]
        in_definition = has_definition = True
        if token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif token in _CLOSERS.values():
            if not closers or closers.pop() != token:
                return [_UNCLEAR]
            in_definition = bool(closers) or token != "}"
    return [] if has_definition and not in_definition else [_UNCLEAR]
