"""Reads git's settings files."""

import os
import re
from collections.abc import Iterator

from approvals.rules.facts.surroundings import Surroundings, Unknown

_SECTION = re.compile(r'\[([\w.-]+)(?:\s+"([^"\\]*)")?\]\s*(.*)')
_SETTING = re.compile(r'([A-Za-z][\w-]*)\s*(?:=\s*(?:"([^"\\]*)"|([^"\\#;]*?)))?\s*(?:[#;].*)?')
_MOST_INCLUDES = 4


def settings_in(
    path: str, around: Surroundings, wanted: tuple[str, ...], depth: int = 0
) -> Iterator[tuple[str, str]]:
    """The `wanted` keys, by their start. Unknown if one is oddly written, or only may hold."""
    section = ""
    for line in (around.file(path) or "").replace("\\\n", "\\").splitlines():
        line = line.strip()
        if header := _SECTION.fullmatch(line):
            section = ".".join(filter(None, [header[1].lower(), header[2]]))
            line = header[3]
        if line.startswith("[") or depth > _MOST_INCLUDES:
            raise Unknown
        name = re.match(r"[\w-]*", line)
        key = f"{section}.{name[0].lower() if name else ''}"
        if line[:1] in ("", "#", ";") or not key.startswith((*wanted, "include")):
            continue
        if not (setting := _SETTING.fullmatch(line)):
            raise Unknown
        value = setting[2] or setting[3] or ("" if "=" in line else "true")
        if not key.startswith("include"):
            yield key, value
            continue
        other = value if value.startswith("~/") else os.path.join(os.path.dirname(path), value)
        for included in settings_in(other, around, wanted, depth + 1):
            if section != "include":
                raise Unknown
            yield included
