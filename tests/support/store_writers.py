"""Records made-up decisions. As a program: `store_writers.py PROCESSES RECORDS`.

Each process poses as one of four machines, and prints every id that the store has acknowledged.
"""

import multiprocessing
import os
import sys

from approvals.policy import Outcome
from approvals.rules import Call, Decision, Effect, Reason
from approvals.runner.store import StoreError, open_store


def effect(decided_by="default", outcome=Outcome.ALLOW, **fields):
    fields = {"kind": "execute", "target": "make", "command": "make", "source": "test"} | fields
    return Effect(outcome=outcome, decided_by=decided_by, **fields)


def record(store, call="make", *effects, outcome="allow", audience="personal", run="r1", **fields):
    decision = Decision(
        outcome=Outcome(outcome),
        reason=Reason.ALLOWED if outcome == "allow" else Reason.DENIED_BY_RULE,
        audience=audience,
        effects=effects,
        **{"message": ""} | fields,
    )
    return store.audit.record_decision(
        Call.shell(call) if isinstance(call, str) else call,
        decision,
        run=run,
        cwd="/project/src",
        workspace="/project",
        policy_digest="d1",
        origin="exec",
    )


def pose_as(store, machine, user="ci"):
    database = store.database
    database.machine, database.user, database.author = machine, user, f"{user}@{machine}"


def write(writer, count):
    try:
        with open_store() as store:
            pose_as(store, f"machine-{writer % 4}")
            for number in range(count):
                os.write(1, f"{record(store, f'echo {writer} {number}')}\n".encode())
    except StoreError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    processes, count = map(int, sys.argv[1:])
    if "APPROVALS_STORE" in os.environ:
        import psycopg  # noqa: F401 - once here, not once in each process
    fork = multiprocessing.get_context("fork")
    writers = [fork.Process(target=write, args=(writer, count)) for writer in range(processes)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    sys.exit(any(writer.exitcode for writer in writers))
