"""Sums up audit records for the page, in one pass."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from approvals.runner.store.records import DecisionRecord, RecordedEffect

MAX_ROWS = 2000
MAX_CALL = 2000
REFUSALS = ("deny", "hard_deny")


class Row(NamedTuple):
    time: str
    run: str
    outcome: str
    why: str
    call: str


@dataclass
class Run:
    name: str
    audience: str
    place: str
    calls: int = 0
    denials: int = 0
    last_denial: str = ""


@dataclass
class Tally:
    """The calls that one effect stood in the way of, and their fixes."""

    kind: str
    target: str
    rule: str | None
    calls: int = 0
    fixes: Counter[str] = field(default_factory=Counter)


Cause = tuple[str, str, str | None]
Tallies = dict[Cause, Tally]


class Overview:
    def __init__(self, decisions: Iterable[DecisionRecord]) -> None:
        self.outcomes = Counter[str]()
        self.by_hour: dict[datetime, Counter[str]] = defaultdict(Counter)
        self.runs: dict[str, Run] = {}
        self.refused: Tallies = {}
        self.by_yolo: Tallies = {}
        self.yolo_calls = 0
        self.latest: deque[Row] = deque(maxlen=MAX_ROWS)
        for record in decisions:
            self._add(record)

    def _add(self, record: DecisionRecord) -> None:
        outcome, name, call = record.outcome, record.run, record.summary()
        local = datetime.fromisoformat(record.time).astimezone()
        self.outcomes[outcome] += 1
        self.by_hour[datetime(local.year, local.month, local.day, local.hour)][outcome] += 1
        cut = f"… [{len(call) - MAX_CALL:,} more characters]" if len(call) > MAX_CALL else ""
        self.latest.append(Row(record.time, name, outcome, record.why, call[:MAX_CALL] + cut))
        place = record.workspace or record.cwd
        run = self.runs.setdefault(name, Run(name, record.audience, place))
        run.calls += 1
        if outcome in REFUSALS:
            run.denials, run.last_denial = run.denials + 1, record.time
            unmet = [effect for effect in record.effects if effect.outcome != "allow"]
            denied = [effect for effect in unmet if effect.outcome in REFUSALS]
            causes = _causes(denied or unmet) or [("call", record.reason, None)]
            _count(self.refused, causes, record.fixes)
        elif record.allowed_by == "yolo":
            self.yolo_calls += 1
            lifted = [effect for effect in record.effects if effect.decided_by == "yolo"]
            _count(self.by_yolo, _causes(lifted), record.fixes)


def _causes(effects: list[RecordedEffect]) -> list[Cause]:
    return list(dict.fromkeys((each.kind, each.target, each.rule) for each in effects))


def _count(tallies: Tallies, causes: list[Cause], fixes: list[str]) -> None:
    for key in causes:
        tally = tallies.setdefault(key, Tally(*key))
        tally.calls += 1
        tally.fixes.update(fixes)
