"""Follows a git alias to the command that it stands for."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from approvals.rules.commands.argv import Argv
from approvals.rules.commands.grammar import grammar_of
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.actions import Action
from approvals.rules.effects.changes import Change
from approvals.rules.effects.site import Site
from approvals.rules.model.repository import parse_config
from approvals.rules.model.values import ANYTHING, HOLE, Value, text_of
from approvals.rules.programs.run import Run

_MOVES_SETTINGS = r"GIT_(?:CONFIG.*|DIR|COMMON_DIR)|HOME|XDG_CONFIG_HOME"
_MOST_FILES = 50

Setting = tuple[str, str]


def follow_alias(run: Run) -> None:
    """Every definition counts, whichever would win."""
    argv = run.command.argv
    grammar = grammar_of(run.collector.catalog, argv.base)[1]
    words, at = argv.words, 0
    while at < len(words) and (text := text_of(words[at])).startswith("-"):
        takes_value = text in grammar.options and text not in grammar.optional
        at += 1 + (len(grammar.options[text].meanings) if takes_value else 0)
    if at >= len(words) or not isinstance(name := words[at], str):
        return
    keys = (f"alias.{name}".lower(), f"alias.{name}.command".lower())
    given = list(_given_settings(argv))
    settings = given if grammar.subcommand(name) else [*given, *_saved_settings(run, given)]
    meanings = (value for key, value in settings if key in keys or key == HOLE)
    with run.collector.in_code_of(Action("execute", verb_of(run.command), None, run.command)):
        for meaning in dict.fromkeys(meanings):
            _run_alias(run, meaning, words[:at], words[at + 1 :])


def _run_alias(run: Run, meaning: str, options: Sequence[Value], rest: Sequence[Value]) -> None:
    site = run.site
    if HOLE in meaning:
        run.is_unknown("it may be an alias that we cannot read")
    elif meaning.startswith("!"):
        state = site.state.moved_to(run.cwd and (run.disk.work_tree(run.cwd) or run.cwd))
        if run.command.overrides:  # Git hands them on to any git that the alias starts.
            state = state.assign("GIT_CONFIG_PARAMETERS", (ANYTHING,), export=True)
        code = meaning[1:] + (' "$@"' if rest else "")
        run.shell.run_child_shell(code, ("sh", *rest), Site(state, site.text, ANYTHING, site.forks))
    else:
        try:
            words = shlex.split(re.sub(r"\\(?=[\w-])", "", meaning))  # Also inside double quotes.
        except ValueError:
            run.is_unknown("it is an alias that we cannot read")
        else:
            run.shell.run_wrapped([run.command.argv.base, *options, *words, *rest], site)


def _given_settings(argv: Argv) -> Iterator[Setting]:
    for given in argv.given:
        if given.spelling in ("-c", "--config-env") and given.values:
            key, _, value = text_of(given.values[0]).partition("=")
            yield key.lower(), value if given.spelling == "-c" else HOLE


def _saved_settings(run: Run, given: Sequence[Setting]) -> Iterator[Setting]:
    """A key of HOLE stands for settings that we cannot read."""
    context, disk = run.collector.context, run.disk
    inherited = {k: v for k, v in context.environ.items() if k.startswith("GIT_CONFIG_")}
    if (
        run.cwd is None
        or "GIT_DIR" in context.environ
        or any("alias." in value.lower() for value in inherited.values())
        or any(re.fullmatch(_MOVES_SETTINGS, name) for name in run.command.variables)
        or any(each.spelling in ("--git-dir", "--bare") for each in run.command.argv.given)
        or any(HOLE in key or key.startswith(("include", "help.autocorrect")) for key, _ in given)
    ):
        yield HOLE, HOLE
    shared = context.environ.get("XDG_CONFIG_HOME") or "~/.config"
    paths = [inherited.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"), f"{shared}/git/config"]
    paths += [inherited.get("GIT_CONFIG_GLOBAL", "~/.gitconfig")]
    if run.cwd:
        marker = f"{disk.work_tree(run.cwd) or run.cwd}/.git"
        own = _pointed_to(run, marker, os.path.dirname(marker)) or marker
        common = _pointed_to(run, f"{own}/commondir", own) or own
        paths += [f"{common}/config", f"{own}/config.worktree"]
    for path in paths:
        real = run.locate(context.home + path[1:] if path.startswith("~/") else path) or ""
        text = disk.setting(real) if real else ""
        settings = None if text is None and disk.is_file(real) else parse_config(text or "")
        if settings is None or _is_changed(run, real) or len(paths) > _MOST_FILES:
            yield HOLE, HOLE
            return
        for key, value in settings:
            yield key.lower(), value
            if key.startswith("include") and key.endswith(".path"):
                is_at_home = value.startswith("~/")
                paths.append(value if is_at_home else os.path.join(os.path.dirname(path), value))


def _is_changed(run: Run, path: str) -> bool:
    collector = run.collector
    return any(
        each.has(Change.WRITTEN, path) for each in (collector.changes, collector.call_changes)
    )


def _pointed_to(run: Run, file: str, start: str) -> str | None:
    text = (run.disk.setting(file) or "").strip().removeprefix("gitdir: ")
    return run.disk.locate(text, start) if text else None
