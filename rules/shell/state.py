"""What is known of a shell at one point of a script."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from approvals.policy.variables import changes_code, is_usually_exported
from approvals.rules.limits import TooLarge
from approvals.rules.shell.syntax import Function
from approvals.rules.shell.values import ANY_WORDS, NUMBER, Origin, Unresolved, Value, is_number

MAX_STATES = 16

# A variable holds a row of values: one for a scalar, none if it is unset. `@` holds `$1`, `$2` …
Row = tuple[Value, ...]
UNKNOWN_ROW: Row = (ANY_WORDS,)

_INHERITED: Row = (Unresolved(origin=Origin.ENVIRONMENT, splits=True),)
_KEPT_BY_BASH: dict[str, Row] = {
    **dict.fromkeys(
        "? $ ! # RANDOM SRANDOM SECONDS LINENO UID EUID PPID BASHPID".split(), (NUMBER,)
    ),
    **dict.fromkeys("EPOCHSECONDS HISTCMD OPTIND SHLVL BASH_SUBSHELL".split(), (NUMBER,)),
    "PIPESTATUS": (Unresolved(origin=Origin.NUMBER, splits=True),),
    **dict.fromkeys("_ - REPLY OPTARG FUNCNAME GROUPS DIRSTACK EPOCHREALTIME".split(), UNKNOWN_ROW),
    **dict.fromkeys(("SHELLOPTS", "BASHOPTS"), UNKNOWN_ROW),
}


class State(NamedTuple):
    """Never changed in place. `cwd` is None once only the run can tell.

    `risky` holds the exported variables that change which code runs. `pinned` variables may
    ignore or alter what is assigned to them. `modes` are the shell options that matter to us.
    """

    cwd: str | None
    variables: Mapping[str, Row]
    exported: frozenset[str]
    risky: Mapping[str, Value] = {}
    functions: Mapping[str, Function] = {}
    pinned: frozenset[str] = frozenset()
    modes: frozenset[str] = frozenset()

    def row(self, name: str) -> Row:
        if self.is_kept_by_bash(name):
            return _KEPT_BY_BASH.get(name, UNKNOWN_ROW)
        return self.variables.get(name, _INHERITED)

    @staticmethod
    def is_kept_by_bash(name: str) -> bool:
        return name.startswith("BASH_") or name in _KEPT_BY_BASH

    def assign(self, name: str, row: Row, *, export: bool = False) -> "State":
        if name in self.pinned:
            row = UNKNOWN_ROW
        exported, risky = self.exported, self.risky
        if export or "allexport" in self.modes:
            exported = exported | {name}
        if name.isidentifier() and (name in exported or is_usually_exported(name)):
            value = row[0] if row else ""
            risky = {key: kept for key, kept in risky.items() if key != name}
            if changes_code(name, value if isinstance(value, str) else None):
                risky[name] = value
        variables = {**self.variables, name: row}
        return self._replace(variables=variables, exported=exported, risky=risky)

    def restored(self, name: str, row: Row | None) -> "State":
        """With a variable as it was; None means that the script had not set it."""
        if row is not None:
            return self.assign(name, row)
        variables = {key: kept for key, kept in self.variables.items() if key != name}
        risky = {key: kept for key, kept in self.risky.items() if key != name}
        return self._replace(variables=variables, risky=risky)

    def note(self, key: str, row: Row) -> "State":
        """Sets what is no environment variable, such as the positional parameters."""
        return self._replace(variables={**self.variables, key: row})

    def moved_to(self, cwd: str | None) -> "State":
        folders = {"OLDPWD": self.row("PWD"), "PWD": UNKNOWN_ROW if cwd is None else (cwd,)}
        return self._replace(cwd=cwd, variables={**self.variables, **folders})

    def with_mode(self, mode: str) -> "State":
        return self._replace(modes=self.modes | {mode})

    def forgetting(self, keep: Iterable[str] = ()) -> "State":
        """After code that we cannot see, which may have assigned anything."""
        kept = {name: self.variables[name] for name in keep if name in self.variables}
        return self._replace(variables=dict.fromkeys(self.variables, UNKNOWN_ROW) | kept)

    def for_child_shell(self, parameters: Row) -> "State":
        variables = {
            name: row[:1] if name in self.exported or name == "HOME" else UNKNOWN_ROW
            for name, row in self.variables.items()
            if name.isidentifier() and name != "IFS"
        }
        variables |= {"0": parameters[:1] or ("bash",), "@": parameters[1:]}
        variables["PWD"] = UNKNOWN_ROW if self.cwd is None else (self.cwd,)
        return State(self.cwd, variables, self.exported, self.risky)


def union(*groups: list[State]) -> list[State]:
    """The distinct states, blurred into one when there are too many to follow apart."""
    states: list[State] = []
    for group in groups:
        for state in group:
            if state not in states:
                states.append(state)
    return states if len(states) <= MAX_STATES else blur(states)


def blur(states: list[State]) -> list[State]:
    """States that cover all of these: one for each set of defined functions."""
    blurred: list[State] = []
    for state in states:
        for index, other in enumerate(blurred):
            if other.functions == state.functions:
                blurred[index] = _cover(other, state)
                break
        else:
            blurred.append(state)
    if len(blurred) > MAX_STATES:
        raise TooLarge(MAX_STATES, "ways to define the same functions")
    return blurred


def _cover(one: State, other: State) -> State:
    variables = dict(one.variables)
    for name in one.variables.keys() | other.variables.keys():
        ours, theirs = one.variables.get(name), other.variables.get(name)
        if ours != theirs:
            rows = [row for row in (ours, theirs) if row is not None]
            numeric = len(rows) == 2 and all(len(row) == 1 and is_number(row[0]) for row in rows)
            variables[name] = (NUMBER,) if numeric else UNKNOWN_ROW
    risky = {
        name: value if one.risky.get(name) == other.risky.get(name) else ANY_WORDS
        for name, value in {**one.risky, **other.risky}.items()
    }
    return State(
        cwd=one.cwd if one.cwd == other.cwd else None,
        variables=variables,
        exported=one.exported | other.exported,
        risky=risky,
        functions=one.functions,
        pinned=one.pinned | other.pinned,
        modes=one.modes | other.modes,
    )
