"""Turborepo, which runs a script in each package, after those that turbo.json puts before it."""

from collections.abc import Iterator

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order, strings, table
from approvals.rules.tasks.package import script_jobs
from approvals.rules.tasks.workspaces import json_table, selected


def jobs(order: Order, files: Files) -> Iterator[Job]:
    path = next(files.upwards(order.folder, "turbo.json"), None)
    settings = json_table(path, files) if path else {}
    tasks = table(settings.get("tasks") or settings.get("pipeline"))
    for word in () if order.dry_run else order.words:
        wanted = [(word, order.members)]
        for task, members in wanted:
            owner, _, name = task.rpartition("#")
            is_root = owner == "//"
            scope = order._replace(members=(owner,) if owner else members, everywhere=True)
            for package in selected(Order(order.folder, at_root=True) if is_root else scope, files):
                if name in package.scripts:
                    yield from script_jobs(word, package, name)
            files.spend(len(tasks) + len(wanted))
            for key in (key for key in tasks if key.rpartition("#")[2] == name):
                for each in strings(table(tasks[key]).get("dependsOn")):
                    # `^build` is that of the package's dependencies, which may be any.
                    need = (each[1:], ()) if each.startswith("^") else (each, scope.members)
                    if need not in wanted:
                        wanted.append(need)
            if f"//#{task}" in tasks and (f"//#{task}", ()) not in wanted:
                wanted.append((f"//#{task}", ()))
