"""Which environment variables change the code that a command runs."""

import re

from approvals.policy.catalog.names import is_listed

_PLAIN_WORD = re.compile(r"(?:\w[\w.,:+-]*)?")


def changes_code(name: str, value: str | None) -> bool:
    """For an exported variable. `value` is None when it is known only at run time."""
    setting = f"{name}={value}"
    if _is_listed("harmless", name) or (
        ".." not in setting and _is_listed("harmless_settings", setting)
    ):
        return False
    return is_known_risk(name) or value is None or not _PLAIN_WORD.fullmatch(value)


def is_known_risk(name: str) -> bool:
    """Whether the name alone says so, whatever the value."""
    return is_usually_exported(name) or _is_listed("risky", name.upper())


def is_usually_exported(name: str) -> bool:
    """Whether a plain assignment, with no `export`, is likely to reach commands."""
    return _is_listed("inherited", name)


def _is_listed(key: str, word: str) -> bool:
    return is_listed(key, word, "variables.yaml")
