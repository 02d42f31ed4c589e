"""What a call would do."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from approvals.policy.catalog.lookup import Catalog
from approvals.rules.commands.command import Command
from approvals.rules.effects.actions import Action
from approvals.rules.model.call import Call
from approvals.rules.model.decision import Reason
from approvals.rules.model.disk import Disk


class Fault(NamedTuple):
    """Why a call cannot be judged."""

    reason: Reason
    cause: str


class Analysis(NamedTuple):
    """It knows no policy, so it can be judged under any that has its catalog, again and again."""

    call: Call
    catalog: Catalog
    disk: Disk
    actions: tuple[Action, ...] = ()
    commands: tuple[Command, ...] = ()
    wrapped: Mapping[Command, Command] = MappingProxyType({})
    is_unparsed: bool = False
    fault: Fault | None = None
