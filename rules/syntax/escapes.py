"""Decodes the body of `$'…'`."""

import os
import re

_ESCAPE = re.compile(
    rb"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>\{[0-9a-fA-F]*\}?|[0-9a-fA-F]{1,2})"
    rb"|(?P<point>u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|c(?P<control>\\\\|.)|(?P<letter>.))",
    re.DOTALL,
)
_LETTERS = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def decode_ansi_c(body: str) -> str:
    """Bash works in bytes, and a NUL ends the string."""
    return os.fsdecode(_ESCAPE.sub(_decode, os.fsencode(body)).partition(b"\0")[0])


def _decode(escape: re.Match[bytes]) -> bytes:
    if escape["octal"]:
        return bytes([int(escape["octal"], 8) & 0xFF])
    if escape["hex"]:
        return bytes([int(escape["hex"].strip(b"{}") or b"0", 16) & 0xFF])
    if escape["point"]:
        point = int(escape["point"][1:], 16)
        if point >= 0x80000000:
            return b""
        return chr(min(point, 0x10FFFF)).encode(errors="surrogatepass")
    if control := escape["control"]:
        return b"\x7f" if control == b"?" else bytes([control[0] & 0x1F])
    letter = escape["letter"][0]
    return bytes([_LETTERS[letter]]) if letter in _LETTERS else escape[0]
