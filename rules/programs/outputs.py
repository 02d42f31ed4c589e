"""What is known of a command's output, for following pipes and substitutions."""

from collections.abc import Sequence

from approvals.policy.catalog.entries import Output
from approvals.policy.locations import git_work_tree
from approvals.rules.commands.argv import Command
from approvals.rules.effects.collector import Findings
from approvals.rules.effects.site import Site
from approvals.rules.model.values import ANYTHING, NUMBER, Origin, Unresolved, Value


def output_of(
    prints: Output, roots: Sequence[Value], command: Command, site: Site, findings: Findings
) -> Value | None:
    """`roots` are the operands that the command reads."""
    temp_folders = findings.context.temp_folders
    match prints:
        case "number":
            return NUMBER
        case "name":
            return Unresolved(origin=Origin.NAME)
        case "paths":
            return bounded_by(roots or [*command.grammar.above])
        case "lines" if isinstance(site.stdin, Unresolved) and not roots:
            return site.stdin
        case "cwd":
            return command.cwd
        case "repository":
            return git_work_tree(findings.locate(".", command.cwd) or "/")
        case "temp-path" if temp_folders:
            return Unresolved(below=(f"{temp_folders[0]}/tmp.XXXXXX",))
    return None


def bounded_by(roots: Sequence[Value], named: str | None = None) -> Unresolved:
    """Any path at or below these."""
    below: list[str] = []
    for root in roots:
        if isinstance(root, Unresolved) and not root.below:
            return ANYTHING
        below += [root] if isinstance(root, str) else root.below
    plain = below and all(root and not root.startswith(("-", ":")) for root in below)
    return Unresolved(below=tuple(dict.fromkeys(below)), named=named) if plain else ANYTHING
