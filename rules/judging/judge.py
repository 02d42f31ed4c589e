"""Gives each effect its outcome: rules first, then the audience's default, grants and yolo."""

from collections.abc import Iterator
from typing import NamedTuple

from approvals.policy.grants import Grant
from approvals.policy.locations import is_within
from approvals.policy.model import Rule
from approvals.policy.outcome import Outcome
from approvals.policy.schema import Yolo
from approvals.rules.commands.argv import Command
from approvals.rules.commands.phrases import Phrase, parse_phrase, spells_out
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.collector import Action, Counts, Findings
from approvals.rules.judging.grant_index import GrantIndex
from approvals.rules.judging.rulebook import Rulebook
from approvals.rules.model.decision import DecidedBy

VERBS = ("execute", "query", "destroy")


class Verdict(NamedTuple):
    action: Action
    outcome: Outcome
    decided_by: DecidedBy
    rule: Rule | None = None
    grant: Grant | None = None
    routine: bool = False  # It needs approval, of the kind that yolo lifts.


class Judge:
    def __init__(self, findings: Findings, rules: Rulebook, grants: GrantIndex, yolo: Yolo) -> None:
        self._findings, self._rules, self._grants, self._yolo = findings, rules, grants, yolo
        self._refused: dict[Command, Rule] = {}
        self._paths_of: dict[Command | None, list[Action]] = {}

    def verdicts(self) -> list[Verdict]:
        self._judge_commands()
        verdicts = []
        for action in self._findings.actions:
            verdict = self._verdict(action)
            if _counts(action.access.counts if action.access else Counts.ALWAYS, verdict):
                verdicts.append(verdict)
        return verdicts

    def can_be_covered(self, action: Action) -> bool:
        """Whether any rule or grant could allow the effect."""
        command = action.command
        if action.kind == "connect" and action.real is None and self._rules.refuses_some_host:
            return False
        if action.kind == "destroy" and any(path.real is None for path in self._paths(command)):
            return False
        return action.kind != "unknown" and not (command and command.doubt)

    def phrase_covers(self, phrase: Phrase, action: Action) -> bool:
        """For a phrase that matches the effect's command."""
        if action.kind != "destroy":
            return True
        return spells_out(phrase, parse_phrase(action.target, self._rules.catalog))

    def _judge_commands(self) -> None:
        """A refusing `command` rule counts even where the command has no effect of its own."""
        findings = self._findings
        with_verb = {action.command for action in findings.actions if action.kind in VERBS}
        acting = {a.command for a in findings.actions if a.kind in ("execute", "destroy")}
        for command in findings.commands:
            rule, possible = self._rules.against_command(command)
            if rule:
                self._refused[command] = rule
            if possible:
                name = possible.entry.id
                command.doubt = (
                    f"a word known only at run time could make it meet the rule `{name}`"
                )
            # A query is allowed by default, so it cannot carry the doubt.
            if (rule and command not in with_verb) or (possible and command not in acting):
                findings.add("execute", verb_of(command), command.text, command)

    def _verdict(self, action: Action) -> Verdict:
        rules = self._rules.against(action, self._findings.emptied.get(action.written))
        if action.kind in VERBS and action.command in self._refused:
            rules.append(self._refused[action.command])
        refusing = max(rules, key=lambda rule: rule.entry.outcome) if rules else None
        if refusing and refusing.entry.outcome is not Outcome.NEEDS_APPROVAL:
            return Verdict(action, refusing.entry.outcome, "rule", refusing)
        verdict = self._by_allow_rule_or_default(action)
        if refusing and verdict.outcome is not Outcome.DENY:
            verdict = Verdict(action, Outcome.NEEDS_APPROVAL, "rule", refusing)
        if verdict.outcome is not Outcome.NEEDS_APPROVAL:
            return verdict
        if not refusing and (grant := self._grant(action)):
            return Verdict(action, Outcome.ALLOW, "grant", grant=grant)
        routine = not refusing and action.kind != "destroy" and self.can_be_covered(action)
        if self._yolo == "everything" or (self._yolo == "defaults" and routine):
            return Verdict(action, Outcome.ALLOW, "yolo")
        return verdict._replace(routine=routine)

    def _by_allow_rule_or_default(self, action: Action) -> Verdict:
        audience, key = self._rules.audience, self._default_key(action)
        default = audience.defaults[key]
        is_unsure = action.real is None if action.access else not self.can_be_covered(action)
        if default is Outcome.ALLOW and is_unsure and action.kind != "query":
            default = Outcome.NEEDS_APPROVAL
        if default is not Outcome.ALLOW and self.can_be_covered(action):
            for rule, is_for_operand in self._allow_rules(action):
                above_floor = key not in audience.system_denies or rule.layer == "system"
                lifts_deny = self._rules.names_us(rule) and above_floor and not is_for_operand
                if default is Outcome.NEEDS_APPROVAL or lifts_deny:
                    return Verdict(action, Outcome.ALLOW, "rule", rule)
        return Verdict(action, default, "default")

    def _default_key(self, action: Action) -> str:
        if not action.access:
            return action.kind
        places, real = self._rules.places, action.real
        inside = real is not None and (
            places.in_workspace(real)
            or (self._rules.audience.temp_is_inside and places.in_temp(real))
        )
        return f"{action.kind}.{'inside' if inside else 'outside'}"

    def _allow_rules(self, action: Action) -> Iterator[tuple[Rule, bool]]:
        """Each rule that covers the effect, and whether only as an operand of its command."""
        for rule in self._rules.allowing_target(action):
            yield rule, False
        if (command := action.command) is None:
            return
        for rule, phrase in self._rules.allowing_command(command):
            if self.phrase_covers(phrase, action) and (action.kind in VERBS or rule.entry.operands):
                yield rule, action.kind not in VERBS
        if action.kind == "execute":
            yield from ((rule, False) for rule in self._rules.allowing_script(command))
        elif action.kind == "destroy":
            yield from ((rule, False) for rule in self._allowing_every_delete(command))

    def _allowing_every_delete(self, command: Command) -> list[Rule]:
        deletes = [action for action in self._paths(command) if action.kind == "delete"]
        allowing = [
            [r for r in self._rules.allowing_target(a) if r.entry.recursive] for a in deletes
        ]
        if not deletes or not all(allowing):
            return []
        # One rule stands for all, so it names the audience only if every path has such a rule.
        best = [max(rules, key=self._rules.names_us) for rules in allowing]
        return [min(best, key=self._rules.names_us)]

    def _grant(self, action: Action) -> Grant | None:
        if not self._grants.grants or not self.can_be_covered(action):
            return None
        findings, command = self._findings, action.command
        for grant in self._grants.for_target(action, self._rules.places):
            if _holds_in(grant, findings.context.cwd):
                return grant
        for grant, phrase in self._grants.for_command(command) if command else ():
            folder = findings.locate(".", command.cwd) if command else None
            if _holds_in(grant, folder) and self.phrase_covers(phrase, action):
                return grant
        return None

    def _paths(self, command: Command | None) -> list[Action]:
        if not self._paths_of:
            for action in self._findings.actions:
                if action.access and action.access.counts is Counts.ALWAYS:
                    self._paths_of.setdefault(action.command, []).append(action)
        return self._paths_of.get(command, [])


def _holds_in(grant: Grant, folder: str | None) -> bool:
    return grant.folder is None or (folder is not None and is_within(folder, grant.folder))


def _counts(counts: Counts, verdict: Verdict) -> bool:
    if counts is Counts.ALWAYS:
        return True
    if counts is Counts.IF_GUARDED:
        return verdict.outcome is Outcome.HARD_DENY
    if counts is Counts.IF_REFUSED_BY_RULE and verdict.decided_by != "rule":
        return False
    return verdict.outcome is not Outcome.ALLOW
