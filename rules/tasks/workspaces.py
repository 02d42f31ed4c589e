"""Finds the packages that a command of npm, pnpm, yarn or bun is about."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from approvals.policy import jsonc
from approvals.rules.model.values import HOLE
from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import Order, strings, table
from approvals.rules.tasks.yaml_files import yaml_table

_MANIFEST = "package.json"
_DEEPEST_MEMBER = 4


class Package(NamedTuple):
    path: str
    manifest: Mapping[str, Any]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def scripts(self) -> dict[str, str]:
        scripts = table(self.manifest.get("scripts"))
        return {name: code for name, code in scripts.items() if isinstance(code, str)}


def json_table(path: str, files: Files) -> Mapping[str, Any]:
    try:
        return table(jsonc.parse(files.text(path)))  # Bun and Deno take comments.
    except (ValueError, RecursionError):
        return {}


def selected(order: Order, files: Files) -> list[Package]:
    """A filter that we cannot follow selects every package."""
    nearest = next(files.upwards(order.folder, _MANIFEST), None)
    if not (order.members or order.everywhere or order.at_root):
        return [Package(nearest, json_table(nearest, files))] if nearest else []
    root, patterns = workspace_of(order.folder, files)
    paths = dict.fromkeys([os.path.join(root, _MANIFEST)])
    if order.members or order.everywhere:
        paths |= dict.fromkeys(path for each in patterns for path in _members(root, each, files))
    packages = [Package(path, json_table(path, files)) for path in paths]
    if filters := [each for each in order.members if not each.startswith("!")]:
        starts = (order.folder, root)
        return [p for p in packages if any(_fits(p, each, starts) for each in filters)]
    return packages if order.at_root else packages[1:] or packages


def workspace_of(folder: str, files: Files) -> tuple[str, list[str]]:
    """The root, and the globs of its members. With no workspace, pnpm takes all that is below."""
    for path in files.upwards(folder, "pnpm-workspace.yaml", _MANIFEST):
        root = os.path.dirname(path)
        if not path.endswith(_MANIFEST):
            return root, strings(yaml_table(path, files).get("packages"))
        if members := json_table(path, files).get("workspaces"):
            return root, strings(table(members).get("packages", members))
    return folder, ["**"]


def _members(folder: str, pattern: str, files: Files) -> Iterator[str]:
    parts = os.path.normpath(pattern).replace("**", "/".join(["**"] * _DEEPEST_MEMBER)).split("/")
    folders = [folder]
    for part in parts:
        files.spend(len(folders))
        below = [
            f"{each}/{name}"
            for each in folders
            for name in (files.disk.entries(each) if "*" in part else [part])
            if fnmatchcase(name, part) and name != "node_modules" and name[:1] + part[:1] != ".*"
        ]
        below = list(filter(files.disk.is_folder, below))
        folders = list(dict.fromkeys(folders + below)) if part == "**" else below
    return filter(None, (files.first(each, _MANIFEST) for each in folders))


def _fits(package: Package, selector: str, starts: tuple[str, ...]) -> bool:
    if HOLE in selector or "..." in selector or re.search(r"\[|.\{|\{.*,", selector):
        return True
    name, selector = str(package.manifest.get("name")), selector.strip("{}")
    if fnmatchcase(name, selector) or fnmatchcase(name.rpartition("/")[2], selector):
        return True
    folders = (os.path.normpath(os.path.join(start, selector)) for start in starts)
    return any(fnmatchcase(f"{package.folder}/", f"{folder}/*") for folder in folders)
