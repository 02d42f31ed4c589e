"""`approvals audit`: what was decided, and proof that the record is whole."""

import sys
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from approvals.policy.loading.layers import system_store
from approvals.policy.outcome import Outcome
from approvals.runner.cli import options
from approvals.runner.cli.output import confirm, print_json, print_table, say, warn, with_progress
from approvals.runner.durations import local_time, parse_moment
from approvals.runner.errors import Failure
from approvals.runner.reports.overview import Overview
from approvals.runner.reports.page import render_page
from approvals.runner.reports.runs import RunReport, report_runs, tally
from approvals.runner.store import Record, Selection, Store, open_store, verify_export
from approvals.runner.store.records import DecisionRecord, GrantRecord
from approvals.runner.terminal import abridged, visible

app = typer.Typer(name="audit", help="Review, verify, export and prune the record of decisions.")

_counted = partial(with_progress, label="records")
_HEADINGS = {"refused": "Refused", "asked": "Left to a person", "yolo": "Ran only by yolo"}


class UnknownRun(Failure):
    kind = "unknown_run"


_moment = options.parser(parse_moment)
Since = Annotated[
    datetime | None,
    typer.Option("--since", parser=_moment, metavar="WHEN", help="Such as 8h, 30d or 2026-01-31."),
]
OfMachine = Annotated[
    str | None, typer.Option("--machine", metavar="NAME", help="Only this machine.")
]
OfUser = Annotated[str | None, typer.Option("--user", metavar="NAME", help="Only this user.")]


@app.command("list")
def list_records(
    since: Since = None,
    run: options.OfRun = None,
    outcome: Annotated[
        Outcome | None,
        typer.Option(metavar="NAME", help="Only allow, needs_approval, deny or hard_deny."),
    ] = None,
    audience: options.OfAudience = None,
    machine: OfMachine = None,
    user: OfUser = None,
    limit: options.Limit = 50,
    as_json: options.Json = False,
) -> None:
    """List the latest decisions, and changes to grants and trust."""
    selection = Selection(
        since=since, run=run, outcome=outcome, audience=audience, machine=machine, user=user
    )
    with _open() as store:
        latest = list(store.audit.records(selection, newest_first=True, limit=limit + 1))
    records, more = latest[:limit][::-1], len(latest) > limit
    if as_json:
        print_json({"records": _listed(records), "more": more})
    elif records:
        headings = ("TIME", "WHO", "RUN", "AUDIENCE", "OUTCOME", "WHY", "EXIT", "WHAT")
        print_table(headings, map(_row, records))
        if more:
            warn(f"these are the latest {limit}: raise --limit to see earlier ones")
    else:
        say("No records.")


@app.command()
def show(
    run: Annotated[str, typer.Argument(metavar="RUN", help="As `audit list` shows it.")],
    as_json: options.Json = False,
) -> None:
    """Show each decision of one run, with its effects."""
    with _open() as store:
        rest = store.audit.decisions(Selection(run=run))
        first = next(rest, None)
        if first is None:
            raise UnknownRun(f"the audit has no run `{run}`: see `approvals audit list`")
        if as_json:
            print_json({"run": run, "records": _listed([first, *rest])})
            return
        say(f"Run {run}: {first.origin}, by {first.author}, audience {first.audience}")
        for record in chain([first], rest):
            _print_decision(record)


@app.command()
def report(
    since: Since = None,
    run: options.OfRun = None,
    audience: options.OfAudience = None,
    machine: OfMachine = None,
    user: OfUser = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one self-contained page instead.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Sum up each run: what was refused or ran only by yolo, with the fixes."""
    selection = Selection(since=since, run=run, audience=audience, machine=machine, user=user)
    if html:
        _write_page(html, selection, as_json)
        return
    with _open() as store:
        runs = report_runs(_counted(store.audit.decisions(selection)))
    outcomes = sum((each.outcomes for each in runs), Counter[str]())
    notable = [each for each in runs if each.findings]
    if as_json:
        reports = [each.to_dict() for each in notable]
        print_json({"run_count": len(runs), "outcomes": tally(outcomes), "runs": reports})
        return
    for each in notable:
        _print_run(each)
    totals = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in Outcome)
    say(f"{_count(outcomes.total(), 'decision')} in {_count(len(runs), 'run')}: {totals}.")


@app.command()
def verify(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="An export. [default: the store]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find records that were edited, removed or reordered. Exits 1 if there are any."""
    if file:
        result = verify_export(file, _counted)
    else:
        with _open() as store:
            result = store.archive.verify(_counted)
    if as_json:
        fields = ("ok", "records", "problem_count", "problems")
        print_json({name: getattr(result, name) for name in fields})
    elif result.ok:
        say(f"Intact: {_count(result.records, 'record')}.")
    else:
        say(f"Not intact: {_count(result.problem_count, 'problem')}.")
        _print_indented(result.problems)
    raise typer.Exit(0 if result.ok else 1)


@app.command()
def export(
    as_json: Annotated[
        bool, typer.Option("--json", help="The output is JSON Lines anyway.")
    ] = False,
) -> None:
    """Print the whole audit as JSON Lines, which `verify` and `import` read."""
    with _open() as store:
        for line in store.archive.export(iter if sys.stdout.isatty() else _counted):
            print(line)


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `audit export` printed.")],
    as_json: options.Json = False,
) -> None:
    """Verify an export, and add those of its records that the store lacks."""
    with open_store(system_store()) as store:
        added = store.archive.import_file(file, _counted)
    if as_json:
        print_json({"imported": added})
    else:
        say(f"Imported {_count(added, 'new record')}.")


@app.command()
def prune(
    before: Annotated[
        datetime, typer.Option(parser=_moment, metavar="WHEN", help="Such as 90d or 2026-01-31.")
    ],
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Delete old records. What remains still verifies."""
    with _open() as store:
        if count := store.archive.prunable(before):
            confirm(f"Delete {_count(count, 'record')} from before {local_time(before)}?", yes=yes)
            count = store.archive.prune(before)
    if as_json:
        print_json({"pruned": count})
    else:
        say(f"Pruned {_count(count, 'record')}.")


def _open() -> Store:
    return open_store(system_store(), create=False)


def _write_page(file: Path, selection: Selection, as_json: bool) -> None:
    with _open() as store:
        overview = Overview(_counted(store.audit.decisions(selection)))
        grants = store.grants.list(selection.audience)
    filters = [
        f"{name} {local_time(value) if name == 'since' else value}"
        for name, value in vars(selection).items()
        if value
    ]
    scope = ", ".join([_count(len(overview.runs), "run"), *filters])
    file.write_text(render_page(overview, grants, scope), encoding="utf-8")
    if as_json:
        print_json(
            {
                "run_count": len(overview.runs),
                "outcomes": tally(overview.outcomes),
                "path": str(file),
            }
        )
    else:
        say(f"Wrote {_count(overview.outcomes.total(), 'decision')} to {file}.")


def _listed(records: Iterable[Record]) -> list[object]:
    return [{"id": record.id, **record.to_dict()} for record in records]


def _row(record: Record) -> list[object]:
    middle: list[object] = [None] * 5
    if isinstance(record, DecisionRecord):
        middle = [record.run, record.audience, record.outcome, record.why, record.exit_code]
    elif isinstance(record, GrantRecord):
        middle[1] = record.audience
    cells = (local_time(record.time), record.author, *middle, abridged(record.summary()))
    return ["-" if cell is None else cell for cell in cells]


def _print_decision(record: DecisionRecord) -> None:
    facts = [f"{record.outcome} ({record.why})", f"in {record.cwd}"]
    if record.sandboxed:
        facts.append("sandboxed")
    if record.exit_code is not None:
        facts.append(f"exit {record.exit_code}")
    say(f"\n{local_time(record.time)}  {visible(', '.join(facts), one_line=True)}")
    effects = [f"  {e.kind} {e.target}: {e.outcome} ({e.rule or e.source})" for e in record.effects]
    _print_indented([record.summary(), *effects, *(f"  fix: {fix}" for fix in record.fixes)])


def _print_run(run: RunReport) -> None:
    place = f" in {run.workspace}" if run.workspace else ""
    title = f"Run {run.run}, {local_time(run.started_at)}, audience {run.audience}{place}"
    print(visible(title, one_line=True))
    for section, heading in _HEADINGS.items():
        if findings := run.section(section):
            _print_indented([f"{heading}:"])
        for finding in findings:
            why = "" if section == "yolo" else f"  ({finding.reason})"
            line = f"  {finding.count} x {abridged(finding.call)}{why}"
            _print_indented([line, *(f"      fix: {fix}" for fix in finding.fixes)])
    print()


def _print_indented(lines: Iterable[str]) -> None:
    """Each stays one line, so that a command cannot pose as a record."""
    for line in lines:
        print(f"  {visible(line, one_line=True)}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
