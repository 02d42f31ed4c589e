"""Gives each action its outcome: rules first, then the audience's default, grants and yolo."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from approvals.policy.grants import Grant, split_grant
from approvals.policy.locations import is_within
from approvals.policy.model import Audience, Policy, Rule, contents
from approvals.policy.outcome import Outcome
from approvals.policy.patterns import Places
from approvals.rules.commands.command import Command
from approvals.rules.commands.matching import spells_out
from approvals.rules.commands.phrases import Phrase, parse_phrase
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.actions import VERBS, Action, NameAction, PathAction
from approvals.rules.effects.analysis import Analysis
from approvals.rules.judging.grant_index import index_of, path_set
from approvals.rules.judging.inside import places_for
from approvals.rules.judging.naming import conditions_name, patterns_name, phrase_names
from approvals.rules.judging.rule_sets import names_audience
from approvals.rules.judging.rulebook import Rulebook
from approvals.rules.model.access import Access, Counts
from approvals.rules.model.call import Context
from approvals.rules.model.decision import DecidedBy

ALLOW, ASK, DENY, HARD_DENY = Outcome


class Verdict(NamedTuple):
    """`routine`: it needs approval, of the kind that yolo lifts. `why`: the facts that decided."""

    action: Action
    outcome: Outcome
    decided_by: DecidedBy
    rule: Rule | None = None
    grant: Grant | None = None
    routine: bool = False
    why: str | None = None


class Judge:
    """Judges one analysis, under one policy and context."""

    def __init__(
        self,
        analysis: Analysis,
        policy: Policy,
        audience: Audience,
        context: Context,
        outer: "tuple[Judge, Command] | None" = None,
    ) -> None:
        """For a body, `outer` is the judge and the command that lead to it."""
        lock, earlier = contents(policy).lock, frozenset[str]()
        self.analysis, self.policy, self.audience, self.context = (
            analysis,
            policy,
            audience,
            context,
        )
        self.places: Places = (
            outer[0].places if outer else places_for(policy, audience, context, analysis.disk)
        )
        if outer and contents(policy).has_conditions:
            earlier = outer[0].rules.facts.around(outer[1]).changed
        self.rules: Rulebook = Rulebook(analysis, policy, audience, context, self.places, earlier)
        self.yolo = audience.yolo if context.yolo and lock.yolo and not outer else "never"
        self.grants = context.grants if lock.grants else ()

    def verdicts(self) -> list[Verdict]:
        verdicts = list(filter(_counts, map(self.verdict, self.analysis.actions)))
        if self.rules.on_commands or self.rules.could_meet:
            verdicts += self._on_bare_verbs()
        return verdicts

    def verdict(self, action: Action) -> Verdict:
        refusals = self.rules.against(action)
        refusal = (
            max(refusals, key=lambda each: (each.outcome, each.rule.entry.outcome))
            if refusals
            else None
        )
        if refusal and refusal.outcome is not ASK:
            return Verdict(action, refusal.outcome, "rule", refusal.rule, why=refusal.why)
        verdict = self.by_allow_rule_or_default(action)
        if refusal and verdict.outcome is not DENY:
            verdict = Verdict(action, ASK, "rule", refusal.rule, why=refusal.why)
        if verdict.outcome is not ASK:
            return verdict
        if not refusal and (grant := self._grant(action)):
            return Verdict(action, ALLOW, "grant", grant=grant)
        if not refusal and (named := self._by_interpreter(action)):
            return named
        routine = not refusal and not action.risk and self.can_be_covered(action)
        could_be_denied = refusal and refusal.rule.entry.outcome is not ASK
        if (self.yolo == "everything" and not could_be_denied) or (
            self.yolo == "defaults" and routine
        ):
            return Verdict(action, ALLOW, "yolo")
        return verdict._replace(routine=routine)

    def on_path(self, access: Access, path: str) -> Verdict:
        """For a use of an absolute path that the call may come to make while it runs."""
        real = self.analysis.disk.locate(path)
        return self.verdict(PathAction(access.kind, path, access=access, written=path, real=real))

    def on_body(self, action: Action, refusing: Rule | None) -> Verdict:
        """For something grave in a body. Only the user's word for that very body covers it."""
        if action.command and self.can_be_covered(action):
            for rule, phrase in self.rules.allowing_command(action.command, action):
                if not rule.is_preset and self.phrase_covers(phrase, action):
                    return Verdict(action, ALLOW, "rule", rule)
            for rule in self.rules.allowing_script(action.command, action):
                if not rule.is_preset and patterns_name(rule.entry.script, action):
                    return Verdict(
                        action,
                        ALLOW,
                        "rule",
                        rule,
                        why=self.rules.notes.get(action)
                        if rule.entry.when or rule.entry.unless
                        else None,
                    )
            if grant := self._grant(action):
                return Verdict(action, ALLOW, "grant", grant=grant)
        if self.yolo == "everything":
            return Verdict(action, ALLOW, "yolo")
        return Verdict(action, ASK, "rule" if refusing else "default", refusing)

    def deletes_of(self, command: Command | None) -> list[PathAction]:
        return [action for action in self._paths[command] if action.kind == "delete"]

    def doubt(self, command: Command | None) -> str | None:
        """Why nothing can cover the command."""
        if rule := self.rules.could_meet.get(command):
            return f"a word known only at run time could make it meet the rule `{rule.entry.id}`"
        return command.doubt if command else None

    def can_be_covered(self, action: Action) -> bool:
        """Whether any rule or grant could allow the action."""
        if isinstance(action, NameAction) and not action.name and self.rules.refuses_some_host:
            return False
        if action.via:
            return not self.doubt(action.command)
        if action.kind == "destroy" and not all(path.real for path in self._paths[action.command]):
            return False
        return action.kind != "unknown" and not self.doubt(action.command)

    def phrase_covers(self, phrase: Phrase, action: Action) -> bool:
        """For a phrase that matches the action's command."""
        if action.kind != "destroy" or action.via:
            return not (action.risk or action.via) or phrase_names(phrase, action)
        return spells_out(phrase, parse_phrase(action.target, self.analysis.catalog))

    def _by_interpreter(self, action: Action) -> Verdict | None:
        """A user who allows an interpreter's inline code allows whatever in it is not grave."""
        if not action.interpreter or action.risk or self.doubt(action.command):
            return None
        verdict = self.verdict(action.interpreter)
        is_named = verdict.grant or (verdict.rule and not verdict.rule.is_preset)
        return verdict._replace(action=action) if is_named and verdict.outcome is ALLOW else None

    def _on_bare_verbs(self) -> Iterator[Verdict]:
        """A refusing `command` rule counts even where the command has no verb among its actions."""
        actions = self.analysis.actions
        with_verb = {action.command for action in actions if action.kind in VERBS}
        # A query is allowed by default, so it cannot carry a doubt.
        acting = {action.command for action in actions if action.kind in ("execute", "destroy")}
        for command in self.analysis.commands:
            is_in_doubt = command in self.rules.could_meet and command not in acting
            if is_in_doubt or (command in self.rules.on_commands and command not in with_verb):
                bare = Action("execute", verb_of(command), command.text, command, is_bare=True)
                if is_in_doubt or self.rules.against(bare):
                    yield self.verdict(bare)

    def by_allow_rule_or_default(self, action: Action) -> Verdict:
        key: str = action.kind
        if isinstance(action, PathAction):
            key += ".inside" if action.real and self._is_inside(action.real) else ".outside"
            is_sure = action.real is not None
        else:
            is_sure = action.kind == "query" or self.can_be_covered(action)
        default = self.audience.defaults[key]
        is_risky = action.risk and action.kind != "destroy"  # Which has a default of its own.
        if default is ALLOW and (is_risky or not is_sure):
            default = ASK
        if default is not ALLOW and self.can_be_covered(action):
            for rule, is_for_operand in self._allow_rules(action):
                if is_risky and rule.is_preset:
                    continue
                above_floor = key not in self.audience.system_denies or rule.layer == "system"
                if default is ASK or (self._names_us(rule) and above_floor and not is_for_operand):
                    return Verdict(
                        action,
                        ALLOW,
                        "rule",
                        rule,
                        why=self.rules.notes.get(action)
                        if rule.entry.when or rule.entry.unless
                        else None,
                    )
            if (
                key not in self.audience.system_denies
                and not is_risky
                and self._is_agents_own(action)
            ):
                default = ALLOW
        return Verdict(action, default, "default", why=self.rules.notes.get(action))

    def _is_inside(self, path: str) -> bool:
        return (
            self.places.in_workspace(path)
            or (self.audience.temp_is_inside and self.places.in_temp(path))
            or self._is_own_path(path)
        )

    def _is_own_path(self, path: str) -> bool:
        patterns = self.context.quirks.own_paths
        is_trusted = patterns and "public" not in self.audience.lineage
        return bool(is_trusted) and path_set(patterns, self.places).matches(path)

    def _is_agents_own(self, action: Action) -> bool:
        """Whether it changes a file that the host keeps for its agent, and may do so."""
        if not isinstance(action, PathAction) or action.access.recursive or not action.real:
            return False
        is_denied = self.audience.defaults[f"{action.kind}.inside"] is DENY
        return not is_denied and self._is_own_path(action.real)

    def _allow_rules(self, action: Action) -> Iterator[tuple[Rule, bool]]:
        """Each rule that covers the action, and whether only as an operand of its command."""
        for rule in self.rules.allowing_target(action):
            if (
                not action.risk
                or conditions_name(rule.entry)
                or patterns_name(getattr(rule.entry, action.kind), action)
            ):
                yield rule, False
        if (command := action.command) is None:
            return
        for rule, phrase in self.rules.allowing_command(command, action):
            is_named = action.kind != "destroy" and conditions_name(rule.entry)
            if (is_named or self.phrase_covers(phrase, action)) and (
                action.kind in VERBS or rule.entry.operands
            ):
                yield rule, action.kind not in VERBS
        if action.kind == "execute" and not action.risk:
            yield from ((rule, False) for rule in self.rules.allowing_script(command, action))
        elif action.kind == "destroy":
            yield from ((rule, False) for rule in self._allowing_every_delete(command))

    def _allowing_every_delete(self, command: Command) -> list[Rule]:
        deletes = self.deletes_of(command)
        allowing = [
            [r for r in self.rules.allowing_target(a) if r.entry.recursive] for a in deletes
        ]
        if not deletes or not all(allowing):
            return []
        # One rule stands for all, so it names the audience only if every path has such a rule.
        return [min((max(rules, key=self._names_us) for rules in allowing), key=self._names_us)]

    def _names_us(self, rule: Rule) -> bool:
        return names_audience(rule, self.audience)

    def _grant(self, action: Action) -> Grant | None:
        if not self.grants or not self.can_be_covered(action):
            return None
        analysis, command = self.analysis, action.command
        index = index_of(self.grants, analysis.catalog)
        for grant in index.for_target(action, self.places, analysis.disk):
            is_named = not action.risk or patterns_name([split_grant(grant.phrase)[1]], action)
            if is_named and _holds_in(grant, self.context.cwd):
                return grant
        for spelling in command.spellings() if command else ():
            for grant, phrase in index.for_command(spelling, analysis.wrapped):
                folder = analysis.disk.locate(".", spelling.cwd)
                if _holds_in(grant, folder) and self.phrase_covers(phrase, action):
                    return grant
        return None

    @cached_property
    def _paths(self) -> dict[Command | None, list[PathAction]]:
        paths = defaultdict(list)
        for action in self.analysis.actions:
            if isinstance(action, PathAction) and action.access.counts is Counts.ALWAYS:
                paths[action.command].append(action)
        return paths


def _holds_in(grant: Grant, folder: str | None) -> bool:
    return grant.folder is None or (folder is not None and is_within(folder, grant.folder))


def _counts(verdict: Verdict) -> bool:
    """Whether an action that is only possible becomes part of the decision."""
    action = verdict.action
    if not isinstance(action, PathAction) or action.access.counts is Counts.ALWAYS:
        return True
    if action.access.counts is Counts.IF_GUARDED:
        could_be_guarded = (
            action.outline and verdict.rule and verdict.rule.entry.outcome is HARD_DENY
        )
        return verdict.outcome is HARD_DENY or bool(could_be_guarded)
    if action.access.counts is Counts.IF_REFUSED_BY_RULE and verdict.decided_by != "rule":
        return False
    return verdict.outcome is not ALLOW
