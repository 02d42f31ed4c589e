"""The scripts of package.json, as npm, pnpm, yarn and bun run them."""

from collections.abc import Iterator, Sequence

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order, quoted
from approvals.rules.tasks.workspaces import Package, selected


def jobs(order: Order, files: Files) -> Iterator[Job]:
    for package in selected(order, files) if order.words or order.events else ():
        for event in () if order.alone else order.events:
            yield from script_jobs("", package, event, order.words)
        if order.words and not order.events and order.words[0] in package.scripts:
            name, *arguments = order.words
            yield from script_jobs(name, package, name, arguments, hooks=not order.alone)
        elif order.alone and len(order.events) == 1:  # `npm test --ignore-scripts` still tests.
            yield from script_jobs("", package, order.events[0], order.words, hooks=False)
        elif order.everywhere and order.words and "," in order.words[0]:  # `lerna run lint,test`
            for name in filter(package.scripts.get, order.words[0].split(",")):
                yield from script_jobs(order.words[0], package, name, order.words[1:])


def script_jobs(
    task: str, package: Package, name: str, arguments: Sequence[str] = (), *, hooks: bool = True
) -> Iterator[Job]:
    scripts = package.scripts
    for each in (f"pre{name}", name, f"post{name}") if hooks else (name,):
        if each in scripts:
            code = f"{scripts[each]} {quoted(arguments)}" if each == name else scripts[each]
            yield Job(task, package.path, package.folder, code)
