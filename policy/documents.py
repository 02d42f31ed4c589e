"""Reads YAML into a record, and reports each fault with its file and line."""

from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from approvals.policy import cache
from approvals.policy.errors import PolicyError
from approvals.policy.records import Record
from approvals.policy.validation import Fault, Invalid, Location, build

if TYPE_CHECKING:
    from approvals.policy.parsing import Lines

MAX_BYTES = 1_000_000


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise PolicyError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MAX_BYTES:
            raise PolicyError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PolicyError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error


@dataclass(frozen=True)
class Document:
    """A parsed YAML file, which knows the line of each value."""

    name: str
    data: Any = None
    _lines: "Lines" = field(default_factory=lambda: (1, {}))

    @classmethod
    def parse(cls, text: str, name: str, *, shipped: bool = False) -> "Document":
        def parse_afresh() -> tuple[Any, bool]:
            from approvals.policy.parsing import parse_yaml  # ruamel.yaml is slow to import.

            (data, lines), fit = parse_yaml(text, name, shipped=shipped)
            holds_secrets = isinstance(data, dict) and "notify" in data
            return (data, lines), fit and not holds_secrets

        return cls(name, *cache.remembered(text, parse_afresh))

    def where(self, *location: str | int) -> str:
        """`file:line` of the value at `location`, or of the nearest one that holds it."""
        return self.name if self.data is None else f"{self.name}:{self.line_of(*location)}"

    def line_of(self, *location: str | int) -> int:
        return self._find(location)[0]

    def validate(self, kind: type[Record]) -> Record:
        try:
            return build(kind, self.data or {})
        except Invalid as error:
            report = sorted(dict.fromkeys(map(self._explain, error.faults)), key=itemgetter(0))
            lines = (f"{self.name}:{line}: {cause}" for line, cause in report)
            raise PolicyError("\n".join(lines)) from error

    def _explain(self, fault: Fault) -> tuple[int, str]:
        line, key = self._find(fault.location)
        return line, fault.cause if fault.names_key else f"{key}: {fault.cause}"

    def _find(self, location: Location) -> tuple[int, str]:
        """The line and the nearest key. A shorthand leaves steps that are not in the file."""
        (line, inner), key = self._lines, "the file"
        for step in location:
            if str(step) in inner:
                line, inner = inner[str(step)]
                key = step if isinstance(step, str) else key
        return line, key
