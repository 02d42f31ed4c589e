"""Model-labelled acceptance cases: each is a call with its acceptable outcomes."""

import pytest

from support.cases import CASES, ONE_LINERS

UNJUDGED = ("invalid_policy", "invalid_request", "internal_error")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(judge, case):
    decision = judge.case(case)
    assert decision.outcome in case["expect"], f"{case['why']} {decision.message}"
    assert decision.reason not in UNJUDGED


@pytest.mark.parametrize("line", ONE_LINERS)
def test_outcome(judge, line):
    head, _, command = line.partition(": ")
    outcome, _, given = head.partition(" +")
    extra = {"yolo": True} if given == "yolo" else {"allow": [given] if given else []}
    decision = judge(command, **extra)
    assert decision.outcome == outcome, decision.message
    assert decision.reason not in UNJUDGED
