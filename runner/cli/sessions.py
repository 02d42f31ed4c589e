"""`approvals sessions`: the histories that `run` can resume."""

import os
from contextlib import closing

import typer

from approvals.runner.cli.options import Json, Limit
from approvals.runner.cli.output import print_json, print_table, say, warn
from approvals.runner.durations import local_time, timestamp
from approvals.runner.gate.terms import Resolver

app = typer.Typer()


@app.command("sessions")
def sessions(
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List the sessions of `run`, the latest first, and mark those with denials."""
    with closing(Resolver(create_store=False)) as resolver:
        saved = resolver.current_store(os.environ).sessions.list()
    found, more = saved[:limit], len(saved) > limit
    if as_json:
        listed = [
            {
                "session_id": each.name,
                "audience": each.audience,
                "workspace": each.workspace,
                "model": each.model,
                "denials": each.denials,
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
                each.audience,
                each.model,
                each.workspace or "",
            )
            for each in found
        )
        print_table(("SESSION", "SAVED", "DENIALS", "AUDIENCE", "MODEL", "WORKSPACE"), rows)
        if more:
            warn(f"these are the latest {limit}: raise --limit to see earlier ones")
        if any(each.denials for each in found):
            say("\n`approvals audit report --run SESSION` shows the denials, with their fixes.")
