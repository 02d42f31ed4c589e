"""Shows text to a person so that it stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_NOT_PLAIN = re.compile(r"[^\n -~]")


def visible(text: str, *, one_line: bool = False) -> str:
    """Escapes what a terminal would act on or hide: control and direction characters."""
    shown = _NOT_PLAIN.sub(lambda m: m[0] if m[0].isprintable() else ascii(m[0])[1:-1], text)
    return shown.replace("\n", "\\n") if one_line else shown


def abridged(text: str, width: int = 100) -> str:
    """One visible line of at most `width` characters."""
    line = visible(text[: width + 1], one_line=True)
    return line if len(line) <= width else line[: width - 1] + "…"


@cache
def console(*, stderr: bool = False) -> "Console":
    """Markup is off: style with `rich.text.Text`, and pass users' text through `visible`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
