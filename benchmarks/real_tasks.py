"""Counts the prompts that reading tasks and scripts adds to real projects. Nothing in them runs.

Usage: real_tasks.py FOLDER EARLIER

FOLDER holds one unpacked project in each subfolder, and must not be in a temp folder. EARLIER is
the `approvals` command of the release to compare with.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TARGET = r"(?m)^([A-Za-z][\w./-]*) *:(?![:=])"
RUNNERS = {
    "Makefile": ("make", TARGET),
    "[Jj]ustfile": ("just", r"(?m)^@?([A-Za-z][\w-]*)[^:\n]*:(?!=)"),
    "Taskfile.y*ml": ("task", r"(?m)^  ([a-z][\w:-]*):$"),
    "*mise.toml": ("mise run", r'(?m)^\[tasks\."?([\w:-]+)'),
}
INTERPRETERS = {".sh": "bash", ".py": "python3", ".js": "node", ".mjs": "node", "": ""}


def commands_of(project: Path) -> Iterator[str]:
    for manifest in project.glob("package.json"):
        for name in json.loads(manifest.read_text()).get("scripts", {}):
            yield shlex.join(["npm", "run", name])
    for pattern, (runner, names) in RUNNERS.items():
        for path in project.glob(pattern):
            yield from (f"{runner} {name}" for name in re.findall(names, path.read_text()))
    folders = ("scripts", "script", "tools", "utils", "hack")
    for path in [*project.glob("*.sh"), *(p for f in folders for p in project.glob(f"{f}/*"))]:
        if path.is_file() and path.suffix in INTERPRETERS:
            script = shlex.quote(f"./{path.relative_to(project)}")
            yield f"{INTERPRETERS[path.suffix]} {script}".strip()


def decisions(approvals: str, project: Path, commands: list[str]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as state:
        done = subprocess.run(
            [approvals, "check", "--batch", "-", "--policy", "coding", "--workspace", project],
            input="".join(json.dumps({"command": command}) + "\n" for command in commands),
            cwd=project,
            env={**os.environ, "APPROVALS_HOME": state},
            capture_output=True,
            text=True,
            check=True,
        )
    return [json.loads(line) for line in done.stdout.splitlines()]


def main(folder: str, earlier: str) -> None:
    counts: Counter[str] = Counter()
    programs = (earlier, str(Path(sys.executable).with_name("approvals")))
    for project in sorted(Path(folder).resolve().iterdir()):
        if not (commands := list(dict.fromkeys(commands_of(project)))):
            continue
        counts.update({"projects": 1, "commands": len(commands)})
        before, after = (decisions(each, project, commands) for each in programs)
        for command, old, new in zip(commands, before, after, strict=True):
            counts["stopped before"] += old["outcome"] != "allow"
            if old["outcome"] == "allow" and new["outcome"] != "allow":
                counts["newly stopped"] += 1
                print(f"{project.name}: {command}: {new['message']}")
    print(*(f"{count} {what}" for what, count in counts.items()), sep=", ")


if __name__ == "__main__":
    main(*sys.argv[1:])
