"""The actions of the values that are code: scripts, shell text and other languages."""

import shlex
from collections.abc import Sequence

from approvals.rules.commands.arguments import Argument
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.site import OWN_SCRIPT, Site
from approvals.rules.languages.reading import Destroys, Executes, Reading, RunsOnEach, Touches
from approvals.rules.model.access import READ
from approvals.rules.model.values import (
    ANYTHING,
    HOLE,
    Unresolved,
    Value,
    bounded_by,
    secret_in,
    text_of,
)
from approvals.rules.programs import bodies, paths
from approvals.rules.programs.run import Run
from approvals.rules.programs.wrappers import substitute


def is_spelled_out(stdin: Value | None) -> bool:
    return stdin is not None and stdin is not OWN_SCRIPT and text_of(stdin) != HOLE


def script(run: Run, argument: Argument) -> None:
    run_script(run, argument.value, argument.rest)
    for word in argument.rest:
        paths.mention(run, word)


def run_script(run: Run, path: Value, words: Sequence[Value]) -> None:
    real = run.locate(path)
    run.touches(READ, path)
    if real is None or real.startswith(("/dev/", "/proc/")):
        run.is_unknown("the script is known only at run time")
    else:
        run.runs_code(f"{verb_of(run.command)} {shlex.quote(text_of(path))}")
        bodies.script_file(run, path, words, follow, by=run.command.argv.base)


def inline(run: Run, argument: Argument) -> None:
    spelling = argument.option.spelling if argument.option else ""
    _run_inline(run, argument.value, f"{verb_of(run.command)} {spelling}".rstrip())


def shell(run: Run, argument: Argument) -> None:
    _run_shell(run, argument.value, argument.rest, run.stdin)


def standard_input(run: Run, language: str) -> None:
    """For an interpreter that was given nothing else to run."""
    if run.stdin is None or not is_spelled_out(run.stdin):
        run.is_unknown("it runs whatever comes on its input")
    elif language == "shell":
        _run_shell(run, run.stdin, ("bash", *run.command.argv.operands), OWN_SCRIPT)
    else:
        _run_inline(run, run.stdin, verb_of(run.command, 1))


def follow(run: Run, reading: Reading) -> None:
    for step in reading.steps:
        match step:
            case Touches(access, path):
                run.touches(access, path)
            case Destroys(word):
                run.destroys(word)
            case Executes(why):
                run.executes(why)
            case RunsOnEach():
                _run_on_each(run, step)
    run.printed = reading.prints or run.printed


def _run_on_each(run: Run, step: RunsOnEach) -> None:
    item, state = step.item, run.site.state
    if step.in_its_folder:
        item = bounded_by([run.locate(root) or ANYTHING for root in item.below], item.named)
        state = state.moved_to(None)
    if words := substitute(step.words, "{}", item):
        site = Site(state, run.site.text, ANYTHING, run.site.forks, run.command)
        run.secret = run.secret or secret_in([run.shell.run_wrapped(words, site)])


def _run_inline(run: Run, code: Value, verb: str) -> None:
    if isinstance(code, Unresolved) and not code.text.strip(HOLE + "\n"):
        run.is_unknown("it runs code that is known only at run time")
    else:
        run.runs_code(verb, "it runs inline code")


def _run_shell(run: Run, code: Value, parameters: Sequence[Value], stdin: Value | None) -> None:
    # Several commands may share this input, so none is sure to read it from the start.
    shared = ANYTHING if isinstance(stdin, str) else stdin
    site = Site(run.site.state.moved_to(run.cwd), run.site.text, shared, run.site.forks)
    run.shell.run_child_shell(code, tuple(parameters), site, is_zsh=run.command.argv.base == "zsh")
