"""The runner's histories, by name."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from approvals.runner.durations import timestamp
from approvals.runner.errors import Failure
from approvals.runner.store import sql
from approvals.runner.store.database import Database, Row, storable

_now = partial(datetime.now, UTC)


class SessionConflict(Failure):
    kind = "session_conflict"


@dataclass(frozen=True, kw_only=True)
class SessionSummary:
    name: str
    audience: str
    workspace: str | None
    model: str
    denials: int = 0
    created_at: datetime = field(default_factory=_now)
    updated_at: datetime = field(default_factory=_now)
    saves: int = 0


@dataclass(frozen=True, kw_only=True)
class Session(SessionSummary):
    """`history` is stored as given: masking it is up to the caller."""

    history: str = ""


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, name: str) -> Session | None:
        for row in self._database.read(sql.SESSION, [storable(name)]):
            return Session(**_summary(row[:-1]), history=row[-1].decode(errors="surrogatepass"))
        return None

    def latest(self, workspace: str | None) -> Session | None:
        """The one that this user last saved in this workspace, on this machine."""
        values = [storable(workspace or ""), self._database.author]
        rows = self._database.read(sql.LATEST_SESSION, values)
        return self.load(rows[0][0]) if rows else None

    def save(self, session: Session) -> Session:
        """Returns the session to change and save next.

        Raises SessionConflict if another run has saved this name since `session` was loaded.
        """
        saved = replace(session, updated_at=_now(), saves=session.saves + 1)
        texts = (saved.name, saved.audience, saved.workspace, saved.model)
        values = [
            *(text and storable(text) for text in texts),
            saved.denials,
            timestamp(saved.created_at),
            timestamp(saved.updated_at),
            saved.saves,
            self._database.author,
            saved.history.encode(errors="surrogatepass"),
        ]
        with self._database.transaction() as connection:
            written = connection.run(sql.SAVE_SESSION, values)
        if not written:
            raise SessionConflict(
                f"another run has saved the session `{session.name}` meanwhile: "
                "resume it again, or use another name"
            )
        return saved

    def list(self) -> list[SessionSummary]:
        """The most recently saved first."""
        return [SessionSummary(**_summary(row)) for row in self._database.read(sql.SESSIONS)]


def _summary(row: Row) -> dict[str, Any]:
    name, audience, workspace, model, denials, created_at, updated_at, saves = row
    return {
        "name": name,
        "audience": audience,
        "workspace": workspace,
        "model": model,
        "denials": denials,
        "created_at": datetime.fromisoformat(created_at),
        "updated_at": datetime.fromisoformat(updated_at),
        "saves": saves,
    }
