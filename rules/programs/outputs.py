"""What is known of a command's output, for following pipes and substitutions."""

from collections.abc import Sequence

from approvals.policy.catalog.entries import Output
from approvals.policy.catalog.roles import Role
from approvals.rules.effects.actions import PathAction
from approvals.rules.model.values import NUMBER, Origin, Unresolved, Value, bounded_by
from approvals.rules.programs.paths import ACCESS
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
        case "cache" if not run.command.variables:
            return Unresolved(origin=Origin.CACHE)
        case "cwd":
            return run.cwd
        case "repository":
            return run.disk.work_tree(run.locate(".") or "/")
        case "temp-path" if temp_folders:
            return Unresolved(below=(f"{temp_folders[0]}/tmp.XXXXXX",))
    return None


def literal_output(words: Sequence[Value], stdin: Value | None) -> str | None:
    """The whole lines that the usual ways of spelling out a file print, where all shells agree."""
    texts = [word for word in words if isinstance(word, str)]
    match texts if len(texts) == len(words) else []:
        case ["cat"] | ["cat", "-"] | ["tee", *_] if isinstance(stdin, str):
            text = stdin
        case ["echo", *rest] if not any(word.startswith("-") or "\\" in word for word in rest):
            text = " ".join(rest) + "\n"
        case ["printf", "%s\\n", *rest]:
            text = "".join(f"{line}\n" for line in rest)
        case ["printf", form] if not set("%\\") & set(lines := form.replace("\\n", "\n")):
            text = lines
        case _:
            return None
    return text if text.endswith("\n") else None


def note_contents(run: Run) -> None:
    """Remembers what the command puts in each file, in case the call goes on to run it."""
    for action in run.own:
        if action.kind != "write" or not isinstance(action, PathAction):
            continue
        if action.real and action.access is not ACCESS[Role.CHANGE]:
            text = literal_output([run.command.argv.name, *run.command.argv.words], run.stdin)
            run.collector.changes.note_content(action.real, text)
