"""`approvals sessions`: the histories that `run` can resume."""

import os
from contextlib import closing

import typer

from approvals.runner.cli.options import Json, Limit
from approvals.runner.cli.output import print_json, print_table, say, warn
from approvals.runner.durations import local_time, timestamp
from approvals.runner.gate.terms import Resolver
from approvals.runner.store import Store, StoreError
from approvals.runner.store.request_types import Status

app = typer.Typer()


@app.command("sessions")
def sessions(
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List the sessions of `run`, the latest first, and mark those with denials or requests."""
    with closing(Resolver(create_store=False)) as resolver:
        store = resolver.current_store(os.environ)
        saved = store.sessions.list()
        found, more = saved[:limit], len(saved) > limit
        awaited = {each.name: _awaited(store, each.name) for each in found}
    if as_json:
        listed = [
            {
                "session_id": each.name,
                "audience": each.audience,
                "workspace": each.workspace,
                "model": each.model,
                "denials": each.denials,
                "requests": awaited[each.name],
                "created_at": timestamp(each.created_at),
                "updated_at": timestamp(each.updated_at),
            }
            for each in found
        ]
        print_json({"sessions": listed, "more": more})
    elif not found:
        say("No sessions yet. `approvals run` starts one.")
    else:
        rows = (
            (
                each.name,
                local_time(each.updated_at),
                f"! {each.denials}" if each.denials else "",
                ", ".join(f"{id} {status}" for id, status in awaited[each.name].items()),
                each.audience,
                each.model,
                each.workspace or "",
            )
            for each in found
        )
        print_table(
            ("SESSION", "SAVED", "DENIALS", "WAITS FOR", "AUDIENCE", "MODEL", "WORKSPACE"), rows
        )
        if more:
            warn(f"these are the latest {limit}: raise --limit to see earlier ones")
        if any(each.denials for each in found):
            say("\n`approvals audit report --run SESSION` shows the denials, with their fixes.")


def _awaited(store: Store, session: str) -> dict[str, Status]:
    """The requests that resuming would act on, or that have no answer yet."""
    try:
        requests = store.requests.awaited_by(session)
    except StoreError:  # A store that has not been upgraded holds none.
        return {}
    return {each.id: each.status for each in requests if each.status is not Status.EXPIRED}
