"""Reads the options that `check`, `exec` and `run` share."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import typer

from approvals.policy.grants import Grant
from approvals.runner.terms import Terms


def terms_from(
    *,
    policies: list[str] | None = None,
    audience: str | None = None,
    cwd: Path | None = None,
    workspace: Path | None = None,
    allow: list[str] | None = None,
    yolo: bool = False,
    unattended: bool = False,
    sandbox: bool = False,
) -> Terms:
    return Terms(
        policies=tuple(policies or ()),
        audience=audience,
        cwd=str(cwd.absolute()) if cwd else None,
        workspace=str(workspace.absolute()) if workspace else None,
        allow=grants_from(allow or (), "--allow"),
        yolo=yolo,
        unattended=unattended,
        sandbox=sandbox,
    )


def grants_from(phrases: Iterable[str], option: str) -> tuple[Grant, ...]:
    try:
        return tuple(map(Grant, phrases))
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from error


def command_text(words: list[str]) -> str:
    """One argument is shell text; several are the words of one command."""
    return words[0] if len(words) == 1 else shlex.join(words)
