"""Has bash run exactly the text that was judged."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from approvals.policy.model import contents
from approvals.runner.gate.ruling import Ruling
from approvals.runner.gate.terms import Setting
from approvals.runner.sandbox import Sandbox
from approvals.runner.sandbox.mounts import SandboxError, confining
from approvals.runner.sandbox.permissions import Permissions
from approvals.runner.store import STORE_VARIABLE

# These would make bash run more than the text, or read it differently than we did.
_SHELL_SETTINGS = (
    "BASH_ENV",
    "ENV",
    "SHELLOPTS",
    "BASHOPTS",
    "POSIXLY_CORRECT",
    "BASH_COMPAT",
    "PS4",
)
_LONGEST_ARGUMENT = 100_000
_COMPLAIN = 'printf "%s\\n" "$0" >&2; exit 126'
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


@dataclass(frozen=True)
class Launch:
    """The arguments for starting a process."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    pass_fds: tuple[int, ...] = ()
    sandbox: Sandbox | None = None


@dataclass(frozen=True)
class Ended:
    status: int
    stdout: str | None
    stderr: str | None


@contextmanager
def launching(ruling: Ruling, environ: Mapping[str, str]) -> Iterator[Launch]:
    """How to start an allowed shell call. Stay inside the block until the process has ended."""
    if not ruling.decision.allowed or ruling.setting is None:
        raise ValueError("only an allowed call is launched")
    text, cwd = ruling.call.input["command"], ruling.setting.context.cwd
    env = without_our_secrets(environ) | {"PWD": cwd}
    env = {
        k: v for k, v in env.items() if k not in _SHELL_SETTINGS and not k.startswith("BASH_FUNC_")
    }
    bash = ["bash", "--noprofile", "--norc"]
    with ExitStack() as stack:
        if len(script := os.fsencode(text)) <= _LONGEST_ARGUMENT:
            launch = Launch([*bash, "-c", "--", text], cwd, env)
        else:
            file = stack.enter_context(tempfile.TemporaryFile())
            file.write(script)
            file.seek(0)
            launch = Launch([*bash, f"/dev/fd/{file.fileno()}"], cwd, env, (file.fileno(),))
        if ruling.needs_sandbox:
            launch = stack.enter_context(_confined(launch, ruling, ruling.setting, environ))
        yield launch


@contextmanager
def _confined(
    launch: Launch, ruling: Ruling, setting: Setting, environ: Mapping[str, str]
) -> Iterator[Launch]:
    """A sandbox that cannot be laid out fails as a command would, with the cause on stderr."""
    assert ruling.judgement
    permissions = Permissions(ruling.judgement)
    env = dict(launch.env)
    if contents(setting.policy).store:
        env.pop("PGPASSWORD", None)
    with ExitStack() as stack:
        try:
            box = stack.enter_context(confining(permissions, environ))
        except SandboxError as error:
            cause = f"approvals: not run, as the sandbox could not be set up: {error}"
            yield replace(launch, argv=["/bin/sh", "-c", _COMPLAIN, cause])
        else:
            descriptors = (*launch.pass_fds, *box.descriptors)
            yield Launch([*box.argv, *launch.argv], launch.cwd, env, descriptors, box)


def without_our_secrets(environ: Mapping[str, str]) -> dict[str, str]:
    hidden = (STORE_VARIABLE, "PGPASSWORD") if environ.get(STORE_VARIABLE) else ()
    return {name: value for name, value in environ.items() if name not in hidden}


def run_in_foreground(launch: Launch, *, capture: bool) -> Ended:
    """Passes signals on. A process that a signal ends has the status 128 plus its number."""
    # A terminal serves one process group; with none, a group of its own takes signals whole.
    shares_terminal = launch.sandbox is None and _in_terminal_foreground()
    output = subprocess.PIPE if capture else None
    started: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def pass_on(number: int, _frame: object = None) -> None:
        if not started:
            early.append(number)
        elif not (shares_terminal and number in _FROM_KEYBOARD):
            if launch.sandbox and launch.sandbox.signal_inside(number):
                return
            with suppress(ProcessLookupError):
                (os.kill if shares_terminal else os.killpg)(started[0].pid, number)

    handled = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, pass_on) for number in handled}
    try:
        process = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env=launch.env,
            pass_fds=launch.pass_fds,
            stdout=output,
            stderr=output,
            process_group=None if shares_terminal else 0,
        )
        started.append(process)
        for number in early:
            pass_on(number)
        streams = process.communicate()
    finally:
        for handled_number, handler in before.items():
            signal.signal(handled_number, handler)
    stdout, stderr = (stream.decode(errors="replace") if capture else None for stream in streams)
    return Ended(shell_status(process.returncode), stdout, stderr)


def shell_status(returncode: int) -> int:
    return returncode if returncode >= 0 else 128 - returncode


def _in_terminal_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
