"""Every statement that reads or changes the tables. Each runs on both back ends as it stands."""

STORE = "SELECT id, version, revision FROM store"
SET_VERSION = "UPDATE store SET version = ?"
SET_REVISION = "UPDATE store SET revision = ?"

_GRANTS = """
    SELECT id, phrase, audience, folder, repository, added_by, added_at, expires_at, note,
        (SELECT SUM(uses) FROM grant_uses WHERE grant_id = id),
        (SELECT MAX(last_used_at) FROM grant_uses WHERE grant_id = id)
    FROM grants"""
GRANTS = f"{_GRANTS} ORDER BY id"
GRANTS_OF_AUDIENCE = f"{_GRANTS} WHERE audience = ? ORDER BY id"
GRANTS_OF_PHRASE = f"{_GRANTS} WHERE phrase = ? AND audience = ?"
GRANT = f"{_GRANTS} WHERE id = ?"
ADD_GRANT = """
    INSERT INTO grants (phrase, audience, folder, repository, added_by, added_at, expires_at, note)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""
RENEW_GRANT = "UPDATE grants SET expires_at = ?, note = ? WHERE id = ?"
DELETE_GRANT = "DELETE FROM grants WHERE id = ?"
DELETE_USES = "DELETE FROM grant_uses WHERE grant_id = ?"
COUNT_USE = """
    INSERT INTO grant_uses VALUES (?, ?, 1, ?) ON CONFLICT (grant_id, chain)
    DO UPDATE SET uses = grant_uses.uses + 1, last_used_at = excluded.last_used_at"""

TRUSTED = "SELECT digest FROM trust WHERE workspace = ?"
TRUST = "INSERT INTO trust VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING digest"
UNTRUST = "DELETE FROM trust WHERE workspace = ? RETURNING digest"

RECORD_COLUMNS = (
    *("chain", "number", "time", "kind", "machine", "user"),
    *("run", "audience", "outcome", "decision", "previous", "hash"),
)
_RECORD = ", ".join(f'r."{column}"' for column in (*RECORD_COLUMNS, "details"))
ADD_RECORD = f"INSERT INTO records VALUES ({'?, ' * len(RECORD_COLUMNS)}?)"
RECORDS_BY_CHAIN = f"SELECT {_RECORD} FROM records r ORDER BY chain, number"
RECORDS_BETWEEN = f"""
    SELECT {_RECORD} FROM records r WHERE chain = ? AND number > ? AND number <= ?
    ORDER BY number LIMIT ?"""
POLICIES = f"""
    SELECT {_RECORD} FROM records r
    WHERE chain IN (SELECT name FROM chains WHERE name LIKE ?) AND kind = 'policy'
    ORDER BY time DESC"""
RUN = "SELECT run FROM records WHERE run = ? LIMIT 1"
RUNS_STARTING = """
    SELECT DISTINCT run FROM records WHERE run IS NOT NULL AND substr(run, 1, ?) = ?
    ORDER BY run LIMIT ?"""
LATEST_RUN = "SELECT run FROM records WHERE run IS NOT NULL ORDER BY time DESC LIMIT 1"
RECORD_HASH = "SELECT hash FROM records WHERE chain = ? AND number = ?"
RECORDS_BY_TIME = f"""
    SELECT {_RECORD}, (
        SELECT e.details FROM records e
        WHERE e.decision = r.chain || ':' || r.number AND e.kind = 'exit' LIMIT 1
    )
    FROM records r WHERE {{conditions}} ORDER BY time {{order}}, number {{order}} LIMIT ?"""
IS_EVENT = "kind NOT IN ('exit', 'policy')"
IS_LISTED = f"{IS_EVENT} AND kind NOT IN ('run_start', 'run_end', 'request')"
ENDED_IN_RUN = """
    SELECT 1 FROM records r JOIN records e ON e.decision = r.chain || ':' || r.number
    WHERE r.run = ? AND e.kind = 'exit' LIMIT 1"""
RECORD_CONDITIONS = {
    "since": "time >= ?",
    **{name: f'"{name}" = ?' for name in RECORD_COLUMNS},
}

CHAINS = "SELECT name, pruned, length, head FROM chains ORDER BY name"
CHAIN = "SELECT name, pruned, length, head FROM chains WHERE name = ?"
START_CHAIN = "INSERT INTO chains VALUES (?, ?, ?, ?)"
# A chain's last old record before its first recent one. One dated in the future is neither.
PRUNABLE = """
    SELECT name, pruned, (
        SELECT number FROM records WHERE chain = name AND time < ? AND number <= COALESCE((
            SELECT number FROM records WHERE chain = name AND time >= ? AND time <= ?
            ORDER BY number LIMIT 1
        ), length)
        ORDER BY number DESC LIMIT 1
    )
    FROM chains WHERE length > pruned AND substr(name, 1, 7) <> 'policy-'"""
ANY_OLDER = "SELECT 1 FROM records WHERE time < ? AND kind <> 'policy' LIMIT 1"
DELETE_RECORDS = "DELETE FROM records WHERE chain = ? AND number > ? AND number <= ?"
SET_PRUNED = "UPDATE chains SET pruned = ? WHERE name = ?"
