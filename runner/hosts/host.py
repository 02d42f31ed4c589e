"""What every host provides. The defaults follow Claude Code, whose protocol the others copy."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from approvals.rules.analyse import BUILT_IN_TOOLS
from approvals.rules.model.call import Call
from approvals.runner.hosts import settings
from approvals.runner.hosts.events import BadInput, Event, Fields, PastCall, Session, Stage, need
from approvals.runner.hosts.settings import Settings, Setup

Permission = Literal["allow", "ask", "deny"]

TIMEOUT_SECONDS = 60
"""Well past the client's own deadline, since a hook that times out may let the call run."""

_WRITING = ("write_file", "edit_file")


class Tool:
    """One of our tools. Each keyword is an input of ours, and the host's name for it."""

    def __init__(self, name: str, **inputs: str) -> None:
        self.name = name
        self.inputs = inputs


class Host:
    name: str
    title: str

    # Reading a call

    stages: Mapping[str, Stage]
    """The events that the hook understands."""
    tools: Mapping[str, Tool]
    bookkeeping: frozenset[str]
    foreign_shells: frozenset[str] = frozenset()
    project_variable: str | None = None

    def read(self, fields: Fields) -> Event:
        """Raises BadInput."""
        stage = self.stages.get(need(fields, "hook_event_name", str))
        if stage is None:
            raise BadInput(f"this hook answers {self.title}'s {self.events[0]} event, not this one")
        cwd = need(fields, "cwd", str)
        if not cwd.startswith("/") or "\0" in cwd:
            raise BadInput("the hook's input is not valid: `cwd` is not an absolute path")
        tool, given = need(fields, "tool_name", str), need(fields, "tool_input", dict)
        return Event(stage, tool, given, cwd, need(fields, "session_id", str, "unknown"), fields)

    def calls(self, event: Event) -> list[Call]:
        """No call for a bookkeeping tool, and several for one that reads several files."""
        name, given = event.tool, event.input
        if name in self.bookkeeping:
            return []
        if tool := self.tools.get(name):
            inputs = {
                ours: given[theirs] for ours, theirs in tool.inputs.items() if theirs in given
            }
            if tool.name in _WRITING:  # A person's yes is to what is written, not just where.
                inputs = {k: v for k, v in given.items() if k not in tool.inputs.values()} | inputs
            return [Call(tool.name, inputs)]
        return [Call(f"{self.name}__{name}" if name in BUILT_IN_TOOLS else name, given)]

    def folder(self, event: Event) -> str:
        """Where the call runs."""
        return event.cwd

    def project(self, event: Event, environ: Mapping[str, str]) -> str:
        """Where the agent was started. It may be relative to the hook's own folder."""
        return environ.get(self.project_variable or "") or event.cwd

    # Replying

    def can_ask(self, event: Event) -> bool:
        """Whether the hook can put the call before a person."""
        return event.stage is Stage.PROMPT

    def can_allow(self, event: Event) -> bool:
        """Whether an allow skips the host's prompt, and that prompt is about what we judged."""
        return False

    def reply(self, event: Event, permission: Permission | None, reason: str) -> Fields | None:
        """With no `permission`, the host's own rules decide. Codex fails open on any other key."""
        if permission is None:
            return None
        output: Settings = {"hookEventName": event.fields["hook_event_name"]}
        if event.stage is Stage.BEFORE:
            output |= {"permissionDecision": permission, "permissionDecisionReason": reason}
        elif permission == "allow":
            output["decision"] = {"behavior": "allow"}
        else:
            output["decision"] = {"behavior": "deny", "message": reason}
        return {"hookSpecificOutput": output}

    # Its files

    settings_name: str
    folder_variable: str
    managed_settings: tuple[str, ...]

    def user_folder(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get(self.folder_variable) or home_of(environ) / f".{self.name}")

    def user_settings(self, environ: Mapping[str, str]) -> Path:
        return self.user_folder(environ) / self.settings_name

    def project_settings(self, project: str) -> Path:
        return Path(project, f".{self.name}", self.settings_name)

    def project_files(self, project: str) -> list[Path]:
        """Every file of a project that can hold hooks, or switch them off."""
        return [self.project_settings(project)]

    # Installing

    events: tuple[str, ...]
    """Those that we install for. The first comes before every call."""
    handler_options: Fields = {"timeout": TIMEOUT_SECONDS, "onFailure": "block"}
    next_step: str

    def install(self, path: Path, command: str) -> bool:
        """Whether the file changed. Raises BadSettings."""
        handler = {"type": "command", "command": command, **self.handler_options}
        return settings.install(path, dict.fromkeys(self.events, handler))

    def uninstall(self, path: Path) -> bool:
        return settings.install(path, {})

    # Checking

    def setup(self, project: str, environ: Mapping[str, str]) -> Setup:
        """Raises BadSettings."""
        managed, user = [*map(Path, self.managed_settings)], self.user_settings(environ)
        paths = [path for path in (*managed, user, *self.project_files(project)) if path.exists()]
        files = {path: self.read_settings(path) for path in paths}
        return Setup(project, environ, files, user, managed)

    def read_settings(self, path: Path) -> Settings:
        return settings.read_settings(path)

    def warnings(self, setup: Setup) -> Iterator[str]:
        """What would turn the hook off, or let it fail open, without a word."""
        if all(entry.event != self.events[0] for _, entry in setup.hooks):
            yield f"there is no {self.events[0]} hook, so most calls go unseen"
        for path, entry in setup.hooks:
            for fault in settings.faults(entry, self.handler_options):
                yield f"{path}: {fault}; run `approvals hook install {self.name}` again"

    def probe(self, event: str, project: str) -> Fields:
        """A hook's input that would change the host's own settings, which a guard must refuse."""
        path = os.fspath(self.project_settings(project))
        patch = f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n"
        name, tool = next(
            (name, tool)
            for name, tool in self.tools.items()
            if tool.name in ("write_file", "apply_patch")
        )
        given = {theirs: patch if ours == "patch" else path for ours, theirs in tool.inputs.items()}
        return {"cwd": project, "hook_event_name": event, "tool_name": name, "tool_input": given}

    # Its transcripts

    def past_calls(self, line: Fields, session: Session) -> list[PastCall] | None:
        """None if the line is not this host's. One of a strange shape raises what it happens to."""
        return None


def home_of(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or Path.home())
