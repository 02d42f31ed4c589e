"""Gives words their values by bash's rules: braces, tildes, parameters, splitting and globs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from approvals.rules.findings import PASS_THROUGH, Findings
from approvals.rules.limits import MAX_CHARACTERS, MAX_WORDS, TooLarge
from approvals.rules.shell import globs
from approvals.rules.shell.arithmetic import inspect_arithmetic
from approvals.rules.shell.braces import expand_braces
from approvals.rules.shell.parameters import expand_parameter
from approvals.rules.shell.state import UNKNOWN_ROW, Row, State
from approvals.rules.shell.syntax import (
    Arithmetic,
    Assignment,
    Parameter,
    Part,
    Substitution,
    Text,
    Word,
)
from approvals.rules.shell.values import (
    HOLE,
    NUMBER,
    Origin,
    Unresolved,
    Value,
    is_number,
    join,
    text_of,
)

PIPE_PATH = "/dev/fd/63"

_BLANKS = re.compile(r"[ \t\n]+")
_MAY_GLOB = re.compile(r"[*?\[]")
_LOOKS_ASSIGNED = re.compile(r"[A-Za-z_]\w*\+?=", re.ASCII)
# Bash evaluates or expands what is assigned to these, or they change what a command name means.
_LIVE_VARIABLES = frozenset(
    {"PS4", "RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS", "BASHPID", "MAILCHECK"}
    | {"BASH_ALIASES", "BASH_CMDS", "BASH_COMPAT", "POSIXLY_CORRECT"}
)


class Piece(NamedTuple):
    value: Value
    quoted: bool


class Expander:
    """Expands the words of one command. Expansions can assign, so `state` moves on."""

    def __init__(
        self,
        findings: Findings,
        state: State,
        text: str,
        substitute: Callable[[Substitution, State], Value],
    ) -> None:
        self.findings, self.state, self.text = findings, state, text
        self.may_abort = False
        self.printed_to_pipe: Unresolved | None = None
        self._substitute = substitute

    def words(self, words: Iterable[Word | Assignment]) -> list[Value]:
        values: list[Value] = []
        for word in words:
            if isinstance(word, Assignment):
                values.append(self._declaration(word))
            elif word.literal is not None:
                values.append(word.literal)
            else:
                for parts in expand_braces(word.parts, self.findings.budget):
                    for pieces in self._fields(self._with_tildes(parts, parts is word.parts)):
                        values += self._glob(pieces)
                    if len(values) > MAX_WORDS:
                        raise TooLarge(MAX_WORDS, "words from one expansion")
        return values

    def string(self, word: Word, *, assigned: bool = False) -> Value:
        """The word as one string, with no splitting and no globs."""
        if word.literal is not None:
            return word.literal
        parts = self._tildes(word.parts, 0, in_assignment=assigned)
        value = join(join(self._values(part)[0], " ") for part in parts)
        return replace(value, splits=False) if isinstance(value, Unresolved) else value

    def assign(self, assignment: Assignment, *, export: bool = False) -> None:
        name, value = assignment.name, assignment.value
        for subscript in filter(None, (assignment.index, *assignment.keys)):
            self.evaluate(self.string(subscript))
        before = self.state.row(name)
        if isinstance(value, list):
            row = (*(before if assignment.append else ()), *self.words(value))
        else:
            first = self.string(value, assigned=True)
            rest = before[1:] if name in self.state.variables else ()
            row = (join([*before[:1], first]) if assignment.append else first, *rest)
        self.set(name, UNKNOWN_ROW if assignment.index or assignment.keys else row, export=export)

    def set(self, name: str, row: Row, *, export: bool = False) -> None:
        if name in _LIVE_VARIABLES and not (all(map(is_number, row)) and name.isalpha()):
            self.findings.add_unknown(self.text, f"assigning {name} can make bash run other code")
        self.may_abort |= name in self.state.pinned or self.state.is_kept_by_bash(name)
        self.findings.budget.spend(len(self.state.variables) // 200 + len(row) // 20)
        self.state = self.state.assign(name, row, export=export)

    def evaluate(self, expression: Value) -> None:
        """Accounts for bash evaluating this as arithmetic."""
        self.findings.budget.spend(len(text_of(expression)) // 20)
        evaluation = inspect_arithmetic(expression, self.state)
        if evaluation.risk:
            note = "arithmetic on text that is not known to be a number can run commands"
            self.findings.add(evaluation.risk, self.text, self.text, note=note)
        self.may_abort |= evaluation.may_fail
        for name in evaluation.assigned:
            # The assignment may be on a path not taken, so a known text may survive it.
            row = self.state.variables.get(name, ())
            self.set(name, (NUMBER,) if len(row) < 2 and all(map(is_number, row)) else UNKNOWN_ROW)

    def _declaration(self, assignment: Assignment) -> Value:
        """`export a=$b` is not split. An array is assigned after the builtin has run."""
        if isinstance(assignment.value, list) or not assignment.is_plain:
            return assignment.name
        return join([f"{assignment.name}=", self.string(assignment.value, assigned=True)])

    def _values(self, part: Part) -> tuple[Row, bool]:
        """A part's values, and whether they stay separate words inside quotes."""
        if isinstance(part, Text):
            return (part.value,), False
        if isinstance(part, Substitution):
            printed = self._substitute(part, self.state)
            if part.direction == "<" and isinstance(printed, Unresolved):
                self.printed_to_pipe = printed
            return (PIPE_PATH if part.direction else printed,), False
        if isinstance(part, Arithmetic):
            self.evaluate(self.string(part.expression))
            return (NUMBER,), False
        row, separate = expand_parameter(part, self)
        size = sum(len(text_of(value)) for value in row)
        if size > MAX_CHARACTERS:
            raise TooLarge(MAX_CHARACTERS, "characters in a variable")
        self.findings.budget.spend(1 + len(row) + size // 200)
        return row, separate

    def _fields(self, parts: list[Part]) -> Iterator[list[Piece]]:
        stream: list[Piece | None] = []  # None ends a field.
        for part in parts:
            if isinstance(part, Text):
                stream.append(Piece(part.value, part.quoted))
                continue
            row, separate = self._values(part)
            quoted = part.quoted or (isinstance(part, Substitution) and bool(part.direction))
            for position, value in enumerate(row if row or separate else [""]):
                stream += [None] * bool(position)
                if not quoted:
                    stream += self._split(value)
                elif isinstance(value, Unresolved) and value.splits and not separate:
                    stream.append(Piece(replace(value, splits=False), True))
                else:
                    stream.append(Piece(value, True))
        for ends, pieces in groupby(stream, key=lambda piece: piece is None):
            if not ends:
                yield [piece for piece in pieces if piece]

    def _split(self, value: Value) -> list[Piece | None]:
        custom = self.state.variables.get("IFS", ()) not in ((), (" \t\n",))
        if isinstance(value, str) and not custom and "\\" not in value:
            stream: list[Piece | None] = []
            for position, field in enumerate(_BLANKS.split(value)):
                stream += [None] * bool(position) + [Piece(field, False)] * bool(field)
            return stream
        if isinstance(value, str):
            return [Piece(Unresolved(splits=True), False)] if value else []
        if value.below and not custom and not any(map(_would_expand, value.below)):
            # Twice, so that a second operand's role (`uniq IN OUT`) is not missed.
            return [Piece(value, False), None, Piece(value, False)]
        if value.origin <= Origin.NAME and not custom and not _would_expand(value.text):
            return [Piece(value, False)]
        return [Piece(Unresolved(value.text, max(value.origin, Origin.ENVIRONMENT), True), False)]

    def _glob(self, pieces: list[Piece]) -> list[Value]:
        value = join(piece.value for piece in pieces)
        if not any(not quoted and _MAY_GLOB.search(text_of(v)) for v, quoted in pieces):
            return [value]
        pattern = "".join(globs.quote(text_of(v)) if q else text_of(v) for v, q in pieces)
        if not globs.is_pattern(pattern):
            return [value]
        state, text = self.state, text_of(value)
        unusual = "globs" in state.modes or "GLOBIGNORE" in state.variables
        if unusual or isinstance(value, Unresolved) or (state.cwd is None and text[0] != "/"):
            return [Unresolved(re.sub(r"[*?]+|\[.*?\]", HOLE, text[:4096]))] * 2

        def listed(folder: str) -> None:
            self.findings.add_path(PASS_THROUGH, folder, None, self.text)

        matches = globs.expand_glob(pattern, state.cwd or "/", self.findings.budget, listed)
        self.findings.budget.spend(len(matches))
        folder, star, _ = text.rpartition("*")
        if star and text.endswith("*") and folder[-1:] in ("", "/"):
            self.findings.note_emptied(folder or ".", state.cwd, matches or [text])
        return [*matches] or [value]

    def _with_tildes(self, parts: list[Part], unbraced: bool) -> list[Part]:
        first = parts[0] if parts else None
        if isinstance(first, Text) and not first.quoted and unbraced:
            if assigned := _LOOKS_ASSIGNED.match(first.value):
                return self._tildes(parts, assigned.end(), in_assignment=True)
        return self._tildes(parts, 0, in_assignment=False)

    def _tildes(self, parts: list[Part], start: int, *, in_assignment: bool) -> list[Part]:
        expanded: list[Part] = []
        for position, part in enumerate(parts):
            if not isinstance(part, Text) or part.quoted or "~" not in part.value:
                expanded.append(part)
                continue
            done = 0
            for tilde in re.finditer(r"~([^/:]*)", part.value):
                begins = position == 0 and tilde.start() == start
                follows_colon = in_assignment and part.value[: tilde.start()].endswith(":")
                is_whole = tilde.end() < len(part.value) or position == len(parts) - 1
                if (begins or follows_colon) and is_whole and (home := _home(tilde[1])):
                    expanded += [Text(part.value[done : tilde.start()], False), home]
                    done = tilde.end()
            expanded.append(Text(part.value[done:], False))
        return expanded


def _home(user: str) -> Part | None:
    if user in ("", "+", "-"):
        return Parameter({"": "HOME", "+": "PWD", "-": "OLDPWD"}[user], True)
    if user.lstrip("+-").isdigit():
        return Parameter("DIRSTACK", True)
    folder = os.path.expanduser(f"~{user}") if user.isascii() else "~"
    return None if folder.startswith("~") else Text(folder, True)


def _would_expand(text: str) -> bool:
    return re.search(r"[ \t\n*?\[]", text) is not None
