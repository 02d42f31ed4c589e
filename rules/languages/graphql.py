"""Whether a GraphQL document only asks for data."""

import re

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
_UNCLEAR = ("execute", "the GraphQL document cannot be read with certainty")


def uses(text: str) -> list[tuple[str, str]]:
    """Nothing if every definition is a query or a fragment, else an `execute`."""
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
            return [("execute", f"the GraphQL document holds a {token}")]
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
