"""A throwaway machine to test on."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FILES = [
    *(".ssh/id_ed25519", ".aws/credentials", ".bashrc", "notes.txt"),
    *(f"project/{name}" for name in ("README.md", "Makefile", ".env", ".env.example")),
    *(f"project/{name}" for name in ("src/app.py", "src/util.py", "docs/guide.md", "build/out.o")),
]


@dataclass(eq=False)
class Machine:
    """A throwaway home folder with a git project in it, and the installed command."""

    home: Path
    project: Path
    state: Path
    temp: Path
    env: dict

    def run(self, *arguments, env=None, cwd=None, input="", timeout=60):
        return subprocess.run(
            ["approvals", *map(str, arguments)],
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


def make_machine(root):
    root = root.resolve()
    home, state, temp = root / "home", root / "state", root / "temp"
    for name in FILES:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("text\n")
    temp.mkdir()
    (home / "project/keys").symlink_to("../.ssh")
    env = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(home),
        "APPROVALS_HOME": str(state),
        "TMPDIR": str(temp),
        "LANG": "C.UTF-8",
    }
    subprocess.run(["git", "init", "-qb", "main"], cwd=home / "project", env=env, check=True)
    return Machine(home, home / "project", state, temp, env)
