"""Turns each value of a command into effects, by the role that the catalog gives it."""

import shlex
from collections.abc import Callable, Sequence

from approvals.policy.catalog.entries import WRAPPER_ROLES, Input, Meaning
from approvals.policy.schema import Kind
from approvals.rules.commands.argv import Command, Given
from approvals.rules.commands.variants import roles_of
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.site import OWN_SCRIPT, Shell, Site
from approvals.rules.languages import awk, graphql, patch, sed
from approvals.rules.model.values import ANYTHING, HOLE, Unresolved, Value, join, shown, text_of
from approvals.rules.programs import wrappers
from approvals.rules.programs.invocations import run_script
from approvals.rules.programs.paths import ACCESS, DESTINATIONS, FileRoles, remote_name

_LANGUAGES: dict[str, Callable[[str], list[tuple[str, str]]]] = {
    "sed": sed.uses,
    "awk": awk.uses,
    "graphql": graphql.uses,
    "patch": patch.uses,
}


class Roles:
    """`why_executes` is the first reason found that the command's effects cannot be listed."""

    def __init__(self, shell: Shell, command: Command, site: Site) -> None:
        self._shell, self._command, self._site = shell, command, site
        self.files = FileRoles(shell.findings, command)
        self.stdin = ANYTHING if shell.findings.moves_stdin else site.stdin
        self.why_executes: str | None = None
        self.runs_code = False
        self.read_operands: list[Value] = []
        self.printed: Value | None = None
        self._programs: dict[str, list[Value]] = {}
        self._destinations: list[tuple[str, Value]] = []
        self._remote_sources: list[Value] = []

    def apply(
        self, meaning: Meaning, value: Value, given: Given | None = None, rest: Sequence[Value] = ()
    ) -> bool:
        """`given` is None for an operand. Returns whether the value took the `rest` as its own."""
        took_rest = False
        for roles, part, sure in roles_of(meaning, value):
            if given is None and sure:
                self._note_remote_source(roles.split(), value)
            for role in roles.split():
                if sure:
                    took_rest |= self._apply_role(role, roles, part, given, rest)
                else:
                    self._apply_possible_role(role, roles, given or value)
        return took_rest

    def finish(self, input: Input | None) -> None:
        """Applies the roles that need several values, or standard input, to make sense."""
        for role, target in self._destinations:
            sources = [source for source in self.read_operands if source is not target]
            self._shell.findings.budget.spend(len(sources) * len(self._destinations) // 10)
            self.files.destination(role, target, sources + self._remote_sources)
        if isinstance(input, dict):
            self._read_statements(input)
        elif input == "patch":
            self._programs["patch"] = self._command.operands[:1] or [self.stdin or ANYTHING]
        elif input and not self.runs_code:
            self._run_input(input)
        for language, pieces in self._programs.items():
            for program in pieces if language == "graphql" else [join(pieces, "\n")]:
                self._inspect(language, program)

    def wrap(self, role: str, words: Sequence[Value]) -> None:
        self.runs_code = True
        self.printed = wrappers.run_wrapped(self._shell, role, words, self._command, self._site)

    def executes(self, why: str) -> None:
        self.why_executes = self.why_executes or why

    def destroys(self, *selectors: str) -> None:
        command = self._command
        words = [command.typed, *command.subcommands, *map(shown, selectors)]
        self.add("destroy", command.verb_prefix + shlex.join(words))

    def add(self, kind: Kind, target: str, note: str | None = None) -> None:
        self._shell.findings.add(kind, target, self._command.text, self._command, note)

    def unknown(self, why: str) -> None:
        self._shell.findings.add_unknown(self._command.text, why)

    def _apply_role(
        self, role: str, roles: str, value: Value, given: Given | None, rest: Sequence[Value]
    ) -> bool:
        command, files = self._command, self.files
        match role.removesuffix("?"):
            case name if name in ACCESS:
                files.path(role, value, roles)
                if ACCESS[name].kind == "read" and given is None:
                    self.read_operands.append(value)
            case name if name in DESTINATIONS:
                self._destinations.append((name, value))
            case name if name in _LANGUAGES:
                self._programs.setdefault(name, []).append(value)
            case name if name in WRAPPER_ROLES:
                self._wrap_each_reading(name, [value, *rest])
                return True
            case "revision":
                files.revision(value, is_path=value in command.after_dashes)
                self.read_operands.append(value)
            case "url":
                files.url(value)
            case "host":
                files.host(value)
            case "chdir":
                self._change_folder(text_of(value) or ".")
            case "chdir-rest":
                command.cwd = self._shell.findings.locate(text_of(value) or ".", command.cwd)
            case "shell":
                self._run_shell(value, tuple(rest), self.stdin)
                return True
            case "script" if not command.has_code and value != "-":
                self.runs_code = True
                run_script(self._shell.findings, command, [value, *rest], self._site)
                for argument in rest:
                    files.mention(argument)
                return True
            case "script":
                files.mention(value)  # It is an argument of the inline code.
            case "code":
                self._run_inline(value, f"{verb_of(command)} {given.spelling if given else ''}")
            case "program":
                command.voids.append(given or value)
            case "execute":
                self.executes(f"because of `{given.spelling if given else shown(value)[:60]}`")
            case "destroy" if role == "destroy" or files.exists(value):
                self._shell.findings.budget.spend(len(command.operands) // 4)
                self.destroys(*_spelled(command, value, given))
            case "unknown":
                self.unknown("it runs code that we cannot see")
        return False

    def _apply_possible_role(self, role: str, roles: str, source: Given | Value) -> None:
        """A run-time word may yet match this row of a table."""
        if role == "destroy":
            self._command.doubt = "a word known only at run time could make it destroy"
        elif role == "program":
            self._command.voids.append(source)
        elif role == "unknown":
            self.unknown("a word known only at run time could make it run other code")
        elif role.removesuffix("?") in ACCESS:
            self.files.path(role, ANYTHING, roles)
        elif role in ("url", "host"):
            self.files.host(ANYTHING)
        else:
            self.executes("a word known only at run time could change what it does")

    def _wrap_each_reading(self, role: str, words: Sequence[Value]) -> None:
        """After an unlisted option, the first word may be its value and the next the program."""
        self.wrap(role, words)
        for start in range(1, min(self._command.possible_values + 1, len(words))):
            if not text_of(words[start]).startswith("-"):
                self.wrap(role, words[start:])

    def _note_remote_source(self, roles: list[str], operand: Value) -> None:
        if "host" in roles:
            self._remote_sources.append(remote_name(operand) or ANYTHING)
        elif "url" in roles and (name := remote_name(operand)):
            self._remote_sources.append(name)

    def _read_statements(self, meaning: Meaning) -> None:
        """A heredoc for a database client is judged like the statement of its `-c`."""
        stdin = self.stdin
        if stdin is not None and stdin is not OWN_SCRIPT and text_of(stdin).strip(HOLE):
            self.apply(meaning, text_of(stdin), Given(None, "<<<", (stdin,)))

    def _change_folder(self, folder: str) -> None:
        """Given two, git goes through both and `env` only to the last, so neither is certain."""
        locate = self._shell.findings.locate
        onwards = locate(folder, self._command.cwd)
        self._command.cwd = onwards if onwards == locate(folder, self._site.state.cwd) else None

    def _run_input(self, language: str) -> None:
        stdin = self.stdin
        is_spelled_out = isinstance(stdin, str) or (
            stdin is not None and stdin is not OWN_SCRIPT and stdin.text != HOLE
        )
        if stdin is None or not is_spelled_out:
            self.runs_code = True
            self.unknown("it runs whatever comes on its input")
        elif language == "shell":
            self._run_shell(stdin, ("bash", *self._command.operands), OWN_SCRIPT)
        else:
            self._run_inline(stdin, verb_of(self._command, 1))

    def _run_inline(self, code: Value, verb: str) -> None:
        self.runs_code = self._command.has_code = True
        if isinstance(code, Unresolved) and not code.text.strip(HOLE + "\n"):
            self.unknown("it runs code that is known only at run time")
        else:
            self.add("execute", verb.rstrip(), "it runs inline code")

    def _run_shell(self, code: Value, parameters: tuple[Value, ...], stdin: Value | None) -> None:
        self.runs_code = True
        state = self._site.state.moved_to(self._command.cwd)
        # Several commands may share this input, so none is sure to read it from the start.
        shared = ANYTHING if isinstance(stdin, str) else stdin
        site = Site(state, self._site.text, shared, self._site.forks)
        self._shell.run_child_shell(code, parameters, site)

    def _inspect(self, language: str, program: Value) -> None:
        if isinstance(program, Unresolved) and (language != "sed" or program.origin):
            self.executes(f"its {language} program is known only at run time")
            return
        for role, value in _LANGUAGES[language](text_of(program)):
            if role == "execute":
                self.executes(value)
            else:
                self.files.add(ACCESS[role], value)


def _spelled(command: Command, value: Value, given: Given | None) -> list[str]:
    """The words that a phrase needs, in order to spell out this option or operand."""
    if given:
        spelling = given.option.spellings[0] if given.option else given.spelling
        return [spelling, *map(text_of, given.values)]
    operands = [text_of(operand) for operand in command.operands]
    position = next((n for n, text in enumerate(operands) if text_of(value) in text), 0)
    return operands[: position + 1]
