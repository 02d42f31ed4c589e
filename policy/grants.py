"""A grant: an operator's standing approval of one verb, path, host or tool."""

from dataclasses import dataclass, field
from enum import StrEnum

from approvals.policy.patterns import parse_pattern
from approvals.policy.phrases import check_host, split_phrase


class GrantKind(StrEnum):
    """All but a verb phrase start with their kind and a colon."""

    COMMAND = "command"
    READ = "read"
    WRITE = "write"
    CONNECT = "connect"
    TOOL = "tool"


_PREFIXES = {kind.value: kind for kind in GrantKind if kind is not GrantKind.COMMAND}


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
        if kind is GrantKind.COMMAND:
            split_phrase(subject)
        elif kind is GrantKind.CONNECT:
            check_host(subject)
        elif kind is GrantKind.TOOL and not subject:
            raise ValueError("`tool:` names no tool")
        elif kind is not GrantKind.TOOL:
            if subject.startswith("!"):
                raise ValueError(f"`{self.phrase}`: a grant cannot be an exception")
            parse_pattern(subject)


def split_grant(phrase: str) -> tuple[GrantKind, str]:
    prefix, colon, rest = phrase.partition(":")
    if colon and prefix in _PREFIXES:
        return _PREFIXES[prefix], rest.strip()
    return GrantKind.COMMAND, phrase
