"""`approvals hook`: put the policy in front of another agent's tools."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from approvals.rules.model.call import Context
from approvals.runner.cli import options
from approvals.runner.cli.output import print_json, say
from approvals.runner.cli.shared_terms import require_audience
from approvals.runner.errors import Failure
from approvals.runner.gate.terms import Resolver, Terms
from approvals.runner.hooks.answering import locate_policy
from approvals.runner.hosts import HOSTS, settings
from approvals.runner.hosts.host import Host

app = typer.Typer(name="hook", help="Apply the policy to Claude Code, Codex or Gemini CLI.")

HostName = Annotated[
    Literal["claude", "codex", "gemini"],
    typer.Argument(metavar="HOST", help="The agent: claude, codex or gemini."),
]
Project = Annotated[
    bool, typer.Option("--project", help="Use the workspace's settings, not the user's.")
]


@app.command()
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
    changed = agent.install(path, command)
    steps = [agent.next_step, "Check it with `approvals doctor`."]
    if as_json:
        outcome = {"host": host, "path": str(path), "changed": changed}
        print_json(outcome | {"command": command, "next_steps": steps})
    else:
        say(f"{'Installed the hook' if changed else 'The hook is already installed'} in {path}.")
        say("\n".join(steps))


@app.command()
def uninstall(host: HostName, project: Project = False, as_json: options.Json = False) -> None:
    """Take the hook out of the agent's settings."""
    path = _settings_file(HOSTS[host], project)
    changed = HOSTS[host].uninstall(path)
    if as_json:
        print_json({"host": host, "path": str(path), "changed": changed})
    else:
        say(f"Removed the hook from {path}." if changed else f"There is no hook in {path}.")


def _check(terms: Terms) -> None:
    """A hook with a misspelt option would block every call."""
    with closing(Resolver(create_store=False)) as resolver:
        require_audience(resolver.resolve(terms).policy, terms.audience)


def _settings_file(host: Host, project: bool) -> Path:
    if not project:
        return host.user_settings(os.environ)
    if workspace := Context.detect().workspace:
        return host.project_settings(workspace)
    raise Failure("--project needs a project's folder, and this one is or holds your home")
