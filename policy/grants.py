"""A grant: an operator's standing approval of one verb, path, host or tool."""

from dataclasses import dataclass, field

from approvals.policy.patterns import parse_pattern
from approvals.policy.phrases import check_host, split_phrase

_PREFIXES = ("read", "write", "connect", "tool")


@dataclass(frozen=True)
class Grant:
    """Turns an audience's default `needs_approval` into `allow`; it never outranks a rule.

    `phrase` is a verb phrase, `read:PATTERN`, `write:PATTERN`, `connect:HOST` or `tool:NAME`;
    any other raises ValueError. With `folder`, it holds only for what runs at or below that
    absolute, resolved path. `id` names a saved grant in decisions.
    """

    phrase: str
    folder: str | None = field(default=None, kw_only=True)
    id: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        kind, subject = split_grant(self.phrase)
        if kind == "command":
            split_phrase(subject)
        elif kind == "connect":
            check_host(subject)
        elif kind == "tool" and not subject:
            raise ValueError("`tool:` names no tool")
        elif kind != "tool":
            if subject.startswith("!"):
                raise ValueError(f"`{self.phrase}`: a grant cannot be an exception")
            parse_pattern(subject)


def split_grant(phrase: str) -> tuple[str, str]:
    """What a grant is about (`command`, `read`, `write`, `connect` or `tool`), and the rest."""
    prefix, colon, rest = phrase.partition(":")
    return (prefix, rest.strip()) if colon and prefix in _PREFIXES else ("command", phrase)
