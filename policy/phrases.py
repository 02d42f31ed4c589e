"""The written forms of verb phrases and hosts."""

import re
import shlex

_QUOTED = re.compile(r"""'[^']*'|\\.|"(?:[^"\\$`]|\\.)*["]""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"[;&|<>()`$\n]")
_NEEDS_SHLEX = re.compile(r"""['"\\]|[^ -~]""")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=", re.ASCII)


def split_phrase(phrase: str) -> list[str]:
    """Raises ValueError unless the phrase is the plain words of one command."""
    if found := _SHELL_SYNTAX.search(_QUOTED.sub("", phrase.strip())):
        raise ValueError(
            f"`{phrase}` holds {found[0]!r}: a phrase is the first words of one command, "
            "with no operators, redirects or substitutions"
        )
    try:
        words = _split_quoted(phrase) if _NEEDS_SHLEX.search(phrase) else phrase.split()
    except ValueError as error:
        raise ValueError(f"`{phrase}`: {str(error).lower()}") from error
    program = next((word for word in words if not ASSIGNMENT.match(word)), "")
    if not program or "*" in program:
        raise ValueError(f"`{phrase}` names no program")
    return words


def _split_quoted(phrase: str) -> list[str]:
    """A no-break space, as text copied from a page has, parts words like any other."""
    return shlex.split(re.sub(rf"(?s)({_QUOTED.pattern})|\s", lambda m: m[1] or " ", phrase))


def check_host(host: str) -> str:
    if not re.fullmatch(r"[\w.*-]+|[0-9a-fA-F:]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", host):
        raise ValueError(f"`{host}` is not a host name: leave out the scheme, port and path")
    return host.lower().rstrip(".")
