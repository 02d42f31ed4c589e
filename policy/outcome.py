"""The four answers, ordered from loosest to strictest."""

from enum import StrEnum


class Outcome(StrEnum):
    """Outcomes compare by strictness, so `max` combines them."""

    ALLOW = "allow"
    NEEDS_APPROVAL = "needs_approval"
    DENY = "deny"
    HARD_DENY = "hard_deny"

    def __lt__(self, other: str) -> bool:
        return _STRICTNESS[self] < _STRICTNESS[other]

    def __le__(self, other: str) -> bool:
        return _STRICTNESS[self] <= _STRICTNESS[other]

    def __gt__(self, other: str) -> bool:
        return _STRICTNESS[self] > _STRICTNESS[other]

    def __ge__(self, other: str) -> bool:
        return _STRICTNESS[self] >= _STRICTNESS[other]


_STRICTNESS: dict[str, int] = {outcome: rank for rank, outcome in enumerate(Outcome)}
