"""`approvals hook`: put the policy in front of another agent's tools."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from approvals.rules.deciding import audience_of
from approvals.rules.request import Context
from approvals.rules.tools import InvalidCall
from approvals.runner.cli import options
from approvals.runner.cli.output import print_json, say
from approvals.runner.errors import Failure
from approvals.runner.hooks import settings
from approvals.runner.hooks.answering import locate_policy
from approvals.runner.hooks.hosts import HOSTS, Host
from approvals.runner.terms import Resolver, Terms

app = typer.Typer()
hook = typer.Typer(help="Apply the policy to Claude Code, Codex or Gemini CLI.")
app.add_typer(hook, name="hook")

HostName = Annotated[Literal["claude", "codex", "gemini"], typer.Argument(help="The agent.")]
Project = Annotated[
    bool, typer.Option("--project", help="Use the workspace's settings, not the user's.")
]


@hook.command()
def install(
    host: HostName,
    project: Project = False,
    audience: options.Audience = None,
    policy: options.Policies = None,
    unattended: options.Unattended = False,
    as_json: options.Json = False,
) -> None:
    """Add the hook to the agent's settings, or update it."""
    agent = HOSTS[host]
    policies = tuple(locate_policy(name, os.getcwd()) for name in policy or ())
    _check(Terms(policies=policies, audience=audience))
    words = [
        *settings.launcher(),
        host,
        *(word for name in policies for word in ("--policy", name)),
    ]
    words += ["--audience", audience] if audience else []
    words += ["--unattended"] if unattended else []
    path, command = _settings_file(agent, project), shlex.join(words)
    changed = settings.install(agent, path, command)
    steps = [agent.next_step, "Check it with `approvals doctor`."]
    if as_json:
        outcome = {"host": host, "settings": str(path), "changed": changed}
        print_json(outcome | {"command": command, "next_steps": steps})
    else:
        say(f"{'Installed the hook' if changed else 'The hook is already installed'} in {path}.")
        say("\n".join(steps))


@hook.command()
def uninstall(host: HostName, project: Project = False, as_json: options.Json = False) -> None:
    """Take the hook out of the agent's settings."""
    path = _settings_file(HOSTS[host], project)
    changed = settings.uninstall(path)
    if as_json:
        print_json({"host": host, "settings": str(path), "changed": changed})
    else:
        say(f"Removed the hook from {path}." if changed else f"There is no hook in {path}.")


def _check(terms: Terms) -> None:
    """A hook with a misspelt option would block every call."""
    with closing(Resolver(create_store=False)) as resolver:
        try:
            audience_of(resolver.resolve(terms).policy, terms.audience)
        except InvalidCall as error:
            raise typer.BadParameter(str(error), param_hint="--audience") from error


def _settings_file(host: Host, project: bool) -> Path:
    if not project:
        return host.user_settings(os.environ)
    if workspace := Context.detect().workspace:
        return host.project_settings(workspace)
    raise Failure("--project needs a project's folder, and this one is or holds your home")
