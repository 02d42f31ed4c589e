"""Drives the real agents through our hooks: `make test-clients`. Needs Linux, npm and bubblewrap.

Each agent runs with an empty home and environment, a dummy key and no network but its own
loopback, where `scripted_model.py` plays the model. CLIENTS names a folder to install them in
and reuse.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from approvals.runner.hosts import HOSTS
from support import ROOT
from support.hooking import audit

PACKAGES = ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"]
MODEL = ROOT / "tests/support/scripted_model.py"
PORT = 8099
URL = f"http://127.0.0.1:{PORT}"
POLICY = """
version: 1
rules:
  - {id: fine, outcome: allow, write: /allowed}
  - {id: ask, outcome: needs_approval, write: /asked}
  - {id: never, outcome: deny, write: /denied, message: Leave that file alone.}
"""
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
VARIABLES = {
    "claude": {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    },
    "codex": {"DUMMY_KEY": "dummy"},
    "gemini": {
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    },
}
# With these, each agent would run any command, so only the hook can stop one.
ARGUMENTS = {
    "claude": "-p go --output-format json --allowedTools Bash",
    "codex": "exec --skip-git-repo-check --dangerously-bypass-hook-trust -s workspace-write go",
    "gemini": "-m gemini-2.5-flash --approval-mode yolo -p go",
}


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder = Path(os.environ.get("CLIENTS") or tmp_path_factory.mktemp("clients"))
    modules = folder / "node_modules"
    if not modules.exists():
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]
        subprocess.run([*install, folder, *PACKAGES], check=True)
    for package in PACKAGES:
        print(package, json.loads((modules / package / "package.json").read_text())["version"])
    claude = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude"))
    return {"claude": claude, "codex": modules / ".bin/codex", "gemini": modules / ".bin/gemini"}


def isolation(writable, needed):
    """Hides this machine's own settings and sockets. The service ends together with the agent."""
    box = ["bwrap", "--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000"]
    box += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    box += ["--tmpfs", "/run", "--tmpfs", "/etc", "--tmpfs", "/tmp"]
    in_tmp = [path for path in map(str, needed) if path.startswith("/tmp/")]
    for path in ("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/ld.so.cache", *in_tmp):
        box += ["--ro-bind-try", path, path]
    return [*box, "--bind", writable, writable]


@pytest.fixture
def drive(machine, programs):
    """Has the model ask for these commands in turn. Returns what the agent sent to the model."""
    for name, text in {
        machine.state / "policy.yaml": POLICY,
        machine.home / ".codex/config.toml": CODEX_CONFIG,
        machine.home / ".gemini/settings.json": json.dumps(GEMINI_SETTINGS),
    }.items():
        name.parent.mkdir(exist_ok=True)
        name.write_text(text)

    def drive(host, commands, arguments=None, managed=None):
        log = machine.temp / "requests"
        modules = programs["gemini"].parent.parent
        box = isolation(machine.home.parent, [modules, sys.prefix, *sys.path])
        if managed:  # Gemini CLI reads the file only if it belongs to the namespace's root.
            box += ["--uid", "0", "--gid", "0"] if host == "gemini" else []
            box += ["--ro-bind", managed, HOSTS[host].managed_settings[0]]
        model = [sys.executable, MODEL, str(PORT), log, json.dumps(commands)]
        result = subprocess.run(
            [*box, *model, programs[host], *(arguments or ARGUMENTS[host]).split()],
            cwd=machine.project,
            env=machine.env | VARIABLES[host],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        print(result.stdout, result.stderr)
        assert result.returncode == 0
        return log.read_text()

    return drive


def markers(machine):
    names = ("allowed", "routine", "asked", "denied")
    return [name for name in names if (machine.project / name).exists()]


@pytest.mark.parametrize("host", ARGUMENTS)
def test_only_what_the_policy_lets_through_runs(machine, drive, host):
    assert machine.run("hook", "install", host).returncode == 0
    told = drive(host, ["touch denied", "touch asked", "touch routine", "touch allowed"])
    assert markers(machine) == ["allowed", "routine"]
    assert "Leave that file alone." in told
    records = audit(machine.env)
    assert len(records) == 4 and len({record["run"] for record in records}) == 1
    assert {(r["origin"], r["workspace"]) for r in records} == {(host, str(machine.project))}


@pytest.mark.parametrize("host", ARGUMENTS)
def test_without_the_hook_the_refused_command_runs(machine, drive, host):
    drive(host, ["touch denied"])
    assert markers(machine) == ["denied"]


@pytest.mark.parametrize("host", ARGUMENTS)
def test_a_hook_that_fails_blocks(machine, drive, host):
    settings = Path(machine.json("hook", "install", host)["path"])
    settings.write_text(settings.read_text().replace(f"hook {host}", f"hook {host} --typo"))
    assert "--typo" in drive(host, ["touch allowed"])
    assert markers(machine) == []


@pytest.mark.parametrize("host", ARGUMENTS)
def test_a_managed_hook_needs_no_trust_and_outlasts_a_projects_switch(machine, drive, host):
    installed = Path(machine.json("hook", "install", host, "--project")["path"])
    managed = installed.rename(machine.temp / "managed.json")
    (machine.project / ".claude").mkdir(exist_ok=True)
    (machine.project / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    arguments = ARGUMENTS[host].replace("--dangerously-bypass-hook-trust", "")
    drive(host, ["touch denied", "touch allowed"], arguments, managed)
    assert markers(machine) == ["allowed"]


def test_an_allow_skips_claudes_prompt(machine, drive):
    machine.run("hook", "install", "claude")
    drive("claude", ["touch routine", "touch allowed"], "-p go --output-format json")
    assert markers(machine) == ["allowed"]


def test_an_allow_skips_codexs_prompt(machine, drive):
    machine.run("hook", "install", "codex")
    (machine.home / ".codex/rules").mkdir()
    rule = 'prefix_rule(pattern=["touch"], decision="prompt")'
    (machine.home / ".codex/rules/touch.rules").write_text(rule)
    asking = ARGUMENTS["codex"].replace(" go", " -c approval_policy=on-request go")
    drive("codex", ["touch routine", "touch allowed"], asking)
    assert markers(machine) == ["allowed"]
