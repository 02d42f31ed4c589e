"""Notices a reply that ends in a tool call written as text, as small models and servers make."""

import json
import re
from collections.abc import Collection

_LOOKED_AT = 100_000
_MOST_STARTS = 200
_CLOSING_TAG = re.compile(r"</(?:\w+:)?(?:tool_call|function|function_calls?|invoke|tool_use)>")
_JSON_START = re.compile(r'\{\s*"(?:name|tool|function|type|id|arguments|parameters)"')
_INPUT_KEYS = {"arguments", "parameters", "input", "args"}
_CALL_KEYS = {"name", "tool", "function", "type", "id", *_INPUT_KEYS}


def ends_in_call(text: str, tools: Collection[str]) -> bool:
    """An answer that quotes a call and then goes on is an answer."""
    text = text[-_LOOKED_AT:].rstrip("` \n\r\t")
    if _CLOSING_TAG.fullmatch(text[text.rfind("<") :]):
        return True
    for start in list(_JSON_START.finditer(text))[:_MOST_STARTS]:
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        if not text[end:].strip("]} \n") and _is_call(value, tools):
            return True
    return False


def _is_call(value: dict[str, object], tools: Collection[str]) -> bool:
    name = value.get("name") or value.get("tool") or value.get("function")
    if not (isinstance(name, str) and value.keys() <= _CALL_KEYS and value.keys() & _INPUT_KEYS):
        return False
    return name in tools or isinstance(value.get("arguments"), dict)
