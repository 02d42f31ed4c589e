"""Judges and records one hook call, and words the answer that its host will honour."""

import argparse
import json
import os
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NoReturn

from approvals.policy.loading.layers import preset_names
from approvals.policy.locations import find_workspace
from approvals.policy.outcome import Outcome
from approvals.rules.model.call import Call
from approvals.rules.model.decision import Decision, Reason
from approvals.runner.gate.asking import Caller, HostPrompt
from approvals.runner.gate.pipeline import Pipeline
from approvals.runner.gate.terms import Resolver, Terms
from approvals.runner.hooks.client import BLOCKS, Reply, Request
from approvals.runner.hosts.payloads import BadInput, Payload, calls_of, folder_of, read_payload
from approvals.runner.hosts.table import GEMINI, HOSTS, PERMISSION_REQUEST, Host
from approvals.runner.store.database import storable

Permission = Literal["allow", "ask", "deny"]

_SILENCE: Reply = (0, "", "")
_YES = ("1", "true", "t", "yes", "y", "on")


def answer(request: Request, resolver: Resolver) -> Reply:
    """Never raises: whatever goes wrong gives the reply that blocks on every host."""
    arguments, folder, environ, data = request
    caller, terms = Caller("hook", "unknown"), Terms(cwd=folder, environ=environ)
    try:
        options = parse_options(tuple(arguments))
        host = HOSTS[options.host]
        caller = replace(caller, origin=host.name)
        payload = read_payload(data, host)
        can_ask = host.can_ask or payload.hook_event_name == PERMISSION_REQUEST
        prompt = HostPrompt(host.title, can_ask, lambda call: call.tool in host.foreign_shells)
        caller = replace(caller, run=payload.session_id, host=prompt)
        terms = _terms(options, payload, folder, environ)
        return _answer_calls(Pipeline(caller, terms, resolver), host, payload)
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


def _terms(
    options: argparse.Namespace, payload: Payload, folder: str, environ: dict[str, str]
) -> Terms:
    host = HOSTS[options.host]
    # Codex names no project folder, but starts the hook in it.
    given = environ.get(host.project_variable) or payload.cwd if host.project_variable else "."
    project = os.path.realpath(os.path.join(folder, given))
    home = os.path.realpath(environ.get("HOME") or os.path.expanduser("~"))
    return Terms(
        policies=tuple(locate_policy(name, project) for name in options.policy),
        audience=options.audience,
        cwd=folder_of(payload, host),
        workspace=find_workspace(project, home) or project,
        yolo=wants_yolo(environ),
        unattended=options.unattended,
        environ=environ,
    )


def _answer_calls(pipeline: Pipeline, host: Host, payload: Payload) -> Reply:
    event = payload.hook_event_name
    is_prompting = event == PERMISSION_REQUEST
    rulings = [pipeline.admit(call) for call in calls_of(payload, host)]
    if not rulings:
        return _SILENCE
    strictest = max(rulings, key=lambda ruling: (ruling.decision.outcome, ruling.insists))
    decision = strictest.decision
    if decision.allowed:
        # The host's prompt for these is about something that we did not judge.
        beyond_us = payload.tool_target_is_remote or payload.tool_input.get(
            "dangerouslyDisableSandbox"
        )
        skips_prompt = (host.can_allow or is_prompting) and not beyond_us
        return _reply(host, event, "allow", decision) if skips_prompt else _SILENCE
    if decision.outcome is not Outcome.NEEDS_APPROVAL:
        return _reply(host, event, "deny", decision)
    if strictest.insists and not is_prompting:
        return _reply(host, event, "ask", decision)
    return _SILENCE


def _reply(host: Host, event: str, permission: Permission, decision: Decision) -> Reply:
    """With no other key than these: Codex lets a call run if it meets one."""
    reason = f"approvals: {decision.message}"
    if decision.fixes:
        reason += f" The user can allow it with: {' or '.join(decision.fixes)}"
    reason = storable(reason)  # Nor can it read half a surrogate pair.
    if host is GEMINI:
        return 0, json.dumps({"decision": permission, "reason": reason}) + "\n", ""
    output: dict[str, object] = {"hookEventName": event}
    if event != PERMISSION_REQUEST:
        output |= {"permissionDecision": permission, "permissionDecisionReason": reason}
    elif permission == "allow":
        output["decision"] = {"behavior": "allow"}
    else:
        output["decision"] = {"behavior": "deny", "message": reason}
    return 0, json.dumps({"hookSpecificOutput": output}) + "\n", ""
