"""Which environment variables change the code that a command runs."""

import re
from fnmatch import translate
from functools import cache

from approvals.policy.documents import Document
from approvals.policy.locations import DATA

_PLAIN_WORD = re.compile(r"(?:\w[\w.,:+-]*)?")


def changes_code(name: str, value: str | None) -> bool:
    """For an exported variable. `value` is None when it is known only at run time."""
    lists = _lists()
    if lists["harmless"].match(name) or lists["harmless_settings"].match(f"{name}={value}"):
        return False
    return is_known_risk(name) or value is None or not _PLAIN_WORD.fullmatch(value)


def is_known_risk(name: str) -> bool:
    """Whether the name alone says so, whatever the value."""
    return is_usually_exported(name) or _lists()["risky"].match(name.upper()) is not None


def is_usually_exported(name: str) -> bool:
    """Whether a plain assignment, with no `export`, is likely to reach commands."""
    return _lists()["inherited"].match(name) is not None


@cache
def _lists() -> dict[str, re.Pattern[str]]:
    text = (DATA / "variables.yaml").read_text(encoding="utf-8")
    lists = Document.parse(text, "variables.yaml", shipped=True).data
    return {key: re.compile("|".join(map(translate, lists[key].split()))) for key in lists}
