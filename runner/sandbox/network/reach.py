"""Asks the engine how much of the network one allowed call has."""

from dataclasses import replace
from typing import NamedTuple

from approvals.policy.endpoints import Endpoint
from approvals.policy.grants import split_grant
from approvals.policy.model import Rule, contents
from approvals.policy.outcome import Outcome
from approvals.rules.decide import Judgement, judge
from approvals.rules.effects.actions import NameAction
from approvals.rules.effects.analysis import Analysis
from approvals.rules.judging.rule_sets import names_audience
from approvals.rules.model.decision import Decision

_ANY_HOST = ("*",)


class Destination(NamedTuple):
    """A tunnel has no `method`, since what goes through it is not seen."""

    host: str
    port: int
    method: str | None

    def __str__(self) -> str:
        return str(Endpoint(self.host, self.port))


class Judged(NamedTuple):
    """`against` are the refusing rules that a connection meets."""

    decision: Decision
    against: list[Rule]


class Reach:
    """`listed` are the hosts that rules give the call's commands, each with its rule.

    `approved` are those that the call names itself, with the rules that a person answered for it.
    `allowed` and `refused` are the patterns of `connect` rules and grants.
    """

    def __init__(self, judgement: Judgement) -> None:
        assert judgement.judge
        self._judgement, self._rules = judgement, judgement.judge.rules
        audience = judgement.judge.audience
        giving = [
            rule
            for command in judgement.analysis.commands
            for rule, _ in self._rules.allowing_command(command)
            if rule.entry.network
        ]
        actions = [verdict.action for verdict in judgement.verdicts]

        has_list = any(rule.entry.network is not True for rule in giving)
        self.is_filtered = has_list or audience.sandbox == "strict"
        is_needed = bool(giving) or any(action.kind in ("connect", "query") for action in actions)
        self.is_whole = is_needed and not self.is_filtered

        self.listed = {
            Endpoint.parse(text): rule
            for rule in giving
            if rule.layer == "system" or "connect" not in audience.system_denies
            for text in (rule.entry.network if isinstance(rule.entry.network, list) else _ANY_HOST)
        }
        self.approved = [
            (Endpoint(action.name), self._rules.refusing(action))
            for action in actions
            if isinstance(action, NameAction) and action.name
        ]
        self.allowed: list[Endpoint] = []
        self.refused: list[Endpoint] = []
        for rule in contents(judgement.policy).rules:
            if not rule.entry.audiences or names_audience(rule, audience):
                hosts = self.allowed if rule.entry.outcome is Outcome.ALLOW else self.refused
                hosts += map(Endpoint, rule.entry.connect)
        grants = (split_grant(grant.phrase) for grant in judgement.judge.grants)
        self.allowed += (Endpoint(host.lower()) for kind, host in grants if kind == "connect")

    def judge(self, to: Destination) -> Judged:
        call = self._judgement
        action = NameAction("connect", to.host, name=to.host, port=to.port, method=to.method)
        analysis = Analysis(
            call.analysis.call, call.analysis.catalog, call.analysis.disk, (action,)
        )
        # Yolo answers for what a call shows, and nobody is shown these connections.
        decision = judge(analysis, call.policy, replace(call.context, yolo=False)).decision
        return Judged(decision, self._rules.refusing(action))
