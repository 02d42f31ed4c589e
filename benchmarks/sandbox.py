"""Measures what the sandbox adds to a command: `python benchmarks/sandbox.py`.

Exits 1 if, in a workspace of 50,000 files, `exec --sandbox` is over the target ratio to `exec`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

from approvals.rules.request import Call
from approvals.runner.gatekeeper import Gatekeeper
from approvals.runner.process import launching, run_in_foreground
from approvals.runner.sandbox import sandbox_fault
from approvals.runner.terms import Resolver, Terms

COMMAND = str(Path(sys.executable).with_name("approvals"))
FOLDERS, FILES_EACH, SECRETS = 5000, 10, 10
ROUNDS = 21
SLOWDOWN_LIMIT = 1.15  # About 50 ms, on an `exec` that takes a third of a second.


def make_workspace(workspace: Path) -> None:
    for number in range(FOLDERS):
        folder = workspace / f"package{number // 50}" / f"module{number % 50}"
        folder.mkdir(parents=True)
        for name in range(FILES_EACH):
            (folder / f"file{name}.py").touch()
        if number % (FOLDERS // SECRETS) == 0:
            (folder / ".env").touch()
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    time.sleep(2.5)  # The listing of a folder that has only just changed is not kept.


def compare(name: str, action: Callable[[bool], object]) -> float:
    """Times the action without and with the sandbox in turn, so that load falls on both."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(ROUNDS):
        for sandbox, taken in times.items():
            start = time.perf_counter()
            action(sandbox)
            taken.append((time.perf_counter() - start) * 1000)
    plain, confined = median(times[False]), median(times[True])
    print(
        f"{name}: {plain:.0f} ms, sandboxed {confined:.0f} ms "
        f"(+{confined - plain:.0f} ms, {confined / plain:.2f} times)"
    )
    return confined / plain


def measure(resolver: Resolver, state: Path) -> float:
    def whole_process(sandbox: bool) -> None:
        subprocess.run([COMMAND, "exec", *["--sandbox"] * sandbox, "true"], check=True)

    def in_process(sandbox: bool) -> None:
        keeper = Gatekeeper(Terms(sandbox=sandbox), resolver, "benchmark", "run")
        with launching(keeper.admit(Call.shell("true")), os.environ) as launch:
            if run_in_foreground(launch, capture=False).status:
                sys.exit("the command failed")

    def first_time(sandbox: bool) -> None:
        shutil.rmtree(state / "listings", ignore_errors=True)
        in_process(sandbox)

    compare("the first call in a workspace", first_time)
    compare("a later call, as in `run`", in_process)
    return compare("`approvals exec`", whole_process)


def main() -> int:
    if fault := sandbox_fault():
        sys.exit(fault)
    with tempfile.TemporaryDirectory() as root, closing(Resolver()) as resolver:
        workspace, state = Path(root, "home/project"), Path(root, "state")
        os.environ.pop("APPROVALS_STORE", None)
        os.environ.update(HOME=str(workspace.parent), APPROVALS_HOME=str(state))
        make_workspace(workspace)
        os.chdir(workspace)
        return int(measure(resolver, state) > SLOWDOWN_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
