"""The files that a patch in Codex's `apply_patch` format changes."""

import re

# Codex trims a line before it looks for a header, so an indented header counts. A line of context
# that looks like one counts too, which errs towards asking.
_HEADER = re.compile(r"\s*+\*\*\* (Add File|Update File|Delete File|Move to):(.*)")
_MARKERS = frozenset({"*** Begin Patch", "*** End Patch", "*** End of File"})
_ROLES = {
    "Add File": ["write"],
    "Update File": ["read", "write"],
    "Delete File": ["delete"],
    "Move to": ["write"],
}


def uses(text: str) -> list[tuple[str, str]]:
    """The paths that a patch reads, writes and deletes; an `execute` if that is not certain."""
    found: list[tuple[str, str]] = []
    lines = text.replace("\r\n", "\n").split("\n")
    headers = [_HEADER.match(line) for line in lines]
    for line, header, following in zip(lines, headers, [*headers[1:], None], strict=True):
        if header and header[2].strip() and "\0" not in line:
            is_moved = header[1] == "Update File" and following and following[1] == "Move to"
            roles = ["read", "delete"] if is_moved else _ROLES[header[1]]
            found += [(role, path) for path in _spellings(header[2]) for role in roles]
            if is_moved and following and following[0][0].isspace():
                # An indented `Move to` may be context, in which case the file is edited in place.
                found += [("write", path) for path in _spellings(header[2])]
        elif header or (line.startswith("***") and line.rstrip() not in _MARKERS):
            found.append(("execute", "the patch has a header that cannot be read with certainty"))
    return list(dict.fromkeys(found)) or [("execute", "the patch names no file")]


def _spellings(value: str) -> list[str]:
    """Blanks around a path may or may not be part of it, so each reading counts."""
    path = value.removeprefix(" ")
    return [path.strip(), path.rstrip(), path]
