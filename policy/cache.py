"""Keeps parsed YAML in the state folder, as JSON, so that a start need not parse it again.

An entry stands in for a policy file or for the guards, so it must be our own. Its name is a digest
of the text and of this installation's inode and change time, which a repository cannot know.
Whatever goes wrong with an entry, the text is just parsed again.
"""

import json
import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

MAX_BYTES = 16_000_000
_BLOCK = 4096
_PARSER = Path(__file__).with_name("parsing.py")


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = 0

    def read(self, name: str) -> Any:
        """None if the entry is missing, damaged or not the user's alone."""
        with suppress(OSError, ValueError), open(self._folder / name, "rb", opener=_open) as file:
            status = os.fstat(file.fileno())
            if status.st_uid == os.geteuid() and not status.st_mode & 0o077:
                seal, _, body = (file.read(MAX_BYTES) or b"").partition(b"\n")
                if seal == _seal(name, body):
                    return json.loads(body)
        return None

    def write(self, name: str, value: Any) -> None:
        body = json.dumps(value, separators=(",", ":")).encode()
        draft = self._folder / f"{name}.{os.getpid()}-{threading.get_ident()}"
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)  # The store makes the state folder.
            if self._make_room(len(body) + _BLOCK):
                with open(draft, "xb", opener=_open) as file:
                    file.write(_seal(name, body) + b"\n" + body)
                draft.replace(self._folder / name)

    def _make_room(self, size: int) -> bool:
        """A full cache starts afresh. Other processes write too, so it is measured again often."""
        if size > MAX_BYTES // 4:
            return False
        if size > self._room:
            ours = [e for e in os.scandir(self._folder) if re.match(r"[0-9a-f]{64}\b", e.name)]
            self._room = max(size, MAX_BYTES // 16)
            if sum(entry.stat().st_size + _BLOCK for entry in ours) + self._room > MAX_BYTES:
                for entry in ours:
                    os.unlink(entry)
        self._room -= size
        return True


_cache_in = lru_cache(maxsize=1)(lambda state_folder: Cache(state_folder / "cache"))
_current: Cache | None = None


def keep_in(state_folder: Path | None) -> None:
    """Says which folder the policy in use guards. Until then, and with None, nothing is kept."""
    global _current
    _current = _cache_in(state_folder) if state_folder else None


def remembered(text: str, parse: Callable[[], tuple[Any, bool]]) -> Any:
    """What `parse` makes of the text. It also says whether that is fit to keep."""
    if (kept := _current) is None:
        return parse()[0]
    name = sha256(f"{_installation()}\n{text}".encode()).hexdigest()
    if (value := kept.read(name)) is None:
        value, fit = parse()
        if fit:
            kept.write(name, value)
    return value


@cache
def _installation() -> str:
    status = _PARSER.stat()
    return f"{status.st_ino} {status.st_ctime_ns}"


def _seal(name: str, body: bytes) -> bytes:
    return sha256(name.encode() + body).hexdigest().encode()


def _open(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
