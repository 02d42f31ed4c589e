"""Turns one command into its effects, by what the catalog says of it."""

import shlex
from collections.abc import Sequence

from approvals.policy.catalog.entries import WRAPPER_ROLES, VerbEffect
from approvals.policy.catalog.variables import is_known_risk
from approvals.rules.commands.argv import Command, Given
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM, grammar_of
from approvals.rules.commands.variants import Use, choose_use, operand_meanings
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.collector import Action
from approvals.rules.effects.site import OWN_SCRIPT, Shell, Site
from approvals.rules.languages.find import read_search
from approvals.rules.model.values import ANYTHING, HOLE, Unresolved, Value, join, shown
from approvals.rules.programs import wrappers
from approvals.rules.programs.invocations import note_command
from approvals.rules.programs.outputs import bounded_by, output_of
from approvals.rules.programs.paths import ACCESS, FileRoles
from approvals.rules.programs.roles import Roles

_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
_NEED_A_COMMAND = tuple(WRAPPER_ROLES - {"batch-command"})


def run_program(shell: Shell, words: Sequence[Value], site: Site) -> Value | None:
    """Adds the command's effects to the findings. Returns what it prints, if that is known."""
    program = words[0]
    if isinstance(program, Unresolved):
        shell.findings.add_unknown(site.text, "the program is known only at run time")
        if HOLE in (base := program.text.rpartition("/")[2]):
            return None
        program = f"/…/{base}"  # Refusing rules still know it by its base name.
    command = note_command(shell.findings, program, words[1:], site)
    if "/" in command.name:
        command.script = shell.findings.locate(program, command.cwd)
        FileRoles(shell.findings, command).mention(program)
        if grammar_of(shell.findings.catalog, command.base)[1] is not UNKNOWN_PROGRAM:
            _run_namesake(shell, command, site)
            return None
    return _Run(shell, command, site).collect()


def _run_namesake(shell: Shell, command: Command, site: Site) -> None:
    """`./git` may be anything, but it may well be git, so it has git's effects too."""
    findings, (folder, _, name) = shell.findings, command.name.rpartition("/")
    before = len(findings.actions)
    prefix = shlex.quote(folder + "/")
    run_program(shell, [name, *command.words], site._replace(outer=command, verb_prefix=prefix))
    inner = (a for a in findings.actions[before:] if a.target.startswith(prefix + name))
    verb = next((a.target for a in inner if not a.access), shlex.quote(command.name))
    findings.add("execute", verb, site.text, command)


class _Run:
    def __init__(self, shell: Shell, command: Command, site: Site) -> None:
        self._shell, self._command, self._site = shell, command, site
        self._roles = Roles(shell, command, site)
        self._first_action = len(shell.findings.actions)
        self._among_operands: dict[int, list[Given]] = {}  # Options whose position matters.

    def collect(self) -> Value | None:
        command, roles = self._command, self._roles
        if self._only_informs():
            command.sure_operands = None
            self._conclude("none")
            return None
        if command.grammar.program.language:
            return self._search()
        use = choose_use(command)
        self._options(use)
        for path, meaning in {**command.grammar.above, **(use.implies or {})}.items():
            roles.apply(meaning, self._at_home(path), Given(None, command.typed))
        runs_module = bool(command.wrapped) and command.given[-1].spelling != "--"
        if not runs_module:
            self._operands(use)
        if command.wrapped:
            roles.wrap("module" if runs_module else "package", command.wrapped)
        roles.finish(use.input)
        for selectors in use.destroys:
            roles.destroys(*selectors)
        self._conclude("none" if runs_module and use.effect == "execute" else use.effect)
        if roles.why_executes:
            return None
        if use.prints is None:
            return roles.printed
        return output_of(use.prints, roles.read_operands, command, self._site, self._shell.findings)

    def _only_informs(self) -> bool:
        command = self._command
        return len(command.words) == len(command.subcommands) + 1 and (
            command.words[-1] in command.grammar.info and not command.operands
        )

    def _options(self, use: Use) -> None:
        command, roles = self._command, self._roles
        # A change of folder comes first, since the other paths start from it.
        for given in sorted(command.given, key=lambda each: not _has_role(each, "chdir")):
            if _has_role(given, "chdir-rest"):
                self._among_operands.setdefault(given.operands_before, []).append(given)
            else:
                self._option(given, use)
        if use.effect == "none" and "read" in command.grammar.operand_roles:
            for value in command.late_values:  # To BSD's `head a -n .env`, all three are files.
                roles.files.maybe_read(value)

    def _option(self, given: Given, use: Use) -> None:
        roles = self._roles
        if given.option is None:
            for value in given.values:
                roles.files.mention(value)
            return
        values = given.values
        if not values and given.option.roles & {"execute", "program", "destroy", "unknown"}:
            values = ("",)
        for meaning, value in zip(use.meanings_of(given.option), values, strict=False):
            roles.apply(meaning, value, given)

    def _options_before(self, position: int, use: Use) -> None:
        for given in self._among_operands.get(position, ()):
            self._option(given, use)

    def _operands(self, use: Use) -> None:
        command, roles = self._command, self._roles
        operands, declared = list(command.operands), use.operands or []
        if use.default is not None and not (command.grammar.program.filter and roles.stdin):
            operands += [use.default] * (len(declared) - len(operands))
        meanings = operand_meanings(use, len(operands))
        for position, (meaning, value) in enumerate(zip(meanings, operands, strict=True)):
            self._options_before(position, use)
            if isinstance(value, Unresolved) and value.splits:
                for later in meanings[position + 1 : position + 2] or declared[-1:]:
                    if later != meaning:  # Its further words would fill the next role.
                        roles.apply(later, value)
            rest = operands[position + 1 :] if command.grammar.hands_on else ()
            if roles.apply(meaning, value, None, rest):
                return
            if meaning == "text" and use.effect in ("execute", "destroy"):
                roles.files.mention(value)
        self._options_before(len(operands), use)
        if declared and declared[-1] in _NEED_A_COMMAND and not roles.runs_code:
            roles.executes("it wraps no command")

    def _search(self) -> Value | None:
        command, roles, search = self._command, self._roles, read_search(self._command.words)
        command.is_open = search.is_open
        listing = ACCESS["list" if search.shallow else "list-tree"]
        for root in search.roots:
            roles.files.add(listing._replace(follows_links=search.follows_links), root)
        found = ANYTHING if search.follows_links else bounded_by(search.roots, search.named)
        if search.deletes:
            roles.destroys("-delete")
            roles.files.add(ACCESS["delete-tree"], found)
        for path in search.writes:
            roles.files.add(ACCESS["write"], path)
        for run in search.runs:
            item, state = found, self._site.state
            if run.in_file_folder:
                roots = [
                    self._shell.findings.locate(r, command.cwd) or ANYTHING for r in found.below
                ]
                item, state = bounded_by(roots, found.named), state.moved_to(None)
            template = [*run.words, "{}"] if run.batched else run.words
            if words := wrappers.substitute(template, "{}", item):
                site = Site(state, command.text, ANYTHING, self._site.forks, command)
                self._shell.run_wrapped(words, site)
        roles.why_executes = search.doubt
        self._conclude("none")
        return found if search.prints_paths and not roles.why_executes else None

    def _conclude(self, effect: VerbEffect) -> None:
        """Adds the command's own effect, unless one of its values has given it a graver one."""
        command, roles = self._command, self._roles
        own = [
            a for a in self._shell.findings.actions[self._first_action :] if a.command is command
        ]
        self._find_doubts(effect, own)
        voided = [v.spelling if isinstance(v, Given) else shown(v) for v in command.voids]
        # A program that only reads and writes files heeds no variable that we have not heard of.
        is_plain = effect == "none" and all(action.access for action in own)
        voided += (name for name in command.variables if not is_plain or is_known_risk(name))
        note = f"`{voided[0]}` changes which code runs" if voided else None
        kinds = {action.kind: action for action in own}
        if effect == "unknown":
            roles.unknown("it runs code that we cannot see")
        elif "execute" in kinds:
            kinds["execute"].note = note or kinds["execute"].note
        elif note or roles.why_executes or (command.doubt and not own):
            verb = verb_of(command, command.grammar.program.verb_operands)
            roles.add(
                "execute", verb, note or (roles.why_executes if effect != "execute" else None)
            )
        elif effect in ("execute", "query") and "destroy" not in kinds:
            roles.add(effect, verb_of(command, command.grammar.program.verb_operands))

    def _find_doubts(self, effect: VerbEffect, own: list[Action]) -> None:
        command, roles, site = self._command, self._roles, self._site
        any_option = command.grammar.program.any_option
        if command.is_open and command.grammar.can_destroy:
            command.doubt = "a word known only at run time could make it destroy"
        if command.is_open and not any_option and self._option_would_matter(own):
            roles.executes("a word known only at run time could be an option")
        if effect in ("none", "query") and (option := command.unlisted_option):
            roles.executes(f"`{option}` is not an option that we know")
        if site.supplied and not roles.runs_code:
            roles.executes("a package runner supplies the program")
        if site.stdin is OWN_SCRIPT and effect == "none" and not any_option:
            names_no_file = not any(action.access for action in own)
            if names_no_file or any(word in _STDIN for word in command.words):
                roles.unknown("it may read from the script being run")

    def _option_would_matter(self, own: list[Action]) -> bool:
        """A path known only at run time already asks, unless an option could do worse than it."""
        if not any(action.access and not action.real for action in own):
            return True
        return self._command.grammar.can_do_more and all(a.kind != "destroy" for a in own)

    def _at_home(self, path: str) -> Value:
        return (
            join([*self._site.state.row("HOME")[:1], path[1:]]) if path.startswith("~/") else path
        )


def _has_role(given: Given, role: str) -> bool:
    return given.option is not None and role in given.option.roles
