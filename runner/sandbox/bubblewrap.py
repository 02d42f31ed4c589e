"""Finds bubblewrap, tries it, and sees a sandbox out."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from approvals.policy.locations import is_within

# Elsewhere on PATH, as in a project's .venv, one sandboxed command could plant it for the next.
_SYSTEM_FOLDERS = ("/usr", "/bin", "/opt", "/nix/store", "/gnu/store", "/home/linuxbrew")
_ISOLATION = (
    *("--unshare-all", "--die-with-parent"),
    *("--cap-drop", "ALL"),  # Root would keep its capabilities, and could unmount a mask.
    "--new-session",  # With no controlling terminal, nothing can type into the user's shell.
    *("--ro-bind", "/", "/", "--dev", "/dev"),
    *("--proc", "/proc", "--remount-ro", "/proc"),  # Root needs no capability for /proc/sys.
)
_PATIENCE_SECONDS = 10
_working: set[str] = set()


def sandbox_fault() -> str | None:
    """None when the sandbox works here; else the cause, and how to get it."""
    if sys.platform != "linux":
        return "the sandbox needs Linux and bubblewrap; use a Linux virtual machine"
    program = _program()
    if program is None:
        return (
            "bubblewrap (`bwrap`) is in no system folder on PATH; "
            "install the package, as with `apt install bubblewrap` or `dnf install bubblewrap`"
        )
    if program not in _working and (complaint := _try(program)):
        return (
            f"bubblewrap cannot run here ({complaint}); it needs user namespaces: allow them in "
            "the container's seccomp and AppArmor settings, or in the system's"
        )
    _working.add(program)
    return None


@dataclass(frozen=True)
class Sandbox:
    """Put `argv` before a command, and pass it `descriptors`."""

    argv: list[str]
    descriptors: tuple[int, ...]
    _report: int

    def signal_inside(self, number: int) -> bool:
        """False if nothing runs there yet. Bubblewrap itself would die, not pass a signal on."""
        if first := self.first_process():
            with suppress(ProcessLookupError):
                os.killpg(first, number)
                return True
        return False

    def first_process(self) -> int | None:
        try:
            return int(json.loads(os.pread(self._report, 4096, 0))["child-pid"])
        except ValueError:
            return None


@contextmanager
def sandbox(options: Sequence[str], descriptors: Sequence[int]) -> Iterator[Sandbox]:
    """When the block is left, every process inside has ended."""
    program = _program()
    if program is None:
        raise FileNotFoundError(sandbox_fault())
    with ExitStack() as stack:
        report = os.memfd_create("report")
        stack.callback(os.close, report)
        lifeline, held = os.pipe()
        stack.callback(os.close, lifeline)
        watching = ["--info-fd", str(report), "--sync-fd", str(held)]
        argv = [program, *_ISOLATION, *watching, *options, "--"]
        box = Sandbox(argv, (*descriptors, report, held), report)
        try:
            yield box
        finally:
            os.close(held)
            if first := box.first_process():
                _end(first, lifeline)


def _end(first: int, lifeline: int) -> None:
    """The kernel ends all others with the sandbox's first process, which holds the lifeline."""
    with suppress(ProcessLookupError), open(os.pidfd_open(first), "rb", buffering=0) as process:
        if not _is_ready(lifeline, 0):
            signal.pidfd_send_signal(process.fileno(), signal.SIGKILL)
        _is_ready(process.fileno(), _PATIENCE_SECONDS)


def _is_ready(descriptor: int, seconds: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def _program() -> str | None:
    found = (shutil.which("bwrap", path=folder) for folder in os.get_exec_path())
    real = (os.path.realpath(program) for program in found if program)
    return next((p for p in real if any(is_within(p, top) for top in _SYSTEM_FOLDERS)), None)


def _try(program: str) -> str | None:
    command = [program, *_ISOLATION, "--", "/bin/sh", "-c", ":"]
    try:
        trial = subprocess.run(
            command, input="", capture_output=True, text=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (trial.stderr.strip() or f"status {trial.returncode}") if trial.returncode else None
