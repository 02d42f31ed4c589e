"""Frozen dataclasses that are cheap to define.

`dataclass` compiles six methods for each class, and the many classes of a policy or an audit made
that a fifth of a start. These share their methods, and so are a little slower to construct.
"""

from dataclasses import MISSING, FrozenInstanceError, dataclass, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True)
def frozen(kind: type[Kind], *, kw_only: bool = False, eq: bool = True) -> type[Kind]:
    """As `dataclass(frozen=True)`."""
    doc = kind.__doc__
    kind.__doc__ = doc or kind.__name__  # Or `dataclass` takes its time to write one.
    made: Any = dataclass(init=False, repr=False, eq=False, kw_only=kw_only)(kind)
    kind.__doc__, own = doc, fields(made)
    names = {each.name for each in own}
    defaults = {each.name: each.default for each in own if each.default is not MISSING}
    factories = [(f.name, f.default_factory) for f in own if f.default_factory is not MISSING]
    values, check = attrgetter("__class__", *names), getattr(kind, "__post_init__", None)

    def init(self: Kind, /, *in_order: object, **given: object) -> None:
        if in_order:
            given = dict(zip(made.__match_args__[: len(in_order)], in_order, strict=True), **given)
        state = vars(self)
        state |= defaults | {name: make() for name, make in factories} | given
        if state.keys() != names:
            raise TypeError(f"{kind.__name__} lacks, or has no field, {state.keys() ^ names}")
        if check:
            check(self)

    made.__init__, made.__repr__ = init, _show
    made.__setattr__ = made.__delattr__ = _refuse
    if eq:
        made.__eq__ = lambda one, other: type(other) is kind and values(one) == values(other)
        made.__hash__ = lambda self: hash(values(self))
    return kind


def _show(self: Any) -> str:
    parts = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self))
    return f"{type(self).__name__}({', '.join(parts)})"


def _refuse(self: object, name: str, *_: object) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
