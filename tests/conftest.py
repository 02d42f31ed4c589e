import os

import pytest

from support.machine import make_machine


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Also moves this process into the project, with that machine's environment."""
    machine = make_machine(tmp_path)
    for name in [name for name in os.environ if name.startswith(("APPROVALS_", "XDG_"))]:
        monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(machine.project)
    return machine
