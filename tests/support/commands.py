"""Runs the command line in this process, which saves starting Python for each detail."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from approvals.runner.cli import main


def run(*arguments):
    """The exit code, standard output and standard error, with no terminal to ask on."""
    with (
        patch("sys.argv", ["approvals", *map(str, arguments)]),
        patch("sys.stdin", io.StringIO()),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        return main(), stdout.getvalue(), stderr.getvalue()


def run_json(*arguments):
    return json.loads(run(*arguments, "--json")[1])


def outcome(command, *options):
    return run_json("check", command, *options)["outcome"]
