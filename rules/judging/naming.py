"""Whether a rule or grant names a risky action, rather than only happening to match it."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from approvals.policy.schema import RuleEntry
from approvals.rules.commands.matching import same_word
from approvals.rules.commands.phrases import Phrase
from approvals.rules.effects.actions import Action, NameAction, PathAction
from approvals.rules.effects.losses import risk_of_tool


def phrase_names(phrase: Phrase, action: Action) -> bool:
    """For a phrase that matches the action's command."""
    if isinstance(action, PathAction):
        return patterns_name((word for each in phrase.clauses for word in each.operands), action)
    argv, name = action.command and action.command.argv, action.body_name
    if name:
        words = (w for c in phrase.clauses for w in (c.typed, *c.subcommands, *c.operands))
        if any(same_word(word, name) for word in words):
            return True
    return any(
        (clause.risk == action.risk and not action.via)
        or (argv and (clause.name, clause.words) == (argv.name, argv.words))
        for clause in phrase.clauses
    )


def conditions_name(rule: RuleEntry) -> bool:
    """For a rule whose conditions hold."""
    return any(
        "*" not in str(value) for fact in ("risk", "method") for value in rule.when.get(fact, ())
    )


def patterns_name(patterns: Iterable[str], action: Action) -> bool:
    """For the path, host or tool patterns of something that matches the action."""
    if isinstance(action, PathAction) or action.body_name:
        name = os.path.basename(action.body_name or action.target)
        ends = map(os.path.basename, patterns)
        return any(end.strip("*") and fnmatchcase(name, end.replace("\\", "")) for end in ends)
    if isinstance(action, NameAction) and action.kind == "tool":
        matching = (glob for glob in patterns if fnmatchcase(action.target, glob))
        return any(glob == action.target or risk_of_tool(glob) for glob in matching)
    return False
