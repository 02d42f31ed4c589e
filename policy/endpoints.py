"""The entries of a rule's `network` list."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from approvals.policy.phrases import check_host

_WRITTEN = re.compile(r"(?:\[(?P<address>.+)\]|(?P<name>[^:]+))(?::(?P<port>[0-9]{1,5}))?")
_PORTS = range(1, 65536)


class Endpoint(NamedTuple):
    """`*` in the host matches any text. With no `port`, every port is meant."""

    host: str
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `host`, `host:443` or `[::1]:443`. Raises ValueError."""
        parts = _WRITTEN.fullmatch(text)
        try:
            host = check_host(parts["address"] or parts["name"] if parts else text)
        except ValueError:
            raise ValueError(f"`{text}` is not a host or host:port, as in `pypi.org:443`") from None
        port = int(parts["port"]) if parts and parts["port"] else None
        if port is not None and port not in _PORTS:
            raise ValueError(f"`{text}`: a port is a number from 1 to {_PORTS[-1]}")
        return cls(host, port)

    def matches(self, host: str, port: int) -> bool:
        return self.port in (None, port) and fnmatchcase(host, self.host)

    def names(self, host: str) -> bool:
        """`10.0.*` names an address. `*` only matches it."""
        return not self.host.startswith("*") and fnmatchcase(host, self.host)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host
