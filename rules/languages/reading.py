"""What a reader finds in a program. A path here is literal: `~`, `*` and `-` mean themselves."""

from collections.abc import Sequence
from typing import NamedTuple

from approvals.rules.model.access import Access
from approvals.rules.model.values import Unresolved, Value


class Touches(NamedTuple):
    access: Access
    path: Value


class Destroys(NamedTuple):
    """`word` is what a phrase must spell out."""

    word: str


class RunsOnEach(NamedTuple):
    """A command that runs with each `item` in place of `{}`."""

    words: Sequence[Value]
    item: Unresolved
    in_its_folder: bool


class Executes(NamedTuple):
    """More may happen than the other steps say."""

    why: str


Step = Touches | Destroys | RunsOnEach | Executes


class Reading(NamedTuple):
    """With no steps, the program only transforms its input.

    `is_open`: a word known only at run time could add to it.
    """

    steps: Sequence[Step] = ()
    prints: Value | None = None
    is_open: bool = False


def unseen(language: str) -> Reading:
    return Reading([Executes(f"its {language} program is known only at run time")])
