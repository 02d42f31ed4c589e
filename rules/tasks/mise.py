"""mise: the tasks of its TOML files and task folders, with those that they depend on."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Any, NamedTuple

from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Job, Order, items, quoted, strings, table
from approvals.rules.tasks.templates import filled

# In each folder, the first to define a task wins.
_SETTINGS = (
    *("mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml", "mise/config.toml"),
    *(".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"),
)
_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MARKERS = tuple(dict.fromkeys(name.partition("/")[0] for name in (*_SETTINGS, *_FOLDERS)))
_HEADER = re.compile(r"^(?:#|//) ?(?:MISE|\[MISE\]|mise) (.*)", re.MULTILINE)


class Task(NamedTuple):
    source: str
    root: str
    fields: Mapping[str, Any]
    variables: Mapping[str, Any]


def jobs(order: Order, files: Files) -> Iterator[Job]:
    tasks = {} if order.dry_run else _tasks(order.folder, files)
    groups = groupby(order.words or ["default"], lambda word: word == ":::")
    for call in (tuple(words) for is_separator, words in groups if not is_separator):
        named, calls = call[0] if order.words else "", [call]
        for pattern, *arguments in calls:
            files.spend(1 + (len(tasks) + len(calls)) // 10)
            for name, task in tasks.items():
                if any(fnmatchcase(n, pattern) for n in (name, *strings(task.fields.get("alias")))):
                    yield from _own_jobs(named, task, arguments, order, files)
                    calls += (each for each in _needs(task, order) if each and each not in calls)


def _own_jobs(
    named: str, task: Task, arguments: list[str], order: Order, files: Files
) -> Iterator[Job]:
    def value_of(name: str) -> str | None:
        group, _, key = name.partition(".")
        if group == "env" and key.isidentifier():
            return f"${{{key}}}"
        value = task.variables.get(key) if group == "vars" else None
        known = {"config_root": task.root, "cwd": order.folder}
        return filled(value, value_of, files) if isinstance(value, str) else known.get(name)

    given = filled("".join(strings(task.fields.get("dir"))), value_of, files)
    folder = files.disk.locate(given or ".", task.root)
    codes = [filled(code, value_of, files) for code in strings(task.fields.get("run"))]
    if codes and not codes[-1].startswith("#!"):
        codes[-1] = f"{codes[-1].rstrip()} {quoted(arguments)}"
    yield from (Job(named, task.source, folder, code, tuple(arguments)) for code in codes)
    for path in (os.path.join(task.root, name) for name in strings(task.fields.get("file"))):
        yield Job(named, path, folder, files.text(path), tuple(arguments))


def _needs(task: Task, order: Order) -> Iterator[tuple[str, ...]]:
    for key in ("run",) if order.alone else ("run", "depends", "depends_post"):
        for each in items(task.fields.get(key)):
            names = strings(table(each).get("task")) + strings(table(each).get("tasks"))
            for name in names or ([" ".join(strings(each))] if key != "run" else []):
                yield tuple(word for word in name.split() if "=" not in word)


def _tasks(folder: str, files: Files) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for marker in files.upwards(folder, *_MARKERS):
        for name, task in _tasks_in(os.path.dirname(marker), files):
            tasks.setdefault(name, task)
    return tasks


def _tasks_in(root: str, files: Files) -> Iterator[tuple[str, Task]]:
    places = list(_FOLDERS)
    for path in filter(None, (files.first(root, name) for name in _SETTINGS)):
        settings = _toml(files.text(path), files)
        variables = table(settings.get("vars"))
        yield from _listed(table(settings.get("tasks")), Task(path, root, {}, variables))
        places += strings(table(settings.get("task_config")).get("includes"))
    for place in filter(None, (files.first(root, name) for name in dict.fromkeys(places))):
        if place.endswith(".toml"):
            yield from _listed(_toml(files.text(place), files), Task(place, root, {}, {}))
        for entry in (entry for entry in files.disk.below(place) if entry.is_file()):
            # Only the task that runs is read through `files`, and so counts if the call changes it.
            header = _toml("\n".join(_HEADER.findall(files.disk.text(entry.path) or "")), files)
            name = os.path.relpath(entry.path, place).replace("/", ":").removesuffix(":_default")
            task = Task(entry.path, root, {**header, "file": entry.path}, {})
            yield from ((each, task) for each in dict.fromkeys([name, os.path.splitext(name)[0]]))


def _listed(tasks: Mapping[str, Any], blank: Task) -> Iterator[tuple[str, Task]]:
    for name, value in tasks.items():
        yield name, blank._replace(fields=table(value) or {"run": value})


def _toml(text: str, files: Files) -> Mapping[str, Any]:
    files.spend(1 + len(text) // 20)
    try:
        return tomllib.loads(text)
    except ValueError:
        return {}
