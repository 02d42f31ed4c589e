"""Adds items to the lists of a policy file, and leaves each character of its own as it is."""

import json
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.nodes import SequenceNode

from approvals.policy.documents import Document
from approvals.policy.errors import PolicyError
from approvals.policy.writing import Fields, item_text


class Item(NamedTuple):
    value: Fields | str
    comments: Sequence[str] = ()


def with_items(text: str, name: str, key: str, items: Sequence[Item]) -> str:
    """`name` is the file's. Raises PolicyError unless the result reads as intended."""
    if not items:
        return text
    block = "".join(item_text(*item) for item in items)
    before = Document.parse(text, name).data or {}
    added = Document.parse(block, name).data  # Our reader keeps `true` and numbers as text.
    wanted = {**before, key: [*added, *_listed(before.get(key))]}
    amended = _inserted(text if text.endswith("\n") else f"{text}\n", key, items, block)
    with suppress(PolicyError):
        if Document.parse(amended, name).data == wanted:
            return amended
    raise PolicyError(f"{name}: we cannot add to it as it is laid out. Add to `{key}`:\n{block}")


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) else list(value or ())


def _inserted(text: str, key: str, items: Sequence[Item], block: str) -> str:
    root = YAML(typ="safe", pure=True).compose(text)
    found = [pair for pair in (root.value if root else ()) if pair[0].value == key]
    if not found:
        return f"{text}\n{key}:\n{block}"
    [(label, value)] = found
    start, end = value.start_mark.index, value.end_mark.index
    inline = ", ".join(json.dumps(item.value, ensure_ascii=False) for item in items)
    below = text.index("\n", label.end_mark.index) + 1
    if start == end:  # The key has no value.
        return text[:below] + block + text[below:]
    if not isinstance(value, SequenceNode):
        return f"{text[:start]}[{inline}, {text[start:end]}]{text[end:]}"
    if value.flow_style:
        return text[: start + 1] + (f"{inline}, " if value.value else inline) + text[start + 1 :]
    block = textwrap.indent(textwrap.dedent(block), " " * value.start_mark.column)
    return text[:below] + block + text[below:]
