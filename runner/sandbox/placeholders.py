"""Stands in for protected paths that do not exist, since a mount needs something to sit on.

Removing a placeholder would lift its mount in every sandbox. So each call that relies on one
holds a shared lock on it, and the last to leave removes it.
"""

import fcntl
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from approvals.policy.locations import marks_placeholder

_ATTEMPTS = 200


def exists(path: str) -> bool:
    """Whether something is there that is not a placeholder."""
    try:
        return not marks_placeholder(os.lstat(path).st_mode) or bool(os.listdir(path))
    except OSError:
        return False


@contextmanager
def placeholder(path: str) -> Iterator[None]:
    descriptor = _hold(path)
    try:
        yield
    finally:
        if descriptor is not None:
            _release(path, descriptor)


def clear_if_abandoned(path: str) -> None:
    if os.path.isdir(path) and not exists(path):
        with placeholder(path):
            pass


@contextmanager
def blank_file(path: str) -> Iterator[None]:
    """A file for a redirect to write to. It goes again if the command never did."""
    with open(path, "x"):
        os.utime(path, ns=(0, 0))
    try:
        yield
    finally:
        with suppress(OSError):
            status = os.lstat(path)
            if status.st_mtime_ns == status.st_size == 0:
                os.unlink(path)


@contextmanager
def put_back(path: str) -> Iterator[None]:
    """For a link or a gap that no mount can hold: what takes its place is moved aside."""
    before = _link_at(path)
    try:
        yield
    finally:
        if _link_at(path) != before:
            with suppress(FileNotFoundError):
                _regain(os.path.dirname(path))
                os.rename(path, f"{path}.rejected-{secrets.token_hex(3)}")
            if before:
                os.symlink(before, path)


def _link_at(path: str) -> str | None:
    """A link's target; None if nothing is there; empty for anything else."""
    try:
        return os.readlink(path)
    except FileNotFoundError:
        return None
    except OSError:
        return ""


def _regain(folder: str) -> None:
    if not os.access(folder, os.W_OK | os.X_OK):
        os.chmod(folder, os.stat(folder).st_mode | stat.S_IRWXU)


def _hold(path: str) -> int | None:
    """None if a real file has appeared there meanwhile."""
    for _ in range(_ATTEMPTS):
        with suppress(FileExistsError):
            os.mkdir(path, 0o755 | stat.S_ISVTX)
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except FileNotFoundError:
            continue
        except NotADirectoryError:
            return None
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(descriptor), os.lstat(path)):
                return descriptor
        os.close(descriptor)
        time.sleep(0.005)
    raise TimeoutError(f"another process keeps {path} locked")


def _release(path: str, descriptor: int) -> None:
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if exists(path):
            os.fchmod(descriptor, os.fstat(descriptor).st_mode & ~stat.S_ISVTX)
        elif os.path.samestat(os.fstat(descriptor), os.lstat(path)):
            os.rmdir(path)
    os.close(descriptor)
