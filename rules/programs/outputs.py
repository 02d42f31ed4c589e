"""What is known of a command's output, for following pipes and substitutions."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from approvals.policy.catalog.entries import Output
from approvals.policy.catalog.roles import Role
from approvals.rules.effects.actions import PathAction
from approvals.rules.model.values import (
    HOLE,
    NUMBER,
    Origin,
    Unresolved,
    Value,
    bounded_by,
    text_of,
)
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
        case "parent" if run.collector.within and len(words := run.command.argv.words) == 1:
            return str(PurePosixPath(words[0]).parent) if isinstance(words[0], str) else None
        case "repository":
            return run.disk.work_tree(run.locate(".") or "/")
        case "temp-path" if temp_folders:
            return Unresolved(below=(f"{temp_folders[0]}/tmp.XXXXXX",))
    return None


def literal_output(words: Sequence[Value], stdin: Value | None) -> str | None:
    """The whole lines that the usual ways of spelling out a file print, where all shells agree."""
    text = _spelled_out(words, stdin)
    return text if text and text.endswith("\n") else None


def piped_output(
    program: str, words: Sequence[Value], stdin: Value | None, locate: Callable[[Value], str | None]
) -> Value | None:
    """What `echo`, `printf` or `cat` hands to the next command of a pipeline."""
    if program not in ("echo", "printf", "cat"):
        return None
    piped: Value | None = _spelled_out([program, *words], stdin)
    if not piped and program == "cat":
        piped = Unresolved(file=locate(words[0])) if len(words) == 1 else None
    elif not piped:
        text = " ".join(text_of(word) for word in words if word not in ("-e", "-n"))
        piped = Unresolved(text.replace("\\n", "\n") + HOLE) if text.strip(HOLE) else None
    return Unresolved(piped=piped) if piped else None


def _spelled_out(words: Sequence[Value], stdin: Value | None) -> str | None:
    texts = [word for word in words if isinstance(word, str)]
    match texts if len(texts) == len(words) else []:
        case ["cat"] | ["cat", "-"] | ["tee", *_] if isinstance(stdin, str):
            text = stdin
        case ["echo", *rest] if not any(word.startswith("-") or "\\" in word for word in rest):
            text = " ".join(rest) + "\n"
        case ["printf", "%s\\n", *rest]:
            text = "".join(f"{line}\n" for line in rest)
        case ["printf", "%s", *rest]:
            text = "".join(rest)
        case ["printf", form] if not set("%\\") & set(lines := form.replace("\\n", "\n")):
            text = lines
        case _:
            return None
    return text


def note_contents(run: Run) -> None:
    """Remembers what the command puts in each file, in case the call goes on to run it."""
    for action in run.own:
        if action.kind != "write" or not isinstance(action, PathAction):
            continue
        if action.real and action.access is not ACCESS[Role.CHANGE]:
            text = literal_output([run.command.argv.name, *run.command.argv.words], run.stdin)
            run.collector.changes.note_content(action.real, text)
