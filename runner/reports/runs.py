"""Sums up the audit by run: what was refused, what was asked, and what only yolo let through."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, TypeVar

from approvals.policy.outcome import Outcome
from approvals.runner.store.records import DecisionRecord, Record, RunStartRecord

AnyRecord = TypeVar("AnyRecord", bound=Record)

_SECTIONS = ("refused", "asked", "unasked", "yolo")


@dataclass
class Finding:
    """One call, and how often it met this end. `ran` counts the times it is known to have run."""

    call: str
    audience: str
    outcome: str
    reason: str
    fixes: list[str]
    count: int = 0
    ran: int = 0


@dataclass
class RunReport:
    run: str
    audience: str
    workspace: str | None
    started_at: str
    outcomes: Counter[str] = field(default_factory=Counter)
    findings: dict[tuple[str, ...], Finding] = field(default_factory=dict)

    def add(self, record: DecisionRecord) -> None:
        self.outcomes[record.outcome] += 1
        if section := _section(record):
            call, reason = record.summary(), record.reason
            first = Finding(call, record.audience, record.outcome, reason, record.fixes)
            finding = self.findings.setdefault((section, call, reason, record.audience), first)
            finding.count += 1
            finding.ran += bool(record.ran)

    def section(self, name: str) -> list[Finding]:
        """`refused`, `asked`, `unasked` or `yolo`, the most frequent first."""
        found = (finding for key, finding in self.findings.items() if key[0] == name)
        return sorted(found, key=lambda finding: -finding.count)

    def to_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "audience": self.audience,
            "workspace": self.workspace,
            "started_at": self.started_at,
            "outcomes": tally(self.outcomes),
            **{name: [vars(finding) for finding in self.section(name)] for name in _SECTIONS},
        }


def report_runs(records: Iterable[Record]) -> list[RunReport]:
    """A report for each run, in the order in which they began."""
    runs: dict[str, RunReport] = {}
    for record in once_each(records):
        if isinstance(record, DecisionRecord | RunStartRecord) and record.run not in runs:
            runs[record.run] = RunReport(record.run, record.audience, record.workspace, record.time)
        if isinstance(record, DecisionRecord):
            runs[record.run].add(record)
    return list(runs.values())


def once_each(records: Iterable[AnyRecord]) -> Iterator[AnyRecord]:
    """A host may show the hook a call, and then show it again as it prompts. The second counts."""
    for record, following in pairwise(chain(records, [None])):
        if record and not _is_repeated(record, following):
            yield record


def _is_repeated(first: Record, second: Record | None) -> bool:
    return (
        isinstance(first, DecisionRecord)
        and isinstance(second, DecisionRecord)
        and (first.left_to, first.ran, second.left_to) == ("host", None, "person")
        and (first.run, first.tool, first.input) == (second.run, second.tool, second.input)
    )


def tally(outcomes: Mapping[Any, int]) -> dict[str, int]:
    """A count for every outcome, so that a script need not test for the key."""
    return {outcome: outcomes.get(outcome, 0) for outcome in Outcome}


def _section(record: DecisionRecord) -> str | None:
    if record.outcome == "allow":
        return "yolo" if record.allowed_by == "yolo" else None
    if record.outcome != "needs_approval":
        return "refused"
    return "unasked" if record.was_unasked else "asked"
