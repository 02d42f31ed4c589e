"""Resuming, on both back ends of the store."""

from dataclasses import replace

import pytest

from support.agent_runs import both_protocols, script, shell
from support.model_servers import Reply, calling

pytest_plugins = ["support.agent_runs", "support.postgres"]

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def kept(store, store_env, cli, monkeypatch):
    """The sessions of the store that the command uses."""
    for name, value in store_env.items():
        monkeypatch.setenv(name, value)
    return store.sessions


@both_protocols
def test_a_session_is_resumed_by_name_or_as_the_latest(cli, model, kept, machine):
    model.replies = [calling("shell", command=f"touch {TOKEN}"), Reply("One.", thought=TOKEN)]
    cli("run", "-p", f"First {TOKEN}", "--resume", "ci/nightly")
    other = cli("run", "-p", "Other", "--json").json["session_id"]
    assert "First" not in model.heard()
    cli("run", "-p", "Second", "--resume", "ci/nightly")
    assert cli("run", "-p", "Third", "-c", "--json").json["session_id"] == "ci/nightly"
    assert all(said in model.heard() for said in ("First", "needs approval", "One.", "Second"))
    assert TOKEN not in kept.load("ci/nightly").history
    listed = cli("sessions", "--json").json["sessions"]
    assert [(s["session_id"], s["denials"]) for s in listed] == [("ci/nightly", 1), (other, 0)]
    assert ["! 1" in row for row in cli("sessions").stdout.splitlines()[1:3]] == [True, False]
    assert "touch" in cli("audit", "report", "--run", "ci/nightly").stdout
    assert cli("run", "-c", "--json", "--cwd", machine.temp).error == (1, "infra", "no_session")


def test_a_run_stops_rather_than_overwrite_another(cli, model, kept, machine):
    def while_another_run_saves():
        kept.save(replace(kept.load("shared"), history="[] "))
        return calling("shell", command="touch a")

    model.replies = [while_another_run_saves]
    ran = cli("run", "-p", "Go.", "--resume", "shared", "--yolo", "--json")
    assert ran.error == (1, "infra", "session_conflict")
    assert kept.load("shared").history == "[] "
    assert not (machine.project / "a").exists()


POLICY = """
version: 1
audiences: {ci: {base: team}, fenced: {base: team}}
rules:
  - {id: ci-builds, outcome: allow, audiences: [ci], command: make}
  - {id: fence, outcome: deny, audiences: [fenced], read: /src/}
"""


@pytest.mark.parametrize(
    ("first", "then", "becomes"),
    [
        ("public", None, "public"),
        ("personal", "team", "team"),
        ("ci", "fenced", "fenced"),
        ("team", "personal", None),
        ("public", "team", None),
        ("team", "ci", None),
        ("fenced", "team", None),
    ],
)
def test_a_resume_never_widens_the_audience(cli, machine, first, then, becomes):
    (policy := machine.temp / "policy.yaml").write_text(POLICY)
    run = ("run", "--resume", "a", "--policy", policy, "--json")
    run += ("--model", script(machine, shell("ls")))
    cli(*run, "--audience", first)
    ran = cli(*run, *(["--audience", then] if then else []))
    if becomes:
        assert ran.json["tool_calls"][0]["decision"]["audience"] == becomes
    else:
        assert ran.error == (1, "infra", "audience_widened")
    assert cli("sessions", "--json").json["sessions"][0]["audience"] == (becomes or first)
