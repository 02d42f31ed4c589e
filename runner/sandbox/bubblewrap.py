"""Finds bubblewrap and tries it."""

import shutil
import subprocess


def sandbox_fault() -> str | None:
    """None when the sandbox works here; else the cause, and how to get it."""
    program = shutil.which("bwrap")
    if program is None:
        return "bubblewrap is not installed: install your distribution's `bubblewrap` package"
    trial = subprocess.run(
        [program, "--unshare-all", "--ro-bind", "/", "/", "true"], capture_output=True, text=True
    )
    return f"bubblewrap cannot run here: {trial.stderr.strip()}" if trial.returncode else None
