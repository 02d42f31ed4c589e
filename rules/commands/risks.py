"""The risk that a command's words carry by themselves."""

import os
from collections.abc import Sequence

from approvals.policy.catalog.lookup import Catalog
from approvals.policy.catalog.roles import RISK_ROLES, Risk, Role
from approvals.policy.catalog.secrets import names_secret
from approvals.rules.commands.arguments import Argument, arguments_of
from approvals.rules.commands.argv import Argv, read_argv
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM, Variant, gravest
from approvals.rules.commands.variants import variant_of
from approvals.rules.model.values import Unresolved, Value, text_of

_TELLING_ROLES = frozenset({*RISK_ROLES, Role.VARIABLE, Role.SCRIPT})


def risk_of(
    argv: Argv, variant: Variant, arguments: Sequence[Argument], catalog: Catalog
) -> Risk | None:
    """A word known only at run time counts if it could be a risky subcommand or value."""
    risks = [variant.risk]
    if argv.unlisted_subcommand and isinstance(argv.operands[0], Unresolved):
        risks.append(argv.grammar.risk_below)
    for each in arguments:
        if each.role not in _TELLING_ROLES:
            continue
        if each.role is Role.SCRIPT:
            risks.append(_of_script(each.value, each.rest, catalog))
        elif each.role is not Role.VARIABLE:
            risks.append(RISK_ROLES[each.role])
        elif isinstance(each.value, Unresolved) or names_secret(each.value):
            risks.append("secret")
    return gravest(risks) if any(risks) else None


def risk_of_words(argv: Argv, catalog: Catalog) -> Risk | None:
    variant = variant_of(argv)
    return risk_of(argv, variant, arguments_of(argv, variant, None, "~"), catalog)


def _of_script(path: Value, words: Sequence[Value], catalog: Catalog) -> Risk | None:
    """The catalog knows some scripts by name, such as `manage.py` and `artisan`."""
    argv = read_argv(os.path.basename(text_of(path)), words, catalog)
    if argv.grammar is UNKNOWN_PROGRAM or Role.SCRIPT in argv.grammar.operand_roles:
        return None
    return "data-loss" if variant_of(argv).destroys else risk_of_words(argv, catalog)
