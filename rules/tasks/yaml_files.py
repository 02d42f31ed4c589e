"""Reads a runner's YAML, in which every scalar is text."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from approvals.policy.errors import PolicyError
from approvals.rules.tasks.files import Files
from approvals.rules.tasks.jobs import table

_MOST_CHARACTERS = 100_000  # The parser is slow.


def yaml_table(path: str, files: Files) -> Mapping[str, Any]:
    text = files.text(path)
    if len(text) > _MOST_CHARACTERS:
        return {}
    files.spend(len(text) // 10)
    return _parse(text)


@lru_cache(maxsize=16)
def _parse(text: str) -> Mapping[str, Any]:
    from approvals.policy.parsing import parse_yaml  # ruamel.yaml is slow to import.

    try:
        return table(parse_yaml(text, "", shipped=False)[0][0])
    except PolicyError:
        return {}
