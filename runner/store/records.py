"""The kinds of audit record. A new kind is a class here; a new field needs a default.

Whoever makes a record passes text from outside through `excerpt`, which masks and bounds it.
"""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from approvals.runner.store.shapes import Json, Shape

_KINDS: dict[str, type["Record"]] = {}


class Record(Shape):
    """These fields are filled in as a record joins its chain.

    A kind that only a later release knows reads as a plain `Record`.
    """

    KIND: ClassVar[str] = ""

    chain: str = ""
    number: int = 0
    time: str = ""
    kind: str = ""
    machine: str = ""
    user: str = ""

    def __init_subclass__(cls, kind: str = "") -> None:
        super().__init_subclass__()
        if kind:
            cls.KIND, _KINDS[kind] = kind, cls

    @property
    def id(self) -> str:
        return f"{self.chain}:{self.number}"

    @property
    def author(self) -> str:
        return f"{self.user}@{self.machine}"

    def summary(self) -> str:
        """What happened, for one line of a list."""
        return f"({self.kind})"


def parse_record(stored: Json) -> Record:
    """Raises KeyError or TypeError if a part is missing."""
    return _KINDS.get(stored["kind"], Record).from_dict(stored)


class RecordedEffect(Shape):
    kind: str
    target: str
    command: str | None
    outcome: str
    decided_by: str
    source: str
    rule: str | None
    grant: int | None


class DecisionRecord(Record, kind="decision"):
    """`truncated`: the command is not whole. `exit_code` is stored apart, in an `ExitRecord`."""

    run: str
    audience: str
    origin: str
    cwd: str
    workspace: str | None
    tool: str
    input: Any
    truncated: bool
    outcome: str
    reason: str
    allowed_by: str | None
    message: str
    effects: list[RecordedEffect]
    effects_omitted: int
    fixes: list[str]
    policy_digest: str | None
    sandboxed: bool
    exit_code: int | None = None

    @property
    def why(self) -> str:
        return self.allowed_by or self.reason

    def summary(self) -> str:
        return call_text(self.tool, self.input)


class ExitRecord(Record, kind="exit"):
    decision: str
    exit_code: int


class RecordedGrant(Shape):
    id: int
    phrase: str
    folder: str | None
    expires_at: str | None
    note: str


class GrantRecord(Record, kind="grant"):
    audience: str
    grant: RecordedGrant

    def summary(self) -> str:
        return f"({self.kind} {self.grant.id}) {self.grant.phrase}"


class RevokeRecord(GrantRecord, kind="revoke"):
    pass


class TrustRecord(Record, kind="trust"):
    workspace: str
    digests: list[str]

    def summary(self) -> str:
        return f"({self.kind}) {self.workspace}"


class UntrustRecord(TrustRecord, kind="untrust"):
    pass


class BulkRecord(Record):
    """Many records came or went at once."""

    records: int

    def summary(self) -> str:
        return f"({self.kind}) {self.records:,} record{'' if self.records == 1 else 's'}"


class PruneRecord(BulkRecord, kind="prune"):
    before: str


class ImportRecord(BulkRecord, kind="import"):
    file: str


def call_text(tool: str, given: object) -> str:
    """A shell command as it is; another tool by its name and input."""
    if tool == "shell" and isinstance(given, Mapping) and "command" in given:
        return str(given["command"])
    return f"{tool} {json.dumps(given, ensure_ascii=False)}"
