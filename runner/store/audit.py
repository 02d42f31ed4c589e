"""Adds decisions to the audit, and finds them again."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime

from approvals.rules.model.call import Call
from approvals.rules.model.decision import Decision
from approvals.runner.durations import timestamp
from approvals.runner.store import sql
from approvals.runner.store.chains import Record, append, from_row, label, parse_object, record_id
from approvals.runner.store.database import Database
from approvals.runner.store.excerpts import describe_call, describe_decision, excerpt

_NO_LIMIT = 2**63 - 1


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which records to read. Each field that is set must match."""

    kind: str | None = None
    since: datetime | None = None
    run: str | None = None
    outcome: str | None = None
    audience: str | None = None
    machine: str | None = None
    user: str | None = None


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record_decision(
        self,
        call: Call,
        decision: Decision,
        *,
        run: str,
        cwd: str,
        workspace: str | None,
        policy_digest: str | None,
        origin: str,
        sandboxed: bool = False,
    ) -> str:
        """Returns the record's id once it is committed. An allowed call counts as a grant's use."""
        content = {
            "run": label(run),
            "audience": label(decision.audience),
            "origin": label(origin),
            "cwd": excerpt(cwd),
            "workspace": workspace and excerpt(workspace),
            **describe_call(call),
            **describe_decision(decision),
            "policy_digest": policy_digest,
            "sandboxed": sandboxed,
        }
        used = {effect.grant for effect in decision.effects} - {None} if decision.allowed else ()
        with self._database.transaction() as connection:
            record = append(self._database, connection, "decision", content)
            for grant in used:
                connection.run(sql.COUNT_USE, [grant, record["chain"], record["time"]])
        return record_id(record)

    def record_exit(self, id: str, status: int) -> None:
        with self._database.transaction() as connection:
            append(self._database, connection, "exit", {"decision": id, "exit_code": status})

    def records(
        self,
        selection: Selection | None = None,
        *,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> Iterator[Record]:
        """Streams records by time, each with its `id`. A decision comes with its `exit_code`."""
        wanted = {
            name: timestamp(value) if name == "since" else label(str(value))
            for name, value in asdict(selection or Selection()).items()
            if value is not None
        }
        statement = sql.RECORDS_BY_TIME.format(
            conditions=" AND ".join([sql.NOT_AN_EXIT, *(sql.RECORD_CONDITIONS[n] for n in wanted)]),
            order="DESC" if newest_first else "ASC",
        )
        values = [*wanted.values(), _NO_LIMIT if limit is None else min(limit, _NO_LIMIT)]
        with self._database.snapshot() as connection:
            for row in connection.stream(statement, values):
                record, ending = from_row(row[:-1]), row[-1]
                if "unreadable" in record:
                    raise self._database.failure(
                        f"record {record_id(record)} is corrupt. Run `approvals audit verify`"
                    )
                if record["kind"] == "decision":
                    record["exit_code"] = ending and parse_object(ending).get("exit_code")
                yield {"id": record_id(record), **record}
