"""Reads YAML into a record, and reports each fault with its file and line."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from approvals.policy.errors import PolicyError
from approvals.policy.errors import nearest as nearest
from approvals.policy.records import Record
from approvals.policy.validation import Fault, Invalid, Location, build

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 500_000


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


@dataclass
class Document:
    """YAML as strings, lists and dicts. The schema, not YAML, decides that `no` is a boolean."""

    name: str
    data: Any = None
    _lines: dict[Location, int] = field(default_factory=dict)
    _anchors: dict[str, tuple[Any, int]] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def parse(cls, text: str, name: str, *, shipped: bool = False) -> "Document":
        """The fast C parser is only for `shipped` files: it rejects `[npm run test:e2e]`."""
        document = cls(name)
        stream = YAML(typ="base", pure=not shipped).parse(text)
        try:
            for event in stream:
                if isinstance(event, events.NodeEvent):
                    if document.data is not None:
                        raise document._refuse(event, "a file holds one YAML document")
                    document.data = document._build(event, stream, ())
        except YAMLError as error:
            raise PolicyError(_syntax_fault(error, text, name)) from error
        return document

    def where(self, *location: str | int) -> str:
        """`file:line` of the value at `location`, or of the nearest one that holds it."""
        return f"{self.name}:{self._line(location)}"

    def validate(self, kind: type[Record]) -> Record:
        try:
            return build(kind, self.data or {})
        except Invalid as error:
            ordered = sorted(error.faults, key=lambda fault: self._line(fault.location))
            report = (f"{self.where(*fault.location)}: {self._explain(fault)}" for fault in ordered)
            raise PolicyError("\n".join(dict.fromkeys(report))) from error

    def _explain(self, fault: Fault) -> str:
        keys = [step for step in self._present(fault.location) if isinstance(step, str)]
        return fault.cause if fault.names_key else f"{['the file', *keys][-1]}: {fault.cause}"

    def _line(self, location: Location) -> int:
        return self._lines.get(self._present(location), 1)

    def _present(self, location: Location) -> Location:
        found: Location = ()
        for step in location:
            if (*found, step) in self._lines:
                found = (*found, step)
        return found

    def _build(self, event: Any, stream: Iterator[Any], location: Location) -> Any:
        self._lines.setdefault(location, event.start_mark.line + 1)
        before = self._values
        self._values += 1
        if len(location) > MAX_DEPTH or self._values > MAX_VALUES:
            raise self._refuse(event, "nested too deeply, or too many values")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(event, f"`*{event.anchor}` is a YAML alias; quote it")
            value, size = self._anchors[event.anchor]
            self._values += size
            return value
        if event.tag is not None:
            raise self._refuse(event, f"`{event.tag}` is a YAML tag; quote it")
        if isinstance(event, events.ScalarEvent):
            if event.value == "~" and not event.style:
                raise self._refuse(event, "`~` is YAML's null; quote it")
            value = event.value if event.value or event.style else None
        elif isinstance(event, events.SequenceStartEvent):
            items = enumerate(_until_end(stream))
            value = [self._build(item, stream, (*location, index)) for index, item in items]
        else:
            value = self._build_mapping(stream, location)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _build_mapping(self, stream: Iterator[Any], location: Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in _until_end(stream):
            if not isinstance(key, events.ScalarEvent):
                raise self._refuse(key, "a key must be plain text; quote it")
            if key.value in mapping:
                raise self._refuse(key, f"`{key.value}` is given twice")
            self._lines[*location, key.value] = key.start_mark.line + 1
            mapping[key.value] = self._build(next(stream), stream, (*location, key.value))
        # A key whose items are all commented out is as good as absent.
        return {key: value for key, value in mapping.items() if value is not None}

    def _refuse(self, event: Any, cause: str) -> PolicyError:
        return PolicyError(f"{self.name}:{event.start_mark.line + 1}: {cause}")


def _until_end(stream: Iterator[Any]) -> Iterator[Any]:
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        yield event


def _syntax_fault(error: YAMLError, text: str, name: str) -> str:
    mark = getattr(error, "problem_mark", None)
    line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
    context = getattr(error, "context", None) or ""
    hint = ""
    if "alias" in context or "tag" in context:
        hint = "; if a value starts with `*` or `!`, quote it"
    elif "\t" in "".join(text.split("\n")[line : line + 1]):
        hint = "; indent with spaces, not tabs"
    return f"{name}:{line + 1}: not valid YAML: {problem}{hint}"
