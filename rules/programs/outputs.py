"""What is known of a command's output, for following pipes and substitutions."""

from collections.abc import Sequence

from approvals.policy.catalog.entries import Output
from approvals.rules.model.values import NUMBER, Origin, Unresolved, Value, bounded_by
from approvals.rules.programs.run import Run


def output_of(prints: Output, roots: Sequence[Value], run: Run) -> Value | None:
    """`roots` are the operands that the command reads."""
    temp_folders = run.collector.context.temp_folders
    match prints:
        case "number":
            return NUMBER
        case "name":
            return Unresolved(origin=Origin.NAME)
        case "paths":
            return bounded_by(roots or [*run.command.argv.grammar.above])
        case "lines" if isinstance(run.site.stdin, Unresolved) and not roots:
            return run.site.stdin
        case "cwd":
            return run.cwd
        case "repository":
            return run.disk.work_tree(run.locate(".") or "/")
        case "temp-path" if temp_folders:
            return Unresolved(below=(f"{temp_folders[0]}/tmp.XXXXXX",))
    return None
