"""Judges and records one hook call, and words the answer that its host will honour."""

import argparse
import json
import os
from dataclasses import replace
from functools import lru_cache
from typing import NoReturn

from approvals.policy.loading.sources import preset_names
from approvals.policy.locations import find_workspace
from approvals.policy.outcome import Outcome
from approvals.rules.model.call import Call
from approvals.rules.model.decision import Reason
from approvals.runner.gate.asking import Caller, HostPrompt
from approvals.runner.gate.pipeline import Pipeline
from approvals.runner.gate.ruling import Ruling, approve_command
from approvals.runner.gate.terms import Resolver, Terms
from approvals.runner.hooks.client import BLOCKS, MAX_INPUT_BYTES, Reply, Request
from approvals.runner.hosts import HOSTS
from approvals.runner.hosts.events import BadInput, Event, Fields, Stage
from approvals.runner.hosts.host import Host, Permission, home_of
from approvals.runner.store.database import storable

_YES = ("1", "true", "t", "yes", "y", "on")


def answer(request: Request, resolver: Resolver) -> Reply:
    """Never raises: whatever goes wrong gives the reply that blocks on every host."""
    arguments, folder, environ, data = request
    caller, terms = Caller("hook", "unknown"), Terms(cwd=folder, environ=environ)
    try:
        options = parse_options(tuple(arguments))
        host = HOSTS[options.host]
        caller = replace(caller, origin=host.name)
        event = host.read(_fields(data))
        prompt = HostPrompt(
            host.title, host.can_ask(event), lambda call: call.tool in host.foreign_shells
        )
        caller = replace(caller, run=event.session, host=prompt)
        terms = _terms(options, host, event, folder, environ)
        rulings = map(Pipeline(caller, terms, resolver).admit, host.calls(event))
        return _reply(host, event, list(rulings))
    except BadInput as fault:
        reason, cause = Reason.INVALID_REQUEST, str(fault)
    except Exception as error:
        reason, cause = Reason.INTERNAL_ERROR, f"{type(error).__name__}: {error}"
    decision = Pipeline(caller, terms, resolver).refuse(Call("unreadable"), reason, cause)
    return BLOCKS, "", f"{decision.message}\n"


def wants_yolo(environ: dict[str, str]) -> bool:
    return environ.get("APPROVALS_YOLO", "").strip().lower() in _YES


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"approvals-hook: {message}")


@lru_cache(maxsize=32)
def parse_options(arguments: tuple[str, ...]) -> argparse.Namespace:
    """Raises BadInput."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("host", choices=list(HOSTS))
    parser.add_argument("--audience")
    parser.add_argument("--policy", action="append", default=[])
    parser.add_argument("--unattended", action="store_true")
    return parser.parse_args(arguments)


def locate_policy(name: str, folder: str) -> str:
    """A preset's name, or a path that means the same in any folder."""
    return name if name in preset_names() else os.path.join(folder, os.path.expanduser(name))


def _fields(data: bytes) -> Fields:
    if len(data) > MAX_INPUT_BYTES:
        raise BadInput(f"the hook's input is past the limit of {MAX_INPUT_BYTES:,} bytes")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the hook's input is not JSON: {error}") from error
    if not isinstance(fields, dict):
        raise BadInput("the hook's input is not a JSON object")
    return fields


def _terms(
    options: argparse.Namespace, host: Host, event: Event, folder: str, environ: dict[str, str]
) -> Terms:
    project = os.path.realpath(os.path.join(folder, host.project(event, environ)))
    return Terms(
        policies=tuple(locate_policy(name, project) for name in options.policy),
        audience=options.audience,
        cwd=host.folder(event),
        workspace=find_workspace(project, os.path.realpath(home_of(environ))) or project,
        yolo=wants_yolo(environ),
        unattended=options.unattended,
        environ=environ,
    )


def _reply(host: Host, event: Event, rulings: list[Ruling]) -> Reply:
    permission, reason = None, ""
    if rulings:
        strictest = max(rulings, key=lambda ruling: (ruling.decision.outcome, ruling.insists))
        permission, decision = _permission(host, event, strictest), strictest.decision
        reason = f"approvals: {decision.message}"
        if decision.fixes:
            reason += f" The user can allow it with: {' or '.join(decision.fixes)}"
        if command := approve_command(decision.request, decision.reason):
            reason += f" The user can allow this one call with: {command}"
    # Codex lets a call run if the reason holds half a surrogate pair.
    output = host.reply(event, permission, storable(reason))
    return 0, "" if output is None else json.dumps(output) + "\n", ""


def _permission(host: Host, event: Event, ruling: Ruling) -> Permission | None:
    if ruling.decision.allowed:
        return "allow" if host.can_allow(event) else None
    if ruling.decision.outcome is not Outcome.NEEDS_APPROVAL:
        return "deny"
    return "ask" if ruling.insists and event.stage is Stage.BEFORE else None
