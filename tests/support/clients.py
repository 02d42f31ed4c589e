"""Starts the real agents. Needs Linux, npm and bubblewrap.

Each runs with an empty home and environment, a dummy key and no network but its own loopback,
where `scripted_model.py` plays the model.
"""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

MODEL = Path(__file__).with_name("scripted_model.py")
PORT = 8099
URL = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True, kw_only=True)
class Client:
    """With its `arguments`, it would run any command, so only the hook can stop one.

    `shell` is its shell tool's name and input. `files` go into the home folder.
    """

    host: str
    package: str
    program: str
    arguments: str
    shell: tuple[str, str]
    variables: dict
    files: dict = field(default_factory=dict)

    def call(self, command):
        tool, key = self.shell
        return tool, {key: command} | ({"description": "Run it"} if tool == "bash" else {})


CODEX_CONFIG = f"""
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false }}
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "DUMMY_KEY"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
    "models": {"m": {}},
}
OPENCODE_CONFIG = {"model": "mock/m", "provider": {"mock": OPENCODE_PROVIDER}}
OPENCODE = {
    "host": "opencode",
    "variables": {"npm_config_offline": "true"}
    | {
        f"OPENCODE_DISABLE_{name}": "1"
        for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    },
    "files": {".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
}
CLIENTS = {
    "claude": Client(
        host="claude",
        package="@anthropic-ai/claude-code",
        program="@anthropic-ai/claude-code-linux-*/claude",
        arguments="-p go --output-format json --permission-mode bypassPermissions",
        shell=("Bash", "command"),
        variables={
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
    ),
    "codex": Client(
        host="codex",
        package="@openai/codex",
        program=".bin/codex",
        arguments="exec --skip-git-repo-check --dangerously-bypass-hook-trust "
        "-s workspace-write go",
        shell=("exec_command", "cmd"),
        variables={"DUMMY_KEY": "dummy"},
        files={".codex/config.toml": CODEX_CONFIG},
    ),
    "gemini": Client(
        host="gemini",
        package="@google/gemini-cli",
        program=".bin/gemini",
        arguments="-m gemini-2.5-flash --approval-mode yolo -p go",
        shell=("run_shell_command", "command"),
        variables={
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
        files={".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    ),
    "copilot": Client(
        host="copilot",
        package="@github/copilot",
        program="@github/copilot-linux-*/copilot",
        arguments="-p go --allow-all-tools",
        shell=("bash", "command"),
        variables={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "mock-model",
            "COPILOT_AUTO_UPDATE": "false",
        },
    ),
    "opencode1": Client(
        package="opencode-ai",
        program="opencode-linux-*/bin/opencode",
        arguments="run go",
        shell=("bash", "command"),
        **OPENCODE,
    ),
    "opencode2": Client(
        package="@opencode/cli",
        program="@opencode/cli-linux-*/bin/opencode",
        arguments="run --standalone go",
        shell=("shell", "command"),
        **OPENCODE,
    ),
}


def install(folder):
    """Returns the folder that holds the packages."""
    modules, packages = folder / "node_modules", [client.package for client in CLIENTS.values()]
    if not all((modules / package).exists() for package in packages):
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
        subprocess.run([*npm, folder, *packages], check=True)
    for package in packages:
        print(package, json.loads((modules / package / "package.json").read_text())["version"])
    return modules


def drive(machine, modules, client, calls, arguments=None, *, box=(), env=None):
    """Has the model make these calls, or shell commands. Returns what the agent sent to it."""
    log = machine.temp / "requests"
    log.write_text("")
    script = json.dumps([client.call(call) if isinstance(call, str) else call for call in calls])
    program = min(modules.glob(client.program), key=lambda path: len(str(path)))
    result = subprocess.run(
        [
            *_isolation(machine.home.parent, [modules, sys.prefix, *sys.path]),
            *box,
            *(sys.executable, MODEL, str(PORT), log, script),
            *(program, *(arguments or client.arguments).split()),
        ],
        cwd=machine.project,
        env=machine.env | client.variables | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    return log.read_text()


def _isolation(writable, needed):
    """Hides this machine's own settings and sockets. The service ends together with the agent."""
    box = ["bwrap", "--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000"]
    box += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    box += ["--tmpfs", "/run", "--tmpfs", "/etc", "--tmpfs", "/tmp"]
    in_etc = [f"/etc/{name}" for name in ("passwd", "group", "hosts", "ld.so.cache", "ssl/certs")]
    for path in in_etc + [path for path in map(str, needed) if path.startswith("/tmp/")]:
        box += ["--ro-bind-try", path, path]
    return [*box, "--bind", writable, writable]
