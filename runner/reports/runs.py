"""Sums up the audit by run: what was refused, what was asked, and what only yolo let through."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from approvals.policy.outcome import Outcome
from approvals.runner.store.records import DecisionRecord, Record, RunStartRecord

_SECTIONS = ("refused", "asked", "yolo")


@dataclass
class Finding:
    """One call, and how often it met this end."""

    call: str
    audience: str
    outcome: str
    reason: str
    fixes: list[str]
    count: int = 0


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
            self.findings.setdefault((section, call, reason, record.audience), first).count += 1

    def section(self, name: str) -> list[Finding]:
        """`refused`, `asked` or `yolo`, the most frequent first."""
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
    for record in records:
        if isinstance(record, DecisionRecord | RunStartRecord) and record.run not in runs:
            runs[record.run] = RunReport(record.run, record.audience, record.workspace, record.time)
        if isinstance(record, DecisionRecord):
            runs[record.run].add(record)
    return list(runs.values())


def tally(outcomes: Mapping[Any, int]) -> dict[str, int]:
    """A count for every outcome, so that a script need not test for the key."""
    return {outcome: outcomes.get(outcome, 0) for outcome in Outcome}


def _section(record: DecisionRecord) -> str | None:
    if record.outcome == "allow":
        return "yolo" if record.allowed_by == "yolo" else None
    return "asked" if record.outcome == "needs_approval" else "refused"
