"""Declares a command's parameters without Typer, and reads the plain uses of them.

Typer and the pydantic that it loads take longer to start than a call takes to judge. So `check`
is read here. Help, completion, mistakes and every other command are left to Typer.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

_CONVERTERS: dict[Any, Callable[[list[str]], Any]] = {
    str | None: lambda given: given[-1],
    Path | None: lambda given: Path(given[-1]),
    list[str] | None: list,
}


class Option:
    """Takes the arguments of `typer.Option`."""

    def __init__(self, *names: str, **settings: Any) -> None:
        self.names, self.settings = names, settings


class Argument(Option):
    """Takes the arguments of `typer.Argument`."""


def read_plainly(command: Callable[..., Any], words: Sequence[str]) -> dict[str, Any] | None:
    """The command's keyword arguments, or None if the words need Typer."""
    declared = {
        name: get_args(hint)[:2]
        for name, hint in command.__annotations__.items()
        if name != "return"
    }
    named = {flag: name for name, (_, option) in declared.items() for flag in option.names}
    [positional] = (name for name, (_, option) in declared.items() if isinstance(option, Argument))
    given: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, attached = word.partition("=")
        if word == "--":
            given.setdefault(positional, []).extend(rest)
        elif not word.startswith("-"):
            given.setdefault(positional, []).append(word)
        elif flag not in named:
            return None
        elif declared[named[flag]][0] is bool:
            if equals:
                return None
            given[named[flag]] = ["1"]
        elif (value := attached if equals else next(rest, None)) is None:
            return None
        else:
            given.setdefault(named[flag], []).append(value)
    arguments = {}
    for name, (kind, option) in declared.items():
        variable = os.environ.get(option.settings.get("envvar", ""))
        if name not in given and not variable:
            continue
        if option.settings.keys() - {"help", "metavar", "envvar"}:
            return None
        if kind is bool and given.get(name, [variable]) == ["1"]:
            arguments[name] = True
        elif kind in _CONVERTERS and given.get(name):
            arguments[name] = _CONVERTERS[kind](given[name])
        else:
            return None
    return arguments
