"""Runs the installed command on a terminal of its own."""

import os
import pty
import subprocess
from contextlib import suppress


def on_terminal(machine, *arguments, typed="", env=None):
    """The exit code, and all that the terminal showed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["approvals", *map(str, arguments)],
        cwd=machine.project,
        env=machine.env | (env or {}),
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    ) as process:
        os.close(theirs)
        os.write(ours, f"{typed}\x04".encode())
        shown = b""
        with suppress(OSError):  # Linux tells so that the other end has closed.
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return process.returncode, shown.decode().replace("\r\n", "\n")
