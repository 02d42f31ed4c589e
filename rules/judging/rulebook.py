"""Finds the rules that match the commands and actions of one call."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from approvals.policy.model import Audience, Policy, Rule
from approvals.policy.patterns import Places
from approvals.rules.commands.command import Command
from approvals.rules.commands.matching import Match, covers, refuses
from approvals.rules.commands.phrases import Phrase, parse_phrase, programs_in
from approvals.rules.effects.actions import Action, NameAction, PathAction
from approvals.rules.effects.analysis import Analysis
from approvals.rules.judging.path_sets import Links, PathSet
from approvals.rules.judging.rule_sets import RuleSet, rule_sets

# On macOS, these are other names for the root, or hold one.
_ROOT_ALIAS = re.compile(
    r"/System(?:/Volumes)?$|/System/Volumes/Data(?=/|$)|/\.nofollow(?=/|$)", re.I
)


class Rulebook:
    def __init__(
        self, analysis: Analysis, policy: Policy, audience: Audience, places: Places
    ) -> None:
        self._catalog, self._disk, self._wrapped = analysis.catalog, analysis.disk, analysis.wrapped
        self._places = places
        self._allowing, self._refusing = rule_sets(policy, audience.name, places)
        self._links: dict[str, Links] = {}

    @property
    def refuses_some_host(self) -> bool:
        return any(rule.entry.connect for rule in self._refusing.of_names)

    def against_command(self, command: Command) -> tuple[Rule | None, Rule | None]:
        """The strictest rule that refuses the command, and one that a run-time word could meet."""
        possible = None
        for rule, text in self._refusing.by_program.get(command.argv.base, ()):
            match = refuses(parse_phrase(text, self._catalog), command)
            if match and not any(self._covers(each, command) for each in rule.entry.except_):
                if match is Match.YES:
                    return rule, possible
                possible = possible or rule
        return None, possible

    def against(self, action: Action) -> list[Rule]:
        """The refusing rules that match, but for those on its command."""
        rules = [rule for rule in self._refusing.by_effect if action.kind in rule.entry.effect]
        if isinstance(action, PathAction):
            rules += self._against_path(action)
        elif isinstance(action, NameAction):
            rules += _naming(self._refusing, action)
        elif action.command and (scripts := action.command.possible_scripts):
            refused = self._refused_paths("script")
            rules += (rule for rule, paths in refused if any(map(paths.matches, scripts)))
        return rules

    def allowing_target(self, action: Action) -> Iterator[Rule]:
        """The rules that allow the action's own path, host or tool."""
        if isinstance(action, NameAction):
            yield from _naming(self._allowing, action)
        elif isinstance(action, PathAction) and action.real:
            for rule, paths in self._allowing.paths(action.kind):
                holds = paths.holds(action.real, self._disk, whole=action.access.recursive)
                if holds and (rule.entry.recursive or not action.bounded):
                    yield rule

    def allowing_command(self, command: Command) -> Iterator[tuple[Rule, Phrase]]:
        for rule, text in self._allowing.by_program.get(command.argv.base, ()):
            if self._covers(text, command) and not self._is_excepted(rule, command):
                yield rule, parse_phrase(text, self._catalog)

    def allowing_script(self, command: Command) -> Iterator[Rule]:
        if command.script and not (command.overrides or command.variables or command.has_code):
            for rule, paths in self._allowing.paths("script"):
                if paths.matches(command.script) and not self._is_excepted(rule, command):
                    yield rule

    def _covers(self, text: str, command: Command) -> bool:
        return covers(parse_phrase(text, self._catalog), command, self._wrapped)

    def _is_excepted(self, rule: Rule, command: Command) -> bool:
        return any(
            refuses(parse_phrase(text, self._catalog), command)
            for text in rule.entry.except_
            if command.argv.base in programs_in(text, self._catalog)
        )

    def _against_path(self, action: PathAction) -> Iterator[Rule]:
        access, real = action.access, action.real
        spellings = [action.written, real] if real and real != action.written else [action.written]
        if alias := _ROOT_ALIAS.match(spellings[-1]):
            spellings.append(spellings[-1][alias.end() :] or "/")
        if access.recursive and action.kind != "read":
            folders = {path.lower() for path in (*spellings, action.emptied) if path}
            trees = self._refusing.trees(self._links_of("tree"))
            yield from (rule for rule, named in trees if not named.isdisjoint(folders))
        is_search = action.kind == "read" and not access.moves
        reaches_below = access.recursive and not (
            is_search and real is not None and self._places.in_workspace(real)
        )
        names = action.named.split("/") if action.named else []
        samples = [sample for name in names if (sample := name.replace("*", ""))]
        candidates = [*spellings, *(f"{path}/{name}" for path in spellings for name in samples)]
        for rule, paths in self._refused_paths(action.kind):
            if access.names_only and rule.entry.content_only:
                continue
            if any(map(paths.matches, candidates)) or (
                reaches_below
                and any(
                    paths.matches_below(p, names, self._disk, new=access.creates) for p in spellings
                )
            ):
                yield rule

    def _refused_paths(self, matcher: str) -> list[tuple[Rule, PathSet]]:
        return self._refusing.paths(matcher, self._links_of(matcher))

    def _links_of(self, matcher: str) -> Links:
        if matcher not in self._links:
            self._links[matcher] = tuple(self._disk.through_links(self._refusing.stems(matcher)))
        return self._links[matcher]


def _naming(rules: RuleSet, action: NameAction) -> Iterator[Rule]:
    for rule in rules.of_names:
        globs = rule.entry.connect if action.kind == "connect" else rule.entry.tool
        if action.name and any(fnmatchcase(action.name, glob) for glob in globs):
            yield rule
