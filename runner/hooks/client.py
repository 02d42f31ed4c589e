"""`approvals-hook`: hands a host's tool call to the service, and the answer back.

A host starts this for every call, so it imports only what the interpreter has at hand.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.
import gc
import os
import sys

from approvals.runner.hooks import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

BLOCKS = 2
"""The exit status that, with a message on stderr, blocks a call on every host."""
DEADLINE_SECONDS = 20.0
SERVICE_SECONDS = 12.0
MAX_INPUT_BYTES = 16_000_000

Request = tuple[list[str], str, dict[str, str], bytes]
"""The hook's arguments, folder, environment and input."""
Reply = tuple[int, str, str]
"""The hook's exit status, stdout and stderr."""


def main() -> "NoReturn":
    # One stray line would make a host ignore a refusal, so only the reply gets the real stdout.
    stdout = os.dup(1)
    try:
        os.dup2(2, 1)
        _signal.signal(_signal.SIGALRM, _give_up)
        _signal.setitimer(_signal.ITIMER_REAL, DEADLINE_SECONDS)
        if sys.argv[1:] in ([], ["-h"], ["--help"]):
            _block("approvals-hook is for agents to run: see `approvals hook --help`")
        payload = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
        request = (sys.argv[1:], os.getcwd(), channel.environment(), payload)
        status, answer, complaint = _ask_service(request) or _decide_here(request)
        _write(stdout, answer)
        _write(2, complaint)
    except BaseException as error:
        _block(f"approvals failed ({type(error).__name__}: {error})")
    os._exit(status)


def _ask_service(request: Request) -> Reply | None:
    environ = request[2]
    if not channel.idle_seconds(environ):
        return None
    identity = channel.identity(environ)
    path = channel.socket_path(environ)
    for _ in range(2):  # A service that is outdated, or was killed, hangs up: try a new one.
        try:
            connection = channel.connect_or_start(path, environ, SERVICE_SECONDS)
            reply: Reply | None = channel.exchange(connection, ("call", identity, request))
        except TimeoutError:
            channel.abandon(path)
            break
        except (OSError, EOFError):
            continue
        return reply
    return None


def _decide_here(request: Request) -> Reply:
    from contextlib import closing

    gc.set_threshold(100_000)  # The imports make many objects and no garbage.
    from approvals.runner.gate.terms import Resolver
    from approvals.runner.hooks.answering import answer

    with closing(Resolver()) as resolver:
        return answer(request, resolver)


def _give_up(*_: object) -> None:
    _block(f"approvals reached no decision in {DEADLINE_SECONDS:g} seconds")


def _block(cause: str) -> "NoReturn":
    try:
        _write(2, f"Refused: {cause}.\n")
    finally:
        os._exit(BLOCKS)


def _write(descriptor: int, text: str) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.write(text.encode(errors="backslashreplace"))
