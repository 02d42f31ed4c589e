"""Model-labelled acceptance cases: each line is a request with its acceptable outcomes."""

import pytest

from approvals.policy import Grant
from approvals.policy.loading.layers import merge_layers, read_layers
from approvals.rules import Call, Context, decide
from support.cases import CASES, ONE_LINERS
from support.machine import make_machine


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    machine = make_machine(tmp_path_factory.mktemp("cases"))
    policy = merge_layers(read_layers([], str(machine.project), machine.env), (), machine.env)

    def judge(case):
        call = Call(case["tool"], case["input"]) if "tool" in case else Call.shell(case["command"])
        context = Context.detect(
            cwd=machine.project,
            environ=machine.env,
            audience=case.get("audience"),
            grants=[Grant(phrase) for phrase in case.get("allow", ())],
            yolo=case.get("yolo", False),
            unattended=case.get("unattended", False),
        )
        return decide(call, policy, context)

    return judge


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(judge, case):
    decision = judge(case)
    assert decision.outcome in case["expect"], f"{case['why']} {decision.message}"
    assert decision.reason != "internal_error"


@pytest.mark.parametrize("line", ONE_LINERS)
def test_outcome(judge, line):
    head, _, command = line.partition(": ")
    outcome, _, given = head.partition(" +")
    extra = {"yolo": True} if given == "yolo" else {"allow": [given] if given else []}
    decision = judge({"command": command, **extra})
    assert decision.outcome == outcome, decision.message
    assert decision.reason != "internal_error"
