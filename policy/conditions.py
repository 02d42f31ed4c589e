"""The schema of a rule's `when` and `unless`."""

import re
from typing import Annotated

from approvals.policy.errors import nearest
from approvals.policy.records import Check, Shorthand, record

FACTS = ("branch", "repository", "endpoint", "context", "method", "port", "effect", "risk")
# Values that the repository supplies, and the fact that each is a value of.
PLACEHOLDERS = {"$DEFAULT": "branch", "$WORKSPACE": "repository"}


@record
class Range:
    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("a range needs `min` or `max`")
        if self.min is not None and not self.holds(self.min):
            raise ValueError("`min` is above `max`")

    def holds(self, number: float) -> bool:
        return (self.min is None or self.min <= number) and (self.max is None or number <= self.max)


def _check_fact(name: str) -> str:
    if name not in FACTS and not re.fullmatch(r"input(?:\.[^.]+)+", name):
        facts = f"{', '.join(FACTS)} and input.KEY"
        raise ValueError(f"`{name}` is no fact; the facts are {facts}{nearest(name, list(FACTS))}")
    return name


def _check_values(values: list[str | Range]) -> list[str | Range]:
    if not values:
        raise ValueError("a condition needs a value")
    return values


Values = Annotated[
    list[str | Range],
    Shorthand(lambda value: [value], str | float | Range, also=dict),
    Check(_check_values),
]
Conditions = dict[Annotated[str, Check(_check_fact)], Values]
