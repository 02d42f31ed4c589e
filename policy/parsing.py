"""Parses YAML into text, lists and dicts. The schema, not YAML, decides that `no` is a boolean."""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import YAMLError

from approvals.policy.errors import PolicyError

MAX_DEPTH = 32
MAX_VALUES = 500_000

Lines = tuple[int, dict[str, "Lines"]]
"""A value's line, and those of the values in it, by key or index."""


def parse_yaml(text: str, name: str, *, shipped: bool) -> tuple[tuple[Any, Lines], bool]:
    """The data and its lines; and whether it is fit to keep: aliases can make a file vast.

    The fast C parser is only for `shipped` files: it rejects `[npm run test:e2e]`.
    """
    stream = (
        iter(CParser(text).get_event, None) if shipped else YAML(typ="base", pure=True).parse(text)
    )
    builder = _Builder(name, stream)
    parsed: tuple[Any, Lines] = None, (1, {})
    try:
        for event in stream:
            if isinstance(event, events.NodeEvent):
                if parsed[0] is not None:
                    raise builder.refuse(event, "a file holds one YAML document")
                parsed = builder.build(event, 0)
    except YAMLError as error:
        raise PolicyError(_syntax_fault(error, text, name)) from error
    return parsed, shipped or not builder.has_aliases


class _Builder:
    def __init__(self, name: str, stream: Iterator[Any]) -> None:
        self.has_aliases = False
        self._name, self._stream = name, stream
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def build(self, event: Any, depth: int) -> tuple[Any, Lines]:
        inner: dict[str, Lines] = {}
        lines = event.start_mark.line + 1, inner
        before = self._values
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES:
            raise self.refuse(event, "nested too deeply, or too many values")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self.refuse(event, f"`*{event.anchor}` is a YAML alias; quote it")
            value, size = self._anchors[event.anchor]
            self._values += size
            self.has_aliases = True
            return value, lines
        if event.tag is not None:
            raise self.refuse(event, f"`{event.tag}` is a YAML tag; quote it")
        if isinstance(event, events.ScalarEvent):
            if event.value == "~" and not event.style:
                raise self.refuse(event, "`~` is YAML's null; quote it")
            value = event.value if event.value or event.style else None
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            for index, start in enumerate(self._until_end()):
                item, inner[str(index)] = self.build(start, depth + 1)
                value.append(item)
        else:
            value = self._build_mapping(inner, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value, lines

    def _build_mapping(self, lines: dict[str, Lines], depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._until_end():
            if not isinstance(key, events.ScalarEvent):
                raise self.refuse(key, "a key must be plain text; quote it")
            if key.value in lines:
                raise self.refuse(key, f"`{key.value}` is given twice")
            value, (_, inner) = self.build(next(self._stream), depth + 1)
            lines[key.value] = key.start_mark.line + 1, inner
            if value is not None:  # A key whose items are all commented out is as good as absent.
                mapping[key.value] = value
        return mapping

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def refuse(self, event: Any, cause: str) -> PolicyError:
        return PolicyError(f"{self._name}:{event.start_mark.line + 1}: {cause}")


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
    elif "\xa0" in text:
        first = text.count("\n", 0, text.index("\xa0")) + 1
        hint = f"; line {first} has a no-break space, which YAML does not take for a space"
    return f"{name}:{line + 1}: not valid YAML: {problem}{hint}"
