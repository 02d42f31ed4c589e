"""Tells `kill $!` from `pgrep node | xargs kill`, which is `pkill` by another name."""

from collections.abc import Sequence

from approvals.policy.catalog.roles import Risk, Role
from approvals.rules.commands.arguments import Argument
from approvals.rules.commands.grammar import Variant
from approvals.rules.effects.changes import Change, Changes
from approvals.rules.model.values import Origin, Unresolved


def risk_to_processes(
    variant: Variant, arguments: Sequence[Argument], changes: Changes
) -> Risk | None:
    """Notes a search for processes, and says whether the command may stop those that one found."""
    if variant.finds_processes:
        changes.note(Change.PROCESSES, variant.prints or "")
    if Change.PROCESSES not in changes:
        return None
    # `$!` is a number too, so a number counts only if the search printed nothing else.
    least = Origin.NUMBER if changes.has(Change.PROCESSES, "number") else Origin.DATA
    words = (each.value for each in arguments if each.role is Role.PROCESS)
    is_found = any(isinstance(word, Unresolved) and word.origin >= least for word in words)
    return "disruption" if is_found else None
