"""Turns one command into its effects, by what the catalog says of it."""

import shlex
from collections.abc import Callable, Sequence

from approvals.policy.locations import git_work_tree
from approvals.policy.programs import WRAPPER_ROLES, Meaning
from approvals.policy.schema import Kind
from approvals.rules import wrappers
from approvals.rules.commands import Command, Given, read_command
from approvals.rules.file_roles import ACCESS, DESTINATIONS, FileRoles
from approvals.rules.findings import READ, Findings
from approvals.rules.forms import Use, choose_use, operand_meanings, roles_of
from approvals.rules.grammar import UNKNOWN_PROGRAM, grammar_of
from approvals.rules.languages import awk, find, graphql, patch, sed
from approvals.rules.paths import DESCRIPTOR, normalise
from approvals.rules.shell.site import OWN_SCRIPT, Shell, Site
from approvals.rules.shell.values import (
    ANYTHING,
    HOLE,
    NUMBER,
    Origin,
    Unresolved,
    Value,
    join,
    shown,
    text_of,
)
from approvals.rules.verbs import verb_of

_LANGUAGES: dict[str, Callable[[str], list[tuple[str, str]]]] = {
    "sed": sed.uses,
    "awk": awk.uses,
    "graphql": graphql.uses,
    "patch": patch.uses,
}
_BUILT_INTO_BASH = frozenset({"echo", "true", "false", "type", "kill", "umask", "ulimit"})
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")


def run_program(shell: Shell, words: Sequence[Value], site: Site) -> Value | None:
    """Adds the command's effects to the findings. Returns what it prints, if that is known."""
    findings, program = shell.findings, words[0]
    if isinstance(program, Unresolved):
        findings.add_unknown(site.text, "the program is known only at run time")
        if HOLE in (base := program.text.rpartition("/")[2]):
            return None
        program = f"/…/{base}"  # Refusing rules still know it by its base name.
    command = note_command(findings, program, words[1:], site)
    if "/" not in command.name:
        return _Effects(shell, command, site).collect()
    # A local program may be anything, but its name still tells what else to expect of it.
    command.script = findings.locate(program, command.cwd)
    FileRoles(findings, command).mention(program)
    if grammar_of(findings.catalog, command.base)[1] is UNKNOWN_PROGRAM:
        return _Effects(shell, command, site).collect()
    prefix = command.name.rpartition("/")[0] + "/"
    before = len(findings.actions)
    run_program(shell, [command.base, *words[1:]], site._replace(outer=command, verb_prefix=prefix))
    verbs = [
        a.target for a in findings.actions[before:] if a.target.startswith(prefix + command.base)
    ]
    findings.add("execute", verbs[0] if verbs else shlex.quote(command.name), site.text, command)
    return None


def note_command(findings: Findings, program: str, words: Sequence[Value], site: Site) -> Command:
    findings.budget.spend(len(words) // 8)
    command = read_command(program, words, findings.catalog)
    command.text, command.cwd, command.outer = site.text, site.state.cwd, site.outer
    command.verb_prefix = site.verb_prefix
    if program not in _BUILT_INTO_BASH or site.outer:
        command.variables = site.state.risky
    if site.outer and site.outer.inner is None:
        site.outer.inner = command
    findings.commands.append(command)
    return command


def run_script(findings: Findings, command: Command, words: Sequence[Value], site: Site) -> None:
    """`words` are a file of code that `command` runs, and its arguments."""
    script = words[0]
    real = findings.locate(text_of(script), command.cwd)
    FileRoles(findings, command).add(READ, script)
    if real is None or DESCRIPTOR.fullmatch(real) or real.startswith("/dev/"):
        findings.add_unknown(site.text, "the script is known only at run time")
        return
    command.script = real
    verb = f"{verb_of(command)} {shlex.quote(text_of(script))}"
    findings.add("execute", verb, site.text, command)
    # So that a rule against `deploy.sh` also refuses `bash deploy.sh`.
    note_command(findings, real, words[1:], site._replace(outer=None))


class _Effects:
    def __init__(self, shell: Shell, command: Command, site: Site) -> None:
        self._shell, self._command, self._site = shell, command, site
        self._findings = shell.findings
        self._files = FileRoles(shell.findings, command)
        self._first_action = len(shell.findings.actions)
        self._why_executes: str | None = None
        self._programs: dict[str, list[Value]] = {}
        self._sources: list[Value] = []
        self._destinations: list[tuple[str, Value]] = []
        self._roots: list[Value] = []
        self._printed: Value | None = None
        self._runs_code = False

    def collect(self) -> Value | None:
        command = self._command
        if self._only_informs():
            command.sure_operands = None
            self._conclude("none")
            return None
        if command.grammar.program.language:
            self._search(find.read_search(command.words))
            return self._printed
        use = choose_use(command)
        self._options()
        for value, roles in {**command.grammar.above, **(use.implies or {})}.items():
            self._apply(roles, self._at_home(value), None)
        if command.module:
            self._wrap("module", command.module)
        else:
            self._operands(use)
        self._gathered(use)
        for selectors in use.destroys:
            self._destroy(*selectors)
        self._conclude("none" if command.module and use.effect == "execute" else use.effect)
        return None if self._why_executes else self._output(use)

    def _only_informs(self) -> bool:
        command = self._command
        return len(command.words) == len(command.subcommands) + 1 and (
            command.words[-1] in command.grammar.info and not command.operands
        )

    def _options(self) -> None:
        valued = [g for g in self._command.given if g.option and g.values]
        # A change of folder comes first, since the other paths start from it.
        for given in sorted(valued, key=lambda g: not (g.option and "chdir" in g.option.roles)):
            meanings = given.option.meanings if given.option else ()
            for meaning, value in zip(meanings, given.values, strict=False):
                if meaning != "text":
                    self._apply(meaning, value, given)
        for given in self._command.given:
            if given.option is None:
                for value in given.values:
                    self._files.mention(value)
            elif not given.values and given.option.roles & {"execute", "program", "destroy"}:
                self._apply(given.option.meanings[0], "", given)

    def _operands(self, use: Use) -> None:
        command = self._command
        operands = list(command.operands)
        if use.default is not None and len(operands) < len(use.operands or ()):
            stdin = None if self._findings.moves_stdin else self._site.stdin
            if not (command.grammar.program.filter and stdin is not None):
                operands += [use.default] * (len(use.operands or ()) - len(operands))
        meanings = operand_meanings(use, len(operands))
        for position, (meaning, value) in enumerate(zip(meanings, operands, strict=True)):
            if isinstance(value, Unresolved) and value.splits:
                for later in meanings[position + 1 : position + 2] or (use.operands or [])[-1:]:
                    if later != meaning:
                        self._apply(later, value, None)
            if self._apply(meaning, value, None, operands[position + 1 :]):
                break
            if meaning == "text" and use.effect in ("execute", "destroy"):
                self._files.mention(value)
        else:
            if command.grammar.operand_roles & WRAPPER_ROLES and use.effect == "none":
                if not self._runs_code and _expects_command(use):
                    self._executes("it wraps no command")

    def _apply(
        self, meaning: Meaning, value: Value, given: Given | None, rest: Sequence[Value] = ()
    ) -> bool:
        """Returns whether the value took the words after it."""
        took_rest = False
        for roles, part, sure in roles_of(meaning, value):
            for role in roles.split():
                if sure:
                    took_rest |= self._role(role, roles, part, given, rest)
                elif role == "destroy":
                    self._command.doubt = "a word known only at run time could make it destroy"
                elif role == "program":
                    self._command.voids.append(given or value)
                elif role.removesuffix("?") in ACCESS:
                    self._files.path(role, Unresolved(), roles)
                elif role in ("url", "host"):
                    self._files.host(Unresolved())
                else:
                    self._executes("a word known only at run time could change what it does")
        return took_rest

    def _role(
        self, role: str, roles: str, value: Value, given: Given | None, rest: Sequence[Value]
    ) -> bool:
        command, files = self._command, self._files
        label = given.spelling if given else shown(value)
        match role.removesuffix("?"):
            case name if name in ACCESS:
                files.path(role, value, roles)
                if ACCESS[name].kind == "read" and given is None:
                    self._roots.append(value)
                    self._sources.append(value)
            case name if name in DESTINATIONS:
                self._destinations.append((name, value))
            case name if name in _LANGUAGES:
                self._programs.setdefault(name, []).append(value)
            case name if name in WRAPPER_ROLES:
                self._wrap(name, [value, *rest])
                return True
            case "revision":
                after_dashes = (
                    command.words[command.words.index("--") :] if "--" in command.words else ()
                )
                files.revision(value, is_path=value in after_dashes)
                self._roots.append(value)
            case "url":
                files.url(value)
            case "host":
                files.host(value)
                self._sources += [Unresolved()] * (given is None)
            case "chdir":
                command.cwd = self._findings.locate(text_of(value) or ".", command.cwd)
            case "shell":
                self._run_shell(value, tuple(rest), self._site.stdin)
                return True
            case "script" if not command.has_code and value != "-":
                self._runs_code = True
                run_script(self._findings, command, [value, *rest], self._site)
                return True
            case "code":
                self._runs_code = command.has_code = True
                verb = f"{verb_of(command)} {given.spelling}" if given else verb_of(command)
                self._add(
                    "unknown" if _is_all_unknown(value) else "execute", verb, "it runs inline code"
                )
            case "program":
                command.voids.append(given or value)
            case "execute":
                self._executes(f"because of `{label}`")
            case "destroy":
                self._destroy(*_spelled(command, value, given))
            case "unknown":
                self._findings.add_unknown(command.text, f"`{label}` runs code that we cannot see")
        return False

    def _gathered(self, use: Use) -> None:
        """The roles that need several values, or standard input, to make sense."""
        stdin = ANYTHING if self._findings.moves_stdin else self._site.stdin
        for role, target in self._destinations:
            sources = [source for source in self._sources if source is not target]
            self._files.destination(role, target, sources)
        if use.input == "patch":
            self._programs.setdefault("patch", [*self._command.operands[:1]] or [stdin or ANYTHING])
        elif use.input and not self._runs_code:
            self._code_on_input(use.input, stdin)
        for language, pieces in self._programs.items():
            if language == "graphql":
                for piece in pieces:
                    self._inspect(language, piece)
            else:
                self._inspect(language, join(pieces, "\n"))

    def _code_on_input(self, language: str, stdin: Value | None) -> None:
        if not isinstance(stdin, str):
            self._runs_code = True
            self._findings.add_unknown(self._command.text, "it runs whatever comes on its input")
            if (
                language == "shell"
                and stdin is not None
                and stdin.text != HOLE
                and stdin is not OWN_SCRIPT
            ):
                self._run_shell(stdin, (), OWN_SCRIPT)
        elif language == "shell":
            self._run_shell(stdin, ("bash", *self._command.operands), OWN_SCRIPT)
        else:
            self._runs_code = self._command.has_code = True
            self._add("execute", verb_of(self._command, 1), "it runs inline code")

    def _inspect(self, language: str, program: Value) -> None:
        if isinstance(program, Unresolved) and (language != "sed" or program.origin):
            self._executes(f"its {language} program is known only at run time")
            return
        for role, value in _LANGUAGES[language](text_of(program)):
            if role == "execute":
                self._executes(value)
            else:
                self._files.add(ACCESS[role], value)

    def _run_shell(self, code: Value, parameters: tuple[Value, ...], stdin: Value | None) -> None:
        self._runs_code = True
        site = self._site
        state = site.state.moved_to(self._command.cwd)
        stdin = ANYTHING if isinstance(stdin, str) else stdin
        self._shell.run_child_shell(code, parameters, Site(state, site.text, stdin))

    def _wrap(self, role: str, words: Sequence[Value]) -> None:
        self._runs_code = True
        self._printed = wrappers.run_wrapped(self._shell, role, words, self._command, self._site)

    def _search(self, search: find.Search) -> None:
        command, files = self._command, self._files
        command.is_open = search.is_open
        listing = ACCESS["list" if search.shallow else "list-tree"]
        for root in search.roots:
            files.add(listing._replace(follows_links=search.follows_links), root)
        found = ANYTHING if search.follows_links else _bounded_by(search.roots, search.named)
        if search.deletes:
            self._destroy("-delete")
            files.add(ACCESS["delete-tree"], found)
        for path in search.writes:
            files.add(ACCESS["write"], path)
        for run in search.runs:
            item, state = found, self._site.state
            if run.in_file_folder:
                roots = [
                    self._findings.locate(root, command.cwd) or ANYTHING for root in found.below
                ]
                item, state = _bounded_by(roots, found.named), state.moved_to(None)
            words = wrappers.substitute(run.words + ["{}"] * run.batched, "{}", item)
            if words:
                self._shell.run_wrapped(words, Site(state, command.text, ANYTHING, command))
        self._why_executes = search.doubt
        self._conclude("none")
        self._printed = found if search.prints_paths and not self._why_executes else None

    def _conclude(self, effect: str) -> None:
        command, site = self._command, self._site
        program = command.grammar.program
        own = [a for a in self._findings.actions[self._first_action :] if a.command is command]
        if command.is_open and command.grammar.can_destroy:
            command.doubt = "a word known only at run time could make it destroy"
        if command.is_open and not program.any_option and all(a.real or not a.access for a in own):
            self._executes("a word known only at run time could be an option")
        if effect in ("none", "query") and (option := command.unlisted_option):
            self._executes(f"`{option}` is not an option that we know")
        if site.supplied and not self._runs_code:
            self._executes("a package runner supplies the program")
        if command.voids or command.variables:
            names = [v.spelling if isinstance(v, Given) else shown(v) for v in command.voids]
            self._why_executes = f"`{[*names, *command.variables][0]}` changes which code runs"
        if site.stdin is OWN_SCRIPT and effect == "none" and not program.any_option:
            if not any(a.access for a in own) or any(word in _STDIN for word in command.words):
                self._findings.add_unknown(command.text, "it may read from the script being run")
        if any(action.kind in ("destroy", "unknown") for action in own) and effect != "unknown":
            effect = (
                "none" if effect == "query" or any(a.kind == "destroy" for a in own) else effect
            )
        if effect == "unknown":
            self._findings.add_unknown(command.text, "it runs code that we cannot see")
        elif effect == "execute" or self._why_executes or (command.doubt and not own):
            if runs := [action for action in own if action.kind == "execute"]:
                runs[0].note = self._why_executes or runs[0].note
            else:
                note = (
                    self._why_executes
                    if effect != "execute" or command.voids or command.variables
                    else None
                )
                self._add("execute", verb_of(command, program.verb_operands), note)
        elif effect == "query":
            self._add("query", verb_of(command))

    def _output(self, use: Use) -> Value | None:
        command, context = self._command, self._findings.context
        match use.prints:
            case "number":
                return NUMBER
            case "name":
                return Unresolved(origin=Origin.NAME)
            case "paths":
                return _bounded_by(self._roots or ["."] * bool(command.grammar.above), None)
            case "lines":
                stdin = self._site.stdin
                return stdin if isinstance(stdin, Unresolved) and not self._roots else None
            case "cwd":
                return command.cwd
            case "repository":
                return git_work_tree(self._findings.locate(".", command.cwd) or "/")
            case "temp-path" if "TMPDIR" not in self._site.state.risky and context.temp_folders:
                return Unresolved(below=(normalise(f"{context.temp_folders[0]}/tmp.XXXXXX"),))
        return self._printed

    def _at_home(self, path: str) -> Value:
        home = self._site.state.row("HOME")[:1]
        return join([*home, path[1:]]) if path.startswith("~/") else path

    def _destroy(self, *selectors: str) -> None:
        command = self._command
        verb = shlex.join([command.name, *command.subcommands, *map(shown, selectors)])
        self._add("destroy", command.verb_prefix + verb)

    def _executes(self, why: str) -> None:
        self._why_executes = self._why_executes or why

    def _add(self, kind: Kind, target: str, note: str | None = None) -> None:
        self._findings.add(kind, target, self._command.text, self._command, note)


def _bounded_by(roots: Sequence[Value], named: str | None) -> Unresolved:
    below: list[str] = []
    for root in roots:
        if isinstance(root, Unresolved) and not root.below:
            return ANYTHING
        below += [root] if isinstance(root, str) else root.below
    plain = all(root and not root.startswith(("-", ":")) for root in below)
    return Unresolved(below=tuple(dict.fromkeys(below)), named=named) if plain else ANYTHING


def _expects_command(use: Use) -> bool:
    last = (use.operands or [""])[-1]
    return isinstance(last, str) and last in WRAPPER_ROLES - {"batch-command"}


def _is_all_unknown(code: Value) -> bool:
    return isinstance(code, Unresolved) and not code.text.strip(HOLE)


def _spelled(command: Command, value: Value, given: Given | None) -> list[str]:
    """The words that a phrase needs, in order to spell out this option or operand."""
    if given:
        spelling = given.option.spellings[0] if given.option else given.spelling
        return [spelling, *map(text_of, given.values)]
    operands = [text_of(operand) for operand in command.operands]
    position = next((n for n, text in enumerate(operands) if text_of(value) in text), 0)
    return operands[: position + 1]
