"""Who makes a call, and how a person can be asked about it."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from approvals.rules.model.call import Call
from approvals.rules.model.decision import Decision


class Answer(StrEnum):
    ONCE = "once"
    ALWAYS_HERE = "always_here"
    ALWAYS_ANYWHERE = "always_anywhere"
    DENY = "deny"


@dataclass(frozen=True)
class Question:
    """`grants` are the phrases that an "always" would save; with none, it counts as "once".

    `warnings` say which of the grants that would lift the call are broad, or cannot be saved.
    """

    call: Call
    decision: Decision
    grants: tuple[str, ...]
    warnings: tuple[str, ...] = ()


Ask = Callable[[Question], Answer | Awaitable[Answer]]


@dataclass(frozen=True)
class HostPrompt:
    """Routine prompts are left to the host's own mode. The gate insists on the others.

    `insists_on` picks calls that are never routine here. A host that cannot ask has them refused.
    """

    title: str
    can_ask: bool
    insists_on: Callable[[Call], bool] = lambda _: False


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


@dataclass(frozen=True)
class Caller:
    """`origin` and `run` name it in the audit. If it `launches` commands, it can sandbox them.

    It has an `ask`, or leaves prompts to a `host`. Only an `ask` that `warns`, by showing the
    question's warnings, may save a broad grant.
    """

    origin: str
    run: str = field(default_factory=new_run_id)
    launches: bool = False
    ask: Ask | None = None
    warns: bool = False
    host: HostPrompt | None = None
