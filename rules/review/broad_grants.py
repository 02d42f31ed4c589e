"""Finds the phrases that open far more than they seem to."""

from fnmatch import fnmatchcase

from approvals.policy.catalog.entries import Program
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.catalog.variables import changes_code
from approvals.policy.grants import split_grant
from approvals.policy.patterns import PathSet
from approvals.rules.analyse import analyse
from approvals.rules.commands.argv import Command
from approvals.rules.commands.grammar import Grammar, roles_in
from approvals.rules.commands.phrases import Phrase, parse_phrase, spells_out
from approvals.rules.commands.variants import choose_use
from approvals.rules.decide import places_of
from approvals.rules.effects.collector import Findings
from approvals.rules.model.call import Call, Context
from approvals.rules.review.useless_grants import SAMPLE, as_command

_CODE_ROLES = frozenset({"code", "script", "awk", "sed"})


def what_it_opens(phrase: str, catalog: Catalog, context: Context) -> str | None:
    """None unless the grant's phrase is broad."""
    kind, subject = split_grant(phrase)
    if kind == "command":
        return _opened_by_verb(parse_phrase(subject, catalog), catalog, context)
    if kind == "connect":
        return "connections to any host" if not subject.strip("*.") else None
    if kind == "tool":
        is_any = any(fnmatchcase(name, subject) for name in (SAMPLE, f"mcp__{SAMPLE}__{SAMPLE}"))
        return "any tool of any server" if is_any else None
    place = whole_place([subject], context)
    return place and f"a {kind} of any file in {place}"


def whole_place(patterns: list[str], context: Context) -> str | None:
    paths = PathSet(patterns, places_of(context), refusing=False)
    if paths.matches(f"/{SAMPLE}"):
        return "the file system"
    return "the home folder" if paths.matches(f"{context.home}/{SAMPLE}") else None


def _opened_by_verb(phrase: Phrase, catalog: Catalog, context: Context) -> str | None:
    for name, value in phrase.variables.items():
        if value == "*" and changes_code(name, SAMPLE):
            return f"any code, since `{name}` may have any value and changes which code runs"
    findings, link = Findings(catalog, context), phrase.links[-1]
    for tail in ("", f" {SAMPLE}"):
        analyse(Call.shell(as_command(phrase.text) + tail), findings)
    # The catalog does not describe the shell's own `source`.
    sources = not link.words and any((c.script or "").endswith(SAMPLE) for c in findings.commands)
    if sources or _runs_any_code(link):
        return f"any code that `{link.typed}` is given, which can do all that you can"
    for action in findings.actions:
        if action.kind == "destroy" and spells_out(phrase, parse_phrase(action.target, catalog)):
            return f"`{action.target}` with any further words, and that cannot be undone"
    return None


def _runs_any_code(link: Command) -> bool:
    use = choose_use(link)
    if use.input == "code" or any(g.option and "code" in g.option.roles for g in link.given):
        return True
    if link.operands:
        return False
    if link.given:
        names_script = any(g.option and g.option.roles & _CODE_ROLES for g in link.given)
        return not names_script and bool(roles_in(use.operands or ()) & _CODE_ROLES)
    return _takes_code(link.grammar.program)


def _takes_code(program: Program) -> bool:
    grammar = Grammar(program)
    return (
        bool(grammar.operand_roles & _CODE_ROLES)
        or any("code" in option.roles for option in grammar.options.values())
        or any(map(_takes_code, program.subcommands.values()))
    )
