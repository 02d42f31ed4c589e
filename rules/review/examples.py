"""Checks a catalog entry's examples against the effects that the engine finds."""

import os
from collections.abc import Iterator

from approvals.policy.catalog.entries import Program
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.locations import is_within
from approvals.rules.analyse import analyse
from approvals.rules.effects.collector import Action, Counts, Findings
from approvals.rules.model.call import Call, Context


def examples_of(program: Program) -> Iterator[str]:
    yield from program.examples
    for subcommand in program.subcommands.values():
        yield from examples_of(subcommand)


def check_example(example: str, catalog: Catalog, context: Context) -> tuple[set[str], set[str]]:
    """The effects that the example states, and those found. `context.cwd` is an empty folder."""
    command, _, stated = example.rpartition(" => ")
    findings = Findings(catalog, context)
    analyse(Call.shell(command), findings)
    certain = [a for a in findings.actions if not a.access or a.access.counts is Counts.ALWAYS]
    return set(stated.split(", ")), {_describe(action, context) for action in certain} or {
        "nothing"
    }


def _describe(action: Action, context: Context) -> str:
    if action.kind == "unknown":
        return "unknown"
    if not action.access:
        is_unresolved = action.kind == "connect" and action.real is None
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
