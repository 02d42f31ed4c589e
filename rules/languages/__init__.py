"""Readers for the small languages that commands carry in their arguments.

Each is pure and takes bounded time. Text that it cannot read with certainty `Executes`.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from approvals.rules.languages.reading import ANYWHERE, Reading, Start
from approvals.rules.model.values import Value


class Language(Protocol):
    def read(self, pieces: Sequence[Value]) -> Reading:
        """`pieces` are all the values that one command was given in this language."""


class Interpreted(Protocol):
    """A language whose programs can ask about their process."""

    def read(self, pieces: Sequence[Value], start: Start = ANYWHERE) -> Reading: ...


class Sql(Protocol):
    def read(self, pieces: Sequence[Value], dialect: str | None = None) -> Reading: ...


def database_language() -> Sql:
    return cast(Sql, language("sql"))


def interpreted(name: str) -> Interpreted:
    return cast(Interpreted, language(name))


def language(name: str) -> Language:
    """Each module of this package is the language of its name, and is imported when first met."""
    return cast(Language, import_module(f"{__name__}.{name}"))
