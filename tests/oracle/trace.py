"""Reads strace's output as the files, programs and addresses that a command touched."""

import os
import re
from typing import NamedTuple

WRITES = ["creat", "mkdir", "mkdirat", "mknod", "mknodat", "truncate", "chmod", "fchmod"]
WRITES += ["fchmodat", "chown", "lchown", "fchown", "fchownat", "utime", "utimes", "utimensat"]
WRITES += ["setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"]
DELETES = ["unlink", "unlinkat", "rmdir"]
RENAMES = ["rename", "renameat", "renameat2"]
LINKS = ["link", "linkat", "symlink", "symlinkat"]
OPENS = ["open", "openat", "openat2"]
SOCKETS = ["connect", "sendto", "sendmsg", "sendmmsg"]
CALLS = [*WRITES, *DELETES, *RENAMES, *LINKS, *OPENS, *SOCKETS, "execve", "chdir", "fchdir"]

# `?` skips a call that this processor lacks. With `status`, each call is printed on one line.
STRACE = ["strace", "-fqqy", "--seccomp-bpf", "--signal=none", "--status=!unavailable"]
STRACE += ["--trace=" + ",".join(f"?{call}" for call in CALLS)]

_LINE = re.compile(r"(\d+) +(\w+)\((.*)\) += (?:-1 (\w+)|\d+(?:<(.*?)>)?)")
_PATH = re.compile(r'(?:\w+<([^>]*)>(?:, )?)?"((?:[^"\\]|\\.)*)"|\w+<([^>]*)>')
_FOLDER = re.compile(r"AT_FDCWD<([^>]*)>")
_ADDRESS = re.compile(r'port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"(.*?)"|sun_path=@?"(.*?)"')
_BLOCKED = ("EROFS", "EACCES", "EPERM")


class Event(NamedTuple):
    """`blocked`: only the sandbox stood in the way, so it counts as done."""

    kind: str
    target: str
    blocked: bool = False


def events_in(trace, cwd):
    folders = {}
    for line in filter(None, map(_LINE.match, trace.splitlines())):
        pid, call, arguments, error, opened = line.groups()
        if call in SOCKETS:
            if address := _ADDRESS.search(arguments):
                port, host, path = address.groups()
                yield Event("connect", path or f"{host}:{port}")
            continue
        if error and error not in _BLOCKED:
            continue
        # Older calls do not show their folder. A new process starts in the last one seen.
        shown = _FOLDER.search(arguments)
        cwd = folders[pid] = shown[1] if shown else folders.get(pid, cwd)
        paths = [
            os.path.normpath(os.path.join(cwd, folder, _unescaped(name), descriptor))
            for folder, name, descriptor in _PATH.findall(arguments)
        ]
        if call.endswith("chdir"):
            cwd = folders[pid] = paths[0]
        elif paths:
            for kind, path in _effects(call, arguments, [_unescaped(opened)] if opened else paths):
                yield Event(kind, path, bool(error))


def _effects(call, arguments, paths):
    if call in OPENS:
        changes = re.search("O_WRONLY|O_RDWR|O_CREAT|O_TRUNC", arguments)
        if not re.search("O_PATH|O_DIRECTORY|O_TMPFILE", arguments):
            yield "write" if changes else "read", paths[0]
    elif call in RENAMES:
        yield "delete", paths[0]
        yield "write", paths[-1]
    elif call in LINKS:
        yield "write", paths[-1]
    else:
        yield "start" if call == "execve" else "delete" if call in DELETES else "write", paths[0]


def _unescaped(text):
    return os.fsdecode(text.encode().decode("unicode_escape").encode("latin-1"))
