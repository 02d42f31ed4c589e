"""Builds records from text, lists and dicts, and says where and why the data does not fit."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from enum import EnumType
from functools import cache, partial
from math import isfinite
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from approvals.policy.errors import nearest
from approvals.policy.records import Check, Record, Shorthand, key_of

Location = tuple[str | int, ...]
Reader = Callable[[Any], Any]

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "t", "y", "1"), True),
    **dict.fromkeys(("false", "no", "off", "f", "n", "0"), False),
}


class Fault(NamedTuple):
    """`cause` follows the name of the key that holds the fault, unless it `names_key` itself."""

    location: Location
    cause: str
    names_key: bool = False


class Invalid(ValueError):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(faults[0].cause)
        self.faults = faults


class _Mismatch(ValueError):
    """The value is of none of these `kinds`, and none of these `choices`."""

    def __init__(self, value: Any, kinds: Sequence[str], choices: Sequence[str] = ()) -> None:
        self.value, self.kinds, self.choices = value, kinds, choices

    def __str__(self) -> str:
        if self.kinds or not isinstance(self.value, str):
            return f"expected {', or '.join([*self.kinds, *self.choices])}"
        hint = nearest(self.value, list(self.choices))
        return f"`{self.value}` is not one of {', '.join(self.choices)}{hint}"


def build(kind: type[Record], data: Any, *, checked: bool = True) -> Record:
    """Raises Invalid. Data that is known to be right need not wait for its `Check` marks."""
    try:
        built: Record = _record(kind, checked, data)
    except ValueError as error:
        raise Invalid(_faults_of(error)) from None
    return built


def _faults_of(error: ValueError, *at: str | int) -> list[Fault]:
    faults = error.faults if isinstance(error, Invalid) else [Fault((), str(error))]
    return [fault._replace(location=(*at, *fault.location)) for fault in faults]


def _reader(kind: Any, checked: bool) -> Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        before = [mark.spell_out for mark in arguments if isinstance(mark, Shorthand)]
        after = [mark.function for mark in arguments if isinstance(mark, Check) and checked]
        steps = [*before, _reader(arguments[0], checked), *after]
        return partial(_in_turn, steps) if before or after else steps[0]
    if origin is Literal or isinstance(kind, EnumType):
        return partial(_choice, {str(choice): choice for choice in arguments or kind})
    if is_dataclass(kind):
        return partial(_record, kind, checked)
    if origin is None:
        return _SCALARS[kind]
    parts = [_reader(argument, checked) for argument in arguments if argument is not NoneType]
    if origin in (Union, UnionType):
        return partial(_first_that_fits, parts) if len(parts) > 1 else parts[0]
    return partial(_list, *parts) if origin is list else partial(_dict, *parts)


def _in_turn(steps: Sequence[Reader], value: Any) -> Any:
    for step in steps:
        value = step(value)
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise _Mismatch(value, ["text"])
    return value


def _boolean(value: Any) -> bool:
    if (truth := _BOOLEANS.get(str(value).lower())) is None:
        raise _Mismatch(value, (), ["true", "false"])
    return truth


def _number(value: Any) -> float:
    with suppress(ValueError):
        if isfinite(number := float(str(value))):
            return number
    raise _Mismatch(value, ["a number"])


def _whole_number(value: Any) -> int:
    with suppress(ValueError):
        if (number := _number(value)).is_integer():
            return int(number)
    raise _Mismatch(value, ["a whole number"])


def _choice(choices: dict[str, Any], value: Any) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise _Mismatch(value, (), list(choices))
    return choices[value]


def _first_that_fits(members: Sequence[Reader], value: Any) -> Any:
    """If none fits, the fault is that of the first member with the value's shape."""
    errors = []
    for member in members:
        try:
            return member(value)
        except ValueError as error:
            errors.append(error)
    mismatches = [error for error in errors if isinstance(error, _Mismatch)]
    kinds = list(dict.fromkeys(kind for each in mismatches for kind in each.kinds))
    choices = [choice for each in mismatches for choice in each.choices]
    raise next((e for e in errors if e not in mismatches), _Mismatch(value, kinds, choices))


def _list(item: Reader, value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise _Mismatch(value, ["a list"])
    return _read_all((index, item, each) for index, each in enumerate(value))


def _dict(key: Reader, item: Reader, value: Any) -> dict[Any, Any]:
    found = _read_all(
        part
        for name, each in _mapping(value).items()
        for part in ((name, key, name), (name, item, each))
    )
    return dict(zip(found[::2], found[1::2], strict=True))


def _record(kind: Any, checked: bool, value: Any) -> Any:
    names, readers, required = _keys(kind, checked)
    given = _mapping(value)
    faults = [Fault((), f"`{key}` is missing", True) for key in required if key not in given]
    if unknown := given.keys() - names.keys():
        faults += (
            Fault((key,), f"unknown key `{key}`{nearest(key, list(names))}", True)
            for key in sorted(unknown)
        )
    known = [key for key in given if key in names]
    values = _read_all(((key, readers[key], given[key]) for key in known), faults)
    return kind(**{names[key]: each for key, each in zip(known, values, strict=True)})


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Mismatch(value, ["keys and values"])
    return value


def _read_all(
    parts: Iterable[tuple[str | int, Reader, Any]], known: Sequence[Fault] = ()
) -> list[Any]:
    """Goes on past a fault, so that all are reported at once."""
    values, faults = [], list(known)
    for step, read, value in parts:
        try:
            values.append(read(value))
        except ValueError as error:
            faults += _faults_of(error, step)
    if faults:
        raise Invalid(faults)
    return values


@cache
def _keys(kind: Any, checked: bool) -> tuple[dict[str, str], dict[str, Reader], list[str]]:
    """By key: the fields' names and their readers. Then the keys that are required."""
    types = get_type_hints(kind, include_extras=True)
    names = {key_of(each.name): each.name for each in fields(kind)}
    required = [key_of(f.name) for f in fields(kind) if f.default is f.default_factory is MISSING]
    return names, {key: _reader(types[name], checked) for key, name in names.items()}, required


_SCALARS: dict[Any, Reader] = {
    str: _text,
    bool: _boolean,
    int: _whole_number,
    float: _number,
    Any: lambda value: value,
}
