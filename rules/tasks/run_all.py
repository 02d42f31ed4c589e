"""npm-run-all, whose every word is a pattern of scripts, with their arguments."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order
from approvals.rules.tasks.package import script_jobs
from approvals.rules.tasks.workspaces import selected


def jobs(order: Order, files: Files) -> Iterator[Job]:
    for package in selected(order, files):
        scripts = package.scripts
        for word in filter(str.strip, order.words):
            pattern, *arguments = word.replace(" -- ", " ").split()
            files.spend(len(scripts) // 10)
            for name in scripts:
                # One star stays within a part of the name, and two do not.
                is_deep_enough = "**" in pattern or name.count(":") == pattern.count(":")
                if is_deep_enough and fnmatchcase(name, pattern):
                    yield from script_jobs(word, package, name, arguments)
