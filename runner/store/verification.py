"""Finds records that were edited, removed or reordered."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from approvals.runner.store.chains import Chain, Link

_PROBLEMS_LISTED = 20


@dataclass
class Verification:
    """Takes records chain by chain, then is told where each chain should start and end."""

    records: int = 0
    problem_count: int = 0
    problems: list[str] = field(default_factory=list)
    _seen: dict[str, Chain] = field(default_factory=dict)
    _current: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problem_count

    def report(self, problem: str) -> None:
        self.problem_count += 1
        if len(self.problems) < _PROBLEMS_LISTED:
            self.problems.append(problem)

    def add(self, link: Link, place: str) -> None:
        """`place` tells where to find a record that is too damaged to name itself."""
        self.records += 1
        if not link.is_whole():
            self.report(f"{place} is not an audit record")
            return
        name, number = link.chain, link.number
        chain = self._seen.get(name) or Chain(name, number - 1, number - 1, link.previous)
        if link.was_edited():
            self.report(f"record {link.id} was edited")
        if number <= chain.length or (name != self._current and name in self._seen):
            self.report(f"record {link.id} is repeated or out of order")
        elif number > chain.length + 1:
            self.report(f"{_span(name, chain.length, number - 1)} missing or out of order")
        elif link.previous != chain.head:
            self.report(f"record {link.id} does not follow from the one before it")
        if number > chain.length:
            self._seen[name] = Chain(name, chain.pruned, number, link.hash)
        self._current = name

    def finish(self, chains: Iterable[Chain]) -> None:
        expected = {chain.name: chain for chain in chains if chain.has_records}
        for name, chain in expected.items():
            self._compare(chain, self._seen.get(name))
        for name in self._seen.keys() - expected.keys():
            self.report(f"chain {name} should have no records")
        if self.ok and list(expected) != list(self._seen):
            self.report("the chains are out of order")

    def _compare(self, expected: Chain, seen: Chain | None) -> None:
        name = expected.name
        if seen is None:
            self.report(f"{_span(name, expected.pruned, expected.length)} missing")
        elif seen.pruned > expected.pruned:
            self.report(f"{_span(name, expected.pruned, seen.pruned)} missing or out of order")
        elif seen.length < expected.length:
            self.report(f"{_span(name, seen.length, expected.length)} missing")
        elif seen != expected:
            self.report(f"chain {name} does not start and end where it should")


def _span(chain: str, after: int, last: int) -> str:
    if last == after + 1:
        return f"record {chain}:{last} is"
    return f"records {chain}:{after + 1} to {last} are"
