"""Runs the commands that read a history, in this process."""

import json
import sys

import pytest

from approvals.runner.cli import main


@pytest.fixture
def invoke(machine, monkeypatch, capsys):
    def run(*arguments, calls=None, status=0):
        if calls is not None:
            lines = (json.dumps({"command": c} if isinstance(c, str) else c) for c in calls)
            (machine.temp / "calls.jsonl").write_text("\n".join(lines))
            arguments += ("--from", machine.temp / "calls.jsonl")
        monkeypatch.setattr(sys, "argv", ["approvals", *map(str, arguments)])
        assert main() == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return run
