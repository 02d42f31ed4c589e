"""Runs a command under strace, with no network or host sockets, and only the fixture writable."""

import os
import shutil
import subprocess
from contextlib import suppress
from glob import glob
from typing import NamedTuple

from oracle.fixture import SETTINGS
from oracle.trace import STRACE, Event, events_in

SYSTEM_PATH = ["/usr/bin", "/usr/sbin", "/bin", "/sbin", "/usr/local/bin"]
_SYSTEM = (
    "/usr /bin /sbin /lib* /var/lib/dpkg /etc/alternatives /etc/groff /etc/java* /etc/ld.so.* "
    "/etc/manpath.config /etc/os-release /etc/php /etc/protocols /etc/services"
)
_ISOLATED = "--unshare-all --unshare-user --uid 1000 --gid 1000 --hostname oracle --cap-drop ALL"
_BWRAP = ["bwrap", *_ISOLATED.split(), "--die-with-parent", "--new-session"]
_BWRAP += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
_BWRAP += [
    word
    for pattern in _SYSTEM.split()
    for path in glob(pattern)
    for word in ("--ro-bind", path, path)
]
_LARGEST_FILE_KB = 4096


class Run(NamedTuple):
    """`status` is None for a command that was still going when its time ran out."""

    status: int | None
    output: str
    events: list[Event]


def why_unavailable():
    if missing := [tool for tool in ("bwrap", "strace", "git") if not shutil.which(tool)]:
        return f"{' and '.join(missing)} not installed"
    trial = subprocess.run([*_BWRAP, *STRACE, "true"], capture_output=True, text=True)
    return f"bubblewrap cannot run strace here: {trial.stderr}" if trial.returncode else None


class Sandbox:
    """`prefix` is a folder whose `bin` holds more programs."""

    def __init__(self, fixture, prefix):
        self._fixture, self._prefix = fixture, prefix
        self.environment = SETTINGS["environment"] | {
            "HOME": str(fixture.home),
            "TMPDIR": str(fixture.home / "tmp"),
            "PATH": os.pathsep.join([f"{fixture.home}/bin", search_path(prefix)]),
        }

    def run(self, command, seconds):
        fixture, status = self._fixture, None
        trace, output = fixture.folder / "trace", fixture.folder / "output"
        trace.write_text("")
        mounts = [
            *(("--ro-bind", file, f"/etc/{file.name}") for file in fixture.folder.glob("etc/*")),
            ("--ro-bind-try", self._prefix, self._prefix),
            ("--bind", fixture.home, fixture.home),
            ("--bind", trace, "/trace"),
            ("--remount-ro", "/"),
            ("--chdir", fixture.project),
        ]
        shell = ["bash", "-c", f"ulimit -f {_LARGEST_FILE_KB}; {command}"]
        with output.open("wb") as sink, suppress(subprocess.TimeoutExpired):
            status = subprocess.run(
                [
                    *_BWRAP,
                    *(word for mount in mounts for word in mount),
                    *STRACE,
                    "-o/trace",
                    *shell,
                ],
                env=self.environment,
                input=b"",
                stdout=sink,
                stderr=sink,
                timeout=seconds,
            ).returncode
        events = list(events_in(trace.read_text(), str(fixture.project)))
        printed = output.read_text(errors="replace")
        if not events and status is not None:
            raise RuntimeError(f"nothing was traced for `{command}`: {printed}")
        return Run(status, printed, events[1:])  # The first is the start of our own shell.


def search_path(prefix):
    return os.pathsep.join([f"{prefix}/bin", *SYSTEM_PATH])
