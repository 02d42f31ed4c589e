"""Sorts a command's words into subcommands, options and operands."""

import os
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from approvals.policy.catalog.lookup import Catalog
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM, Grammar, Option, grammar_of
from approvals.rules.model.values import (
    HOLE,
    Unresolved,
    Value,
    could_be_option,
    text_of,
    with_text,
)

SYSTEM_FOLDERS = frozenset(
    {"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin"}
    | {"/opt/homebrew/bin"}
)

_DIGITS = re.compile(r"[\d\x00]+")


class Given(NamedTuple):
    """An option as it was used. `option` is None for one that the catalog does not list."""

    option: Option | None
    spelling: str
    values: tuple[Value, ...] = ()
    operands_before: int = 0


@dataclass(slots=True, eq=False)
class Command:
    """One run of a program. `name` is its verb: a path, unless it is bare or in a system folder.

    `name` and `base` use the catalog's first spelling, `typed` the command's own.
    The first `sure_operands` operands cannot be the value of an unlisted option. `is_open`: some
    run-time word could be an option. `outer` and `inner` link a wrapper and what it wraps.
    `wrapped` is a command that an option introduces, as `python -m` does. `possible_values` counts
    the unlisted options that may have taken the next word as their value.
    `voids` are the options and operands, `variables` the variables, that change which code runs.
    """

    name: str
    base: str
    typed: str
    words: Sequence[Value]
    grammar: Grammar
    subcommands: list[str] = field(default_factory=list)
    given: list[Given] = field(default_factory=list)
    operands: list[Value] = field(default_factory=list)
    after_dashes: Container[Value] = ()
    late_values: list[Value] = field(default_factory=list)
    wrapped: list[Value] | None = None
    sure_operands: int | None = None
    possible_values: int = 0
    unlisted_subcommand: bool = False
    is_open: bool = False
    text: str = ""
    cwd: str | None = None
    outer: "Command | None" = None
    inner: "Command | None" = None
    variables: Mapping[str, Value] = field(default_factory=dict)
    voids: list[Given | Value] = field(default_factory=list)
    verb_prefix: str = ""
    script: str | None = None
    has_code: bool = False
    doubt: str | None = None

    @property
    def unlisted_option(self) -> str | None:
        if self.sure_operands is None or self.grammar.program.any_option:
            return None
        return next(given.spelling for given in self.given if given.option is None)


def read_command(program: str, words: Sequence[Value], catalog: Catalog) -> Command:
    folder, slash, file = program.rpartition("/")
    base, grammar = grammar_of(catalog, file)
    name = base
    if slash and folder not in SYSTEM_FOLDERS:
        name, grammar = spelled_plainly(program), UNKNOWN_PROGRAM
        name = name if "/" in name else f"./{name}"
    command = Command(name, base, name if "/" in name else file, words, grammar)
    if grammar.program.language:
        _read_expression(command)
    else:
        _Reader(command).read()
    return command


def spelled_plainly(path: str) -> str:
    """`./a//b` as `a/b`. A `..` stays, since it may come after a link."""
    return path if ".." in path.split("/") or "//" in path[1:] else os.path.normpath(path)


def _read_expression(command: Command) -> None:
    """Enough for matching phrases; the language's own module finds the effects."""
    for word in command.words:
        if isinstance(word, str) and word.startswith("-"):
            command.given.append(Given(command.grammar.options.get(word), word))
        else:
            command.operands.append(word)


class _Reader:
    def __init__(self, command: Command) -> None:
        self._command = command
        self._pending: list[Value] = list(command.words)[::-1]

    def read(self) -> None:
        command, pending = self._command, self._pending
        if command.grammar.program.dashless and pending and isinstance(pending[-1], str):
            self._dashless(pending[-1])
        level_start = (len(pending), 0)
        options_ended = False
        while pending and command.wrapped is None:
            word = self._next()
            text = text_of(word)
            if options_ended:
                self._positional(word, level_start)
            elif text == "--":
                options_ended, command.after_dashes = True, set(pending)
                if option := command.grammar.options.get("--"):
                    command.given.append(Given(option, "--"))
                    if "package" in option.roles:
                        command.wrapped = pending[::-1]
            elif len(text) > 1 and (text[0] == "-" or self._is_plus_option(text)):
                self._option(word, text)
            else:
                if isinstance(word, Unresolved) and could_be_option(word):
                    command.is_open = True
                if self._positional(word, level_start):
                    level_start = (len(pending), len(command.given))
                elif command.grammar.options_first and not self._may_be_value():
                    command.operands += reversed(pending)
                    return

    def _next(self) -> Value:
        word = self._pending.pop()
        if isinstance(word, Unresolved) and word.splits:
            self._command.is_open = True
        return word

    def _may_be_value(self) -> bool:
        """Whether the last operand may be an unlisted option's value, with options after it."""
        command = self._command
        if command.grammar.hands_on or command.grammar.program.any_option:
            return False
        return len(command.operands) <= command.possible_values

    def _is_plus_option(self, text: str) -> bool:
        return text[0] == "+" and text[:2] in self._command.grammar.options

    def _positional(self, word: Value, level_start: tuple[int, int]) -> bool:
        """Returns whether the word was a subcommand."""
        command = self._command
        grammar = command.grammar
        if grammar.program.subcommands and len(command.operands) <= command.possible_values:
            found = grammar.subcommand(word) if isinstance(word, str) else None
            if found:
                if grammar.takes_operands and len(command.given) > level_start[1]:
                    self._read_again(level_start)
                command.subcommands.append(found[0])
                command.grammar, command.operands = found[1], []
                command.unlisted_subcommand = False
                return True
            if not grammar.takes_operands:
                command.unlisted_subcommand = True
                if isinstance(word, Unresolved):
                    command.is_open = True
                elif command.sure_operands is None:
                    command.grammar = grammar.unlisted
        command.operands.append(word)
        return False

    def _read_again(self, level_start: tuple[int, int]) -> None:
        """In `gh api -f query=… graphql`, the option means what the subcommand says."""
        command, (remaining, given) = self._command, level_start
        if command.sure_operands is None:
            self._pending += reversed(command.words[-remaining : -len(self._pending) - 1])
            del command.given[given:]

    def _option(self, word: Value, text: str) -> None:
        grammar = self._command.grammar
        spelling, equals, value = text.partition("=")
        if spelling in grammar.options and (
            not equals or len(spelling) > 2 or not grammar.clusters
        ):
            self._listed(spelling, with_text(word, value) if equals else None)
        elif text.startswith("--") or not grammar.clusters:
            self._unlisted(spelling, with_text(word, value) if equals else None)
            self._abbreviation(spelling, with_text(word, value) if equals else None)
        else:
            self._cluster(word, text)

    def _cluster(self, word: Value, text: str) -> None:
        grammar = self._command.grammar
        position = 1
        while position < len(text):
            spelling = text[0] + text[position]
            option = grammar.options.get(spelling)
            digits = _DIGITS.match(text, position)
            is_number = digits and (isinstance(word, str) or not word.origin)
            if digits and is_number and not option and "-#" in grammar.options:
                self._command.given.append(Given(grammar.options["-#"], "-#", (digits[0],)))
                position = digits.end()
            elif option is None and grammar.program.any_option:
                self._unlisted(spelling, None)
                position += 1
            elif option is None:
                self._command.is_open |= HOLE in text
                self._unlisted_cluster(text[position:])
                return
            elif option.meanings or spelling in grammar.optional:
                rest = text[position + 1 :]
                if rest.startswith("=") and grammar.program.inherit:
                    rest = rest[1:]  # Programs with inherited options take `-n=x` as `-n x`.
                self._listed(spelling, with_text(word, rest) if text[position + 1 :] else None)
                return
            else:
                self._listed(spelling, None)
                position += 1

    def _unlisted_cluster(self, letters: str) -> None:
        """The rest may be a value or more flags. `rm -Zrf` must stay recursive, so flags count."""
        for letter in dict.fromkeys(letters):
            option = self._command.grammar.options.get(f"-{letter}")
            if option and not option.meanings:
                self._command.given.append(Given(option, f"-{letter}"))
            else:
                self._unlisted(f"-{letter}", None)

    def _dashless(self, first: str) -> None:
        if first.isalpha():
            self._pending.pop()
            for letter in first:
                if f"-{letter}" in self._command.grammar.options:
                    self._listed(f"-{letter}", None)
                else:
                    self._unlisted(f"-{letter}", None)

    def _listed(self, spelling: str, attached: Value | None) -> None:
        command = self._command
        option = command.grammar.options[spelling]
        values = [] if attached is None else [attached]
        if spelling not in command.grammar.optional:
            if values and not option.meanings:
                self._unlisted(f"{spelling}=", attached)  # `--dry-run=false` is no dry run.
            while len(values) < len(option.meanings) and self._pending:
                values.append(self._next())
                if command.operands and len(spelling) == 2:
                    command.late_values.append(values[-1])
        if "module" in option.roles and values:
            command.wrapped = [values.pop(), *reversed(self._pending)]
        command.given.append(Given(option, spelling, tuple(values), len(command.operands)))

    def _unlisted(self, spelling: str, attached: Value | None) -> None:
        command = self._command
        command.is_open |= HOLE in spelling
        command.given.append(Given(None, spelling, () if attached is None else (attached,)))
        if attached is None:
            command.possible_values += 1
        if command.sure_operands is None:
            command.sure_operands = len(command.operands)

    def _abbreviation(self, spelling: str, attached: Value | None) -> None:
        """Many programs take `--forc` for `--force`, so it counts as that too."""
        options = self._command.grammar.options
        stem = spelling if spelling.startswith("--") else "-" + spelling
        longer = [s for s in options if s.startswith(stem) or s == spelling[1:]]
        candidates = {options[each]: each for each in longer} if len(spelling) > 2 else {}
        for option, each in candidates.items():
            if len(candidates) == 1:
                self._listed(each, attached)
            elif not option.meanings:
                self._command.given.append(Given(option, each))
