"""The risk that a command's words carry by themselves."""

import os
import re
from collections.abc import Iterator, Sequence

from approvals.policy.catalog.lookup import Catalog
from approvals.policy.catalog.names import is_listed
from approvals.policy.catalog.roles import RISK_ROLES, Risk, Role
from approvals.policy.catalog.secrets import names_secret
from approvals.rules.commands.arguments import Argument, arguments_of
from approvals.rules.commands.argv import Argv, read_argv
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM, Variant, grammar_of, gravest
from approvals.rules.commands.variants import variant_of
from approvals.rules.model.values import Unresolved, Value, text_of, with_text

_VERSION = re.compile(r"(?<=\w)(?:@|==)[^/]*$")
_MOST_RELAYS = 16


def risk_of(
    argv: Argv, variant: Variant, arguments: Sequence[Argument], catalog: Catalog
) -> Risk | None:
    """A word known only at run time counts if it could be a risky subcommand or value."""
    risks = list(_own_risks(argv, variant, arguments))
    if argv.grammar.relays:
        risks += _relayed_risks(_split(argv.words[len(argv.subcommands) :]), catalog)
    for each in arguments:
        # The catalog knows `manage.py` by name, and `prisma@6` without its version.
        is_pinned = each.role is Role.PACKAGE and _VERSION.search(text_of(each.value))
        if (each.role is Role.SCRIPT or is_pinned) and _is_known(each.value, catalog):
            risks += _relayed_risks([each.value, *each.rest], catalog)
    return gravest(risks) if any(risks) else None


def risk_of_words(argv: Argv, catalog: Catalog) -> Risk | None:
    variant = variant_of(argv)
    return risk_of(argv, variant, arguments_of(argv, variant, None, "~"), catalog)


def _own_risks(
    argv: Argv, variant: Variant, arguments: Sequence[Argument]
) -> Iterator[Risk | None]:
    if argv.subcommands and argv.words[len(argv.subcommands) :] == ("--help",):
        return
    yield variant.risk
    if argv.unlisted_subcommand and isinstance(argv.operands[0], Unresolved):
        yield argv.grammar.risk_below
    if name := argv.grammar.secret_answers:
        service, operation, *_ = (*argv.subcommands, *map(text_of, argv.operands), "", "")
        if is_listed(service, operation, f"{name}-secrets.yaml"):
            yield "secret"
    for each in arguments:
        if each.role is not Role.VARIABLE:
            yield RISK_ROLES.get(each.role)
        elif isinstance(each.value, Unresolved) or names_secret(each.value):
            yield "secret"


def _relayed_risks(words: Sequence[Value], catalog: Catalog) -> Iterator[Risk | None]:
    """Of the first known program among the words, and of those that it runs in turn."""
    starts = (at for at, word in enumerate(words) if _is_known(word, catalog))
    for count, at in enumerate(starts):
        argv = read_argv(_program_in(words[at]), words[at + 1 :], catalog)
        variant = variant_of(argv)
        arguments = arguments_of(argv, variant, None, "~")
        yield from _own_risks(argv, variant, arguments)
        roles = {each.role for each in arguments if each.is_sure and not each.roles.if_exists}
        if variant.destroys or Role.DESTROY in roles or count == _MOST_RELAYS:
            yield "data-loss"
            return
        if not (argv.grammar.hands_on or argv.grammar.relays):
            return


def _split(words: Sequence[Value]) -> list[Value]:
    """A command may be handed on as one quoted word."""
    return [with_text(word, part) for word in words for part in text_of(word).split()]


def _program_in(word: Value) -> str:
    return os.path.basename(_VERSION.sub("", text_of(word)))


def _is_known(word: Value, catalog: Catalog) -> bool:
    return grammar_of(catalog, _program_in(word))[1] is not UNKNOWN_PROGRAM
