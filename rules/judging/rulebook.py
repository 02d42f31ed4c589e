"""The rules that bind one audience, compiled for the folders of one context."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from approvals.policy.catalog.lookup import Catalog
from approvals.policy.model import Policy, Rule, contents
from approvals.policy.outcome import Outcome
from approvals.policy.patterns import PathSet, Places, folders_named
from approvals.policy.phrases import split_phrase
from approvals.rules.commands.argv import Command
from approvals.rules.commands.phrases import Match, Phrase, covers, parse_phrase, refuses
from approvals.rules.effects.collector import Access, Action


class RuleSet:
    """Either the refusing rules, strictest first, or the allowing ones. Parts compile on use."""

    def __init__(
        self, rules: Sequence[Rule], catalog: Catalog, places: Places, refusing: bool
    ) -> None:
        # The id breaks ties, so that not even the rule that is named depends on the order.
        by_id = sorted(rules, key=lambda rule: rule.entry.id)
        self.rules = sorted(by_id, key=lambda rule: rule.entry.outcome, reverse=True)
        self._catalog, self._places, self._refusing = catalog, places, refusing
        self._paths: dict[str, list[tuple[Rule, PathSet]]] = {}

    def paths(self, use: str) -> list[tuple[Rule, PathSet]]:
        """`use` is `read`, `write`, `delete` or `script`."""
        if use not in self._paths:
            keys = ("write", "delete") if use == "delete" and self._refusing else (use,)
            self._paths[use] = [
                (rule, PathSet(patterns, self._places, refusing=self._refusing))
                for rule in self.rules
                for key in keys
                if (patterns := getattr(rule.entry, key))
            ]
        return self._paths[use]

    def phrases(self, command: Command) -> Iterator[tuple[Rule, Phrase]]:
        for rule, text in self._by_program.get(command.base, ()):
            yield rule, parse_phrase(text, self._catalog)

    def exceptions(self, rule: Rule) -> Iterator[Phrase]:
        return (parse_phrase(text, self._catalog) for text in rule.entry.except_)

    def naming(self, action: Action) -> Iterator[Rule]:
        """The rules that match a host or a tool."""
        for rule in self.rules:
            globs = rule.entry.connect if action.kind == "connect" else rule.entry.tool
            if action.real and any(fnmatchcase(action.real, glob) for glob in globs):
                yield rule

    @cached_property
    def _by_program(self) -> dict[str, list[tuple[Rule, str]]]:
        index = defaultdict(list)
        for rule in self.rules:
            for text in rule.entry.command:
                for name in names_in(text, self._catalog):
                    index[name].append((rule, text))
        return index


class Rulebook:
    def __init__(self, policy: Policy, audience: str, places: Places) -> None:
        merged = contents(policy)
        self.audience, self.places, self.catalog = (
            merged.audiences[audience],
            places,
            merged.catalog,
        )
        binding = [rule for rule in merged.rules if not rule.entry.audiences or self.names_us(rule)]
        allowing = [rule for rule in binding if rule.entry.outcome is Outcome.ALLOW]
        refusing = [rule for rule in binding if rule.entry.outcome is not Outcome.ALLOW]
        self._allowing = RuleSet(allowing, merged.catalog, places, refusing=False)
        self._refusing = RuleSet(refusing, merged.catalog, places, refusing=True)
        self._by_effect = [rule for rule in self._refusing.rules if rule.entry.effect]

    def names_us(self, rule: Rule) -> bool:
        return any(name in self.audience.lineage for name in rule.entry.audiences)

    def against_command(self, command: Command) -> tuple[Rule | None, Rule | None]:
        """The strictest rule that refuses the command, and one that a run-time word could meet."""
        possible = None
        for rule, phrase in self._refusing.phrases(command):
            match = refuses(phrase, command)
            if match and not any(covers(each, command) for each in self._refusing.exceptions(rule)):
                if match is Match.YES:
                    return rule, possible
                possible = possible or rule
        return None, possible

    def against(self, action: Action, emptied: str | None) -> list[Rule]:
        """The refusing rules that match. `emptied` is a folder whose `*` gave this path."""
        rules = [rule for rule in self._by_effect if action.kind in rule.entry.effect]
        if action.access:
            if action.access.recursive and action.kind != "read":
                folders = {path.lower() for path in (action.written, action.real, emptied) if path}
                rules += (rule for rule, named in self._trees if not named.isdisjoint(folders))
            rules += self._against_path(action, action.access)
        elif action.kind in ("connect", "tool"):
            rules += self._refusing.naming(action)
        elif action.command and (script := action.command.script):
            rules += (r for r, paths in self._refusing.paths("script") if paths.matches(script))
        return rules

    def allowing_target(self, action: Action) -> Iterator[Rule]:
        """The rules that allow the effect's own path, host or tool."""
        if action.access and action.real:
            for rule, paths in self._allowing.paths(action.kind):
                holds = paths.matches_all_below if action.access.recursive else paths.matches
                if holds(action.real) and (rule.entry.recursive or not action.bounded):
                    yield rule
        elif action.kind in ("connect", "tool"):
            yield from self._allowing.naming(action)

    def allowing_command(self, command: Command) -> Iterator[tuple[Rule, Phrase]]:
        for rule, phrase in self._allowing.phrases(command):
            if covers(phrase, command) and not self._is_excepted(rule, command):
                yield rule, phrase

    def allowing_script(self, command: Command) -> Iterator[Rule]:
        if command.script and not command.voids and not command.variables and not command.has_code:
            for rule, paths in self._allowing.paths("script"):
                if paths.matches(command.script) and not self._is_excepted(rule, command):
                    yield rule

    def _is_excepted(self, rule: Rule, command: Command) -> bool:
        return any(
            refuses(parse_phrase(text, self.catalog), command)
            for text in rule.entry.except_
            if command.base in names_in(text, self.catalog)
        )

    @cached_property
    def refuses_some_host(self) -> bool:
        return any(rule.entry.connect for rule in self._refusing.rules)

    @cached_property
    def _trees(self) -> list[tuple[Rule, frozenset[str]]]:
        rules = self._refusing.rules
        return [(r, folders_named(r.entry.tree, self.places)) for r in rules if r.entry.tree]

    def _against_path(self, action: Action, access: Access) -> Iterator[Rule]:
        real = action.real
        spellings = {action.written, real or action.written}
        is_search = action.kind == "read" and not access.moves
        searches_workspace = is_search and real is not None and self.places.in_workspace(real)
        reaches_below = access.recursive and not searches_workspace
        names = action.named.split("/") if action.named else []
        samples = [sample for name in names if (sample := name.replace("*", ""))]
        candidates = [*spellings, *(f"{path}/{name}" for path in spellings for name in samples)]
        for rule, paths in self._refusing.paths(action.kind):
            if access.names_only and rule.entry.content_only:
                continue
            if any(map(paths.matches, candidates)) or (
                reaches_below
                and any(paths.matches_below(p, names, new=access.creates) for p in spellings)
            ):
                yield rule


@lru_cache(maxsize=32_768)
def names_in(phrase: str, catalog: Catalog) -> frozenset[str]:
    """Every program that the phrase could be about, found without reading the catalog's entries."""
    return frozenset(catalog.first_name(word.rpartition("/")[2]) for word in split_phrase(phrase))


@lru_cache(maxsize=64)
def rulebook_for(policy: Policy, audience: str, places: Places) -> Rulebook:
    return Rulebook(policy, audience, places)
