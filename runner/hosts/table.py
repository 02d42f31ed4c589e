"""What sets the hosts apart: their tools, what they honour, and where their settings are."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

PERMISSION_REQUEST = "PermissionRequest"
TIMEOUT_SECONDS = 60
"""Well past the client's own deadline, since a hook that times out may let the call run."""


class Tool:
    """One of our tools. Each keyword is an input of ours, and the host's name for it."""

    def __init__(self, name: str, **inputs: str) -> None:
        self.name = name
        self.inputs = inputs


@dataclass(frozen=True, kw_only=True)
class Host:
    """`events` are the ones that we install for; the first comes before every call."""

    name: str
    title: str
    events: tuple[str, ...]
    tools: Mapping[str, Tool]
    bookkeeping: frozenset[str]
    handler_options: Mapping[str, object]
    settings_name: str
    folder_variable: str
    managed_settings: tuple[str, ...]
    project_variable: str | None = None
    foreign_shells: frozenset[str] = frozenset()
    can_ask: bool = False
    can_allow: bool = False
    next_step: str

    def user_folder(self, environ: Mapping[str, str]) -> Path:
        moved = environ.get(self.folder_variable)
        if moved and self is not GEMINI:  # Gemini's variable stands for the home folder.
            return Path(moved)
        return Path(moved or environ.get("HOME") or Path.home(), f".{self.name}")

    def user_settings(self, environ: Mapping[str, str]) -> Path:
        return self.user_folder(environ) / self.settings_name

    def project_settings(self, project: str) -> Path:
        return Path(project, f".{self.name}", self.settings_name)


CLAUDE = Host(
    name="claude",
    title="Claude Code",
    events=("PreToolUse",),
    tools={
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
    },
    bookkeeping=frozenset(
        {"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "StructuredOutput", "ToolSearch"}
        | {"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput"}
        | {"BashOutput", "CronList"}
    ),
    foreign_shells=frozenset({"PowerShell"}),
    handler_options={"timeout": TIMEOUT_SECONDS, "onFailure": "block"},
    settings_name="settings.json",
    folder_variable="CLAUDE_CONFIG_DIR",
    managed_settings=(
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ),
    project_variable="CLAUDE_PROJECT_DIR",
    can_ask=True,
    can_allow=True,
    next_step="Start a new Claude Code session. `--bare` and `--safe-mode` skip hooks.",
)

# Before a call, Codex takes `ask` and `allow` for a failed hook. Only a prompt can be answered.
CODEX = Host(
    name="codex",
    title="Codex",
    events=("PreToolUse", PERMISSION_REQUEST),
    tools={
        "Bash": Tool("shell", command="command"),
        "apply_patch": Tool("apply_patch", patch="command"),
        "view_image": Tool("read_file", path="path"),
        "spawn_agent": Tool("task", prompt="message"),
    },
    bookkeeping=frozenset(
        {"update_plan", "request_user_input", "tool_search", "wait_agent", "close_agent"}
    ),
    handler_options={"timeout": TIMEOUT_SECONDS, "onFailure": "block"},
    settings_name="hooks.json",
    folder_variable="CODEX_HOME",
    managed_settings=("/etc/codex/hooks.json",),
    next_step="Start `codex` and trust the hooks when it asks. "
    "Until then, `codex exec` skips them without a word.",
)

# Gemini's `ask` hangs a headless run, which a hook cannot tell from an attended one.
GEMINI = Host(
    name="gemini",
    title="Gemini CLI",
    events=("BeforeTool",),
    tools={
        "run_shell_command": Tool("shell", command="command"),
        "read_file": Tool("read_file", path="file_path"),
        "write_file": Tool("write_file", path="file_path"),
        "replace": Tool("edit_file", path="file_path"),
        "list_directory": Tool("list_dir", path="dir_path"),
        "glob": Tool("glob", path="dir_path", pattern="pattern"),
        "grep_search": Tool("grep", path="dir_path", pattern="pattern"),
        "search_file_content": Tool("grep", path="dir_path", pattern="pattern"),
        "invoke_agent": Tool("task", prompt="prompt"),
    },
    bookkeeping=frozenset(
        {"ask_user", "enter_plan_mode", "exit_plan_mode", "complete_task", "get_internal_docs"}
        | {"write_todos", "update_topic", "tracker_add_dependency", "tracker_create_task"}
        | {"tracker_get_task", "tracker_list_tasks", "tracker_update_task", "tracker_visualize"}
    ),
    handler_options={"name": "approvals", "timeout": TIMEOUT_SECONDS * 1000},
    settings_name="settings.json",
    folder_variable="GEMINI_CLI_HOME",
    managed_settings=(
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ),
    project_variable="GEMINI_PROJECT_DIR",
    next_step="Start a new Gemini CLI session. It runs hooks only in folders that you trust.",
)

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI)}
