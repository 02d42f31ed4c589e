"""Readers for the files of task runners. Each finds what a task would run, and runs nothing."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order


class Runner(Protocol):
    def jobs(self, order: Order, files: Files) -> Iterator[Job]:
        """All that may run, with hooks and prerequisites. Raises TooLarge or RecursionError."""


def runner(name: str) -> Runner:
    """Each runner is the module of its name, and is imported when first met."""
    return cast(Runner, import_module(f"{__name__}.{name}"))
