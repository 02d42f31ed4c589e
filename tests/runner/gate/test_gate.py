"""The Python API's gate."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from approvals.rules import Call
from approvals.runner import Answer, Gate
from support import ROOT
from support.commands import run_json

pytestmark = pytest.mark.usefixtures("machine")

MAKE = Call.shell("make")


def reasons(gate):
    return [record["reason"] for record in run_json("audit", "show", gate.run)["records"]]


@pytest.fixture(params=["sync", "async"])
def authorize(request):
    if request.param == "sync":
        return Gate.authorize
    return lambda gate, call: asyncio.run(gate.authorize_async(call))


def test_only_what_needs_approval_is_asked_and_all_is_recorded(authorize):
    asked = []
    with Gate(ask=lambda question: asked.append(question.grants) or Answer.ALWAYS_HERE) as gate:
        for command in ("ls", "sudo ls", "make", "make"):
            authorize(gate, Call.shell(command))
    assert asked == [("make",)]
    assert reasons(gate) == ["allowed", "denied_by_rule", "approved_by_person", "allowed"]


@pytest.mark.parametrize("answer", [Answer.DENY, None, True, "yes"])
def test_anything_but_an_approving_answer_denies(authorize, answer):
    with Gate(ask=lambda _: answer) as gate:
        assert authorize(gate, MAKE).reason == "denied_by_person"


def test_without_ask_it_is_unattended(authorize):
    with Gate() as gate:
        assert authorize(gate, MAKE).reason == "approval_required_unattended"


def test_a_failing_ask_is_recorded_as_a_denial(authorize):
    with Gate(ask=lambda _: 1 / 0) as gate, pytest.raises(ZeroDivisionError):
        authorize(gate, MAKE)
    assert reasons(gate) == ["denied_by_person"]


def test_an_asynchronous_ask_leaves_the_loop_free():
    async def both():
        barrier = asyncio.Barrier(2)

        async def ask(question):
            await barrier.wait()
            return Answer.ONCE

        with Gate(ask=ask) as gate:
            with pytest.raises(TypeError, match="authorize_async"):
                gate.authorize(MAKE)
            return await asyncio.gather(gate.authorize_async(MAKE), gate.authorize_async(MAKE))

    assert [d.allowed for d in asyncio.run(asyncio.wait_for(both(), 30))] == [True, True]


def test_always_saves_a_variables_name_but_not_its_secret():
    with Gate(ask=lambda _: Answer.ALWAYS_HERE) as gate:
        gate.authorize(Call.shell("API_TOKEN=a/hunter2 make"))
    assert [grant["phrase"] for grant in run_json("list")["grants"]] == ["API_TOKEN=* make"]


def test_a_broken_policy_refuses_from_the_next_call():
    with Gate() as gate:
        assert gate.authorize(Call.shell("ls")).allowed
        Path("approvals.yaml").write_text("rules: 1\n")
        assert gate.authorize(Call.shell("ls")).reason == "invalid_policy"


def test_the_example_loop_runs():
    example = [sys.executable, ROOT / "examples/agent_loop.py"]
    subprocess.run(example, input="n\n", capture_output=True, text=True, check=True)
    records = run_json("audit", "list")["records"]
    assert [(record["reason"], record["exit_code"]) for record in records] == [
        ("allowed", 0),
        ("denied_by_rule", None),
        ("denied_by_person", None),
    ]
    assert not Path("hello.txt").exists()


@pytest.mark.parametrize("command", ["python3 -c 'import x'", "node -e 'require(x)'"])
@pytest.mark.parametrize("always", [Answer.ALWAYS_HERE, Answer.ALWAYS_ANYWHERE])
def test_always_saves_no_broad_grant(authorize, command, always):
    asked = []
    with Gate(ask=lambda question: asked.append(question) or always) as gate:
        decision = authorize(gate, Call.shell(command))
    [question] = asked
    assert question.grants == ()
    assert "allows any code" in question.warnings[0]
    assert decision.allowed
    assert decision.warnings == (f"no grant was saved: {question.warnings[0]}",)
    assert run_json("list")["grants"] == []
