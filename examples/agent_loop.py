"""An agent loop with the gate in it. Run it in a project, then see `approvals audit list`."""

import os
import subprocess
from collections.abc import Generator

from approvals.rules import Call
from approvals.runner import Answer, Gate, Question


def scripted_model() -> Generator[str, str, None]:
    """Stands in for your model: it proposes a command, and is told the result."""
    for command in ("ls", "wc -l .env", "touch hello.txt"):
        result = yield command
        print(f"$ {command}\n{result}")


def ask(question: Question) -> Answer:
    typed = input(f"Run {question.call.input['command']!r}? [y/N] ")
    return Answer.ONCE if typed == "y" else Answer.DENY


def run_shell(gate: Gate, command: str) -> str:
    decision = gate.authorize(Call.shell(command))
    if not decision.allowed:
        return decision.message
    # A short environment keeps BASH_ENV, and your keys, away from the command.
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    done = subprocess.run(["bash", "-c", "--", command], env=env, capture_output=True, text=True)
    gate.record_exit(decision, done.returncode)
    return done.stdout + done.stderr


def main() -> None:
    model = scripted_model()
    with Gate(ask=ask) as gate:
        command = next(model)
        while True:
            try:
                command = model.send(run_shell(gate, command))
            except StopIteration:
                return


if __name__ == "__main__":
    main()
