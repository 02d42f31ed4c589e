"""Claude Code."""

from collections.abc import Iterator
from pathlib import Path

from approvals.rules.model.call import Call
from approvals.runner.hosts.events import Event, Fields, PastCall, Session, Stage, need
from approvals.runner.hosts.host import Host, Tool
from approvals.runner.hosts.settings import Setup


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    stages = {"PreToolUse": Stage.BEFORE, "PermissionRequest": Stage.PROMPT}
    tools = {
        "Bash": Tool("shell", command="command"),
        "Monitor": Tool("shell", command="command"),
        "Read": Tool("read_file", path="file_path"),
        "Write": Tool("write_file", path="file_path"),
        "Edit": Tool("edit_file", path="file_path"),
        "MultiEdit": Tool("edit_file", path="file_path"),
        "NotebookEdit": Tool("edit_file", path="notebook_path"),
        "Glob": Tool("glob", path="path", pattern="pattern"),
        "Grep": Tool("grep", path="path", pattern="pattern"),
        "WebFetch": Tool("web_fetch", url="url"),
        "Agent": Tool("task", prompt="prompt"),
        "Task": Tool("task", prompt="prompt"),
    }
    bookkeeping = frozenset(
        {"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "StructuredOutput", "ToolSearch"}
        | {"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput"}
        | {"BashOutput", "CronList"}
    )
    foreign_shells = frozenset({"PowerShell"})
    project_variable = "CLAUDE_PROJECT_DIR"
    settings_name = "settings.json"
    folder_variable = "CLAUDE_CONFIG_DIR"
    managed_settings = (
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    )
    events = ("PreToolUse",)
    next_step = "Start a new Claude Code session. `--bare` and `--safe-mode` skip hooks."

    def calls(self, event: Event) -> list[Call]:
        if event.fields.get("mcp_server") is not None and not event.tool.startswith("mcp__"):
            server = need(event.fields, "mcp_server", dict).get("name")
            return [Call(f"mcp__{server}__{event.tool}", event.input)]
        return super().calls(event)

    def can_ask(self, event: Event) -> bool:
        return True

    def can_allow(self, event: Event) -> bool:
        return not event.input.get("dangerouslyDisableSandbox")

    def project_files(self, project: str) -> list[Path]:
        shared = self.project_settings(project)
        return [shared, shared.with_name("settings.local.json")]

    def warnings(self, setup: Setup) -> Iterator[str]:
        yield from super().warnings(setup)
        is_managed = any(path in setup.managed for path, _ in setup.hooks)
        for path, file in setup.files.items():
            if file.get("disableAllHooks") and (path in setup.managed or not is_managed):
                yield f"{path}: `disableAllHooks` turns the hook off"
            if file.get("allowManagedHooksOnly") and path in setup.managed and not is_managed:
                yield f"{path}: `allowManagedHooksOnly` turns the hook off"
        for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
            if setup.environ.get(name, "0") not in ("", "0", "false"):
                yield f"{name} is set, which turns hooks off"

    def past_calls(self, line: Fields, session: Session) -> list[PastCall] | None:
        if "sessionId" not in line:
            return [] if line.get("type") in ("summary", "file-history-snapshot") else None
        session.run = line["sessionId"]
        session.move_to(line.get("cwd"))
        blocks = line["message"]["content"] if line.get("type") == "assistant" else ()
        return [
            PastCall(block["id"], block["name"], block["input"])
            for block in blocks
            if isinstance(block, dict) and block["type"] == "tool_use"
        ]
