"""Hides secrets in commands and output, in time linear in the text.

What stands beside a secret is kept, and so is a variable or substitution in its place: a masked
command must still show what ran, and parse as it did.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any

from approvals.policy.catalog.secrets import SECRET_HEADERS, names_secret
from approvals.runner import known_secrets

MASK = known_secrets.MASK

_WORD = r"""(?![$`])(?>[^\s'"`;&|<>()\\$]|\$(?!\()|\\[^\s'"nr])++"""
_QUOTED = r"""(?:
    '(?P<single> [^'\s]++ | [^'\n;&|`$<>]++ )'
  | \\?"(?![$`])(?P<double> (?>[^"\s`$\\]|\$(?!\()|\\[^\s"])++ | [^"\n;&|`$<>\\]++ )\\?"
)"""
_VALUE = rf"""(?: {_QUOTED} | (?:\\?['"])?(?P<bare>{_WORD}) )"""

_TOKEN = r"""(?:\\n|(?<![\w-]))(?P<secret>
    gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{16,} | glpat-[\w-]{16,}
  | sk-(?:ant|proj|or|svcacct|admin)-[\w-]{12,} | sk-[A-Za-z0-9]{20,}
  | [sr]k_(?:live|test)_\w{10,} | whsec_\w{16,} | xox[abeprs]-[\w-]{10,} | xapp-\d-[\w-]{10,}
  | A[KS]IA[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,}
  | (?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,} | (?:pypi-AgE|dckr_pat_|hvs\.)[\w-]{20,}
  | SG\.[\w-]{16,}+\.[\w-]{16,} | AGE-SECRET-KEY-1\w{20,} | eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*
)"""
_LINE_BREAK = r"(?>[ \t]*+(?:\r?\n|(?:\\r)?\\n)[ \t]*+)++"
_KEY_LINE = r"(?:(?:Proc-Type|DEK-Info|Version|Comment):[ \w,.-]++|[A-Za-z0-9+/=]++(?![ ]\S))"
_NEARBY = r"\b[^\n;|&]{0,300}?[ ]"

# A pattern is tried only if the lower-cased text holds one of its hints. Its last group is hidden.
_SHAPES = (
    (("",), _TOKEN),
    (
        ("private key",),
        rf"""-----BEGIN[ A-Z]{{0,20}}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----(?:{_LINE_BREAK}|[ ])?
        ( [A-Za-z0-9+/= ]++(?=-----END) | {_KEY_LINE}(?>{_LINE_BREAK}{_KEY_LINE})*+ )""",
    ),
    (("://",), r"""://[^\s:/'"]*+:(?!\$)((?>[^\s/'"`@$]|\$(?!\()|@(?=[^\s/'"@]*+@))++)@"""),
    (("://",), r"https?://([\w-]{20,}+)@"),
    (("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)"),
    (
        ("authorization",),
        rf"""(?i:authorization)\\?['"]?[ ]?[:=][ ]?\\?['"]?
        (?i:(?:bearer|basic|token|digest|negotiate|apikey|bot)[ ]++|(?=[\w.+/=-]{{0,40}}\d))
        ({_WORD})""",
    ),
    (("bearer",), r"\b[Bb]earer[ ](?=[\w.~+/-]{0,40}\d)([\w.~+/-]{12,}=*)"),
    (("cookie:",), rf"(?i:cookie):[ ]?(?=[\w.-]{{1,80}}=)({_WORD}(?>;[ ]?[\w.-]++={_WORD})*+)"),
    (("curl",), rf"""curl{_NEARBY}(?:-[A-Za-z]{{0,6}}u[ ]?|--(?:proxy-)?user[ =])
        ['"]?[^\s:'"]{{0,100}}+:({_WORD})"""),
    (("mysql", "mariadb"), rf"(?:mysql|mariadb)\w{{0,10}}{_NEARBY}-p{_VALUE}"),
    (("sshpass",), rf"sshpass[ ]-p[ ]?{_VALUE}"),
    (("login",), rf"(?:docker|podman|az|oc)[ ]login{_NEARBY}-p[ ]{_VALUE}"),
    (("redis-cli",), rf"redis-cli{_NEARBY}-a[ ]{_VALUE}"),
)  # fmt: skip

_NAME_HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "pat", "sig")
_NAMED = r"""(?:\\n|(?<![\w.-]))(?P<name>[\w.-]++)
    (?P<link> =(?!=) | (?:\\?['"])?[ \t]?[:=](?![:=])[ \t]? | [ ](?![-<>]) )"""
_NO_SECRET = {"true", "false", "null", "none", "yes", "no", "0", "1"}


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`."""
    text = known_secrets.hide(text)
    kept, position = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def mask_within(value: Any, hide: Callable[[str], str] = mask, name: str = "") -> Any:
    """For JSON data."""
    if isinstance(value, Mapping):
        return {key: mask_within(item, hide, key) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_within(item, hide, name) for item in value]
    if isinstance(value, str):
        return MASK if names_secret(name) else hide(value)
    return value


def holds_secret(text: str) -> bool:
    return mask(text) != text


def phrase_holds_secret(phrase: str) -> bool:
    """In a grant's phrase, `TOKEN=*` stands for any value and is no secret."""
    return holds_secret(re.sub(r"(?<!\S)\w+=\*(?!\S)", "", phrase))


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    matches = chain.from_iterable(
        _compiled(pattern).finditer(text)
        for hints, pattern in _SHAPES
        if any(hint in lowered for hint in hints)
    )
    yield from (match.span(match.lastindex or 0) for match in matches)
    if any(hint in lowered for hint in _NAME_HINTS):
        yield from _named_values(text)


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    """The values of `API_KEY=x`, `--password x`, `"token": "x"` and `?key=x`."""
    position = 0
    while named := _compiled(_NAMED).search(text, position):
        name, link, position = named["name"], named["link"], named.end()
        if name.lower() in SECRET_HEADERS or (link == " " and not name.startswith("--")):
            continue
        in_query = text.endswith(("?", "&"), 0, named.start())
        if not (
            names_secret(name[-80:])
            or (in_query and name.lower().endswith(("key", "sig", "signature")))
        ):
            continue
        if value := _compiled(_VALUE).match(text, position):
            position = value.end()
            if not _is_code(name, link, value):
                yield value.span(value.lastindex or 0)


def _is_code(name: str, link: str, value: re.Match[str]) -> bool:
    """Tells `token = read_token()` and `password: str` from settings, so source stays readable."""
    word = value[value.lastindex or 0]
    if word.lower() in _NO_SECRET:
        return True
    if value[0] != word or name.startswith("--"):
        return False
    following = value.string[value.end() : value.end() + 1]
    if following == "(" or word.startswith(("{", "[")):
        return True
    if link == "=" and name.isupper():
        return False
    if link == "=" and following != ")" and not word.endswith(","):
        return False
    is_header = name.lower().startswith(("x-", "private-"))
    return not is_header and ("[" in word or word.isdigit() or not any(map(str.isdigit, word)))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Most texts need few of the patterns, and a short-lived process compiles only those."""
    return re.compile(pattern, re.VERBOSE)
