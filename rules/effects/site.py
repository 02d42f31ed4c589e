"""Where and how one command runs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from approvals.rules.commands.command import Command
from approvals.rules.effects.collector import Collector
from approvals.rules.effects.state import Row, State
from approvals.rules.model.values import Unresolved, Value

# Standard input is None when it is the caller's own, and this when it is the script being run.
OWN_SCRIPT = Unresolved("\0script")


class Site(NamedTuple):
    """`supplied`: a package runner provides the program, so the catalog cannot vouch for it."""

    state: State
    text: str
    stdin: Value | None
    forks: int
    outer: Command | None = None
    supplied: bool = False
    verb_prefix: str = ""


class Shell(Protocol):
    """What wrappers need of the shell that runs them."""

    collector: Collector

    def apart(self, collector: Collector) -> "Shell":
        """A new shell, for a body."""

    def run_wrapped(self, words: Sequence[Value], site: Site) -> Value | None:
        """Returns what the command prints, if anything is known of that."""

    def run_child_shell(
        self, code: Value, parameters: Row, site: Site, *, is_zsh: bool = False
    ) -> None: ...
