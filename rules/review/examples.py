"""Checks a catalog entry's examples against the effects that the engine finds."""

import os
from collections.abc import Iterator

from approvals.policy.catalog.entries import Program
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.locations import is_within
from approvals.rules.analyse import analyse
from approvals.rules.effects.actions import Action, NameAction, PathAction
from approvals.rules.model.access import Counts
from approvals.rules.model.call import Call, Context


def examples_of(program: Program) -> Iterator[str]:
    yield from program.examples
    for subcommand in program.subcommands.values():
        yield from examples_of(subcommand)


def check_example(example: str, catalog: Catalog, context: Context) -> tuple[set[str], set[str]]:
    """The effects that the example states, and those found. `context.cwd` is an empty folder."""
    command, _, stated = example.rpartition(" => ")
    analysis = analyse(Call.shell(command), catalog, context)
    if analysis.fault:
        return set(stated.split(", ")), {analysis.fault.cause}
    found = {
        _describe(action, context)
        + (f" [{action.risk}]" if action.risk and action.kind != "destroy" else "")
        for action in analysis.actions
        if not isinstance(action, PathAction) or action.access.counts is Counts.ALWAYS
    }
    return set(stated.split(", ")), found or {"nothing"}


def _describe(action: Action, context: Context) -> str:
    if action.kind == "unknown":
        return "unknown"
    if not isinstance(action, PathAction):
        is_unresolved = isinstance(action, NameAction) and action.name is None
        return f"{action.kind} {'?' if is_unresolved else action.target}"
    kind = "list" if action.access.names_only else action.kind
    if action.real is None:
        return f"{kind} ?"
    path = action.written
    if is_within(path, context.cwd):
        path = os.path.relpath(path, context.cwd)
    elif is_within(path, context.home):
        path = "~" + path.removeprefix(context.home)
    return f"{kind} {path.rstrip('/') + '/**' if action.access.recursive else path}"
