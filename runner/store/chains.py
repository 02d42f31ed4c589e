"""An audit record: how it is hashed, stored and added to its chain."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from approvals.runner.durations import timestamp
from approvals.runner.masking import mask
from approvals.runner.store import sql
from approvals.runner.store.database import Connection, Database, Row, storable

Record = dict[str, Any]

_LABEL_LIMIT = 200

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Chain(NamedTuple):
    """Holds the records numbered `pruned + 1` to `length`. `head` is the last one's hash."""

    name: str
    pruned: int = 0
    length: int = 0
    head: str | None = None


def record_id(record: Record) -> str:
    return f"{record['chain']}:{record['number']}"


def record_hash(record: Record) -> str:
    content = {key: value for key, value in record.items() if key != "hash"}
    return hashlib.sha256(_canonical(content).encode()).hexdigest()


def label(text: str) -> str:
    """A run's or an audience's name, as an indexed column holds it."""
    return storable(mask(text)[:_LABEL_LIMIT])


def to_row(record: Record) -> list[object]:
    details = {key: value for key, value in record.items() if key not in sql.RECORD_COLUMNS}
    return [*map(record.get, sql.RECORD_COLUMNS), _compact(details)]


def from_row(row: Row) -> Record:
    """Damaged details are kept as `unreadable`, where they fail the hash check."""
    *values, details = row
    pairs = zip(sql.RECORD_COLUMNS, values, strict=True)
    columns = {column: value for column, value in pairs if value is not None}
    return columns | parse_object(details) | columns


def parse_object(text: str | bytes) -> Record:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, dict) else {"unreadable": True}


def lock_chain(database: Database, connection: Connection, name: str) -> Chain:
    database.lock(connection, name)
    rows = connection.run(sql.CHAIN, [name])
    return Chain(*rows[0]) if rows else Chain(name)


def append(
    database: Database, connection: Connection, kind: str, content: Mapping[str, Any]
) -> Record:
    """Adds to the chain of this user on this machine, so that no other has to wait."""
    name = hashlib.sha256(f"{database.id} {database.author}".encode()).hexdigest()[:16]
    chain = lock_chain(database, connection, name)
    record = {
        "chain": name,
        "number": chain.length + 1,
        "time": timestamp(),
        "kind": kind,
        "machine": database.machine,
        "user": database.user,
        **content,
    }
    if chain.head:
        record["previous"] = chain.head
    record["hash"] = record_hash(record)
    connection.run(sql.ADD_RECORD, to_row(record))
    return record
