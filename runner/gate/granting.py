"""Checks the grants that an operator asks for, and saves them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from approvals.policy.grants import Grant, split_grant
from approvals.policy.model import contents
from approvals.rules.analyse import InvalidCall
from approvals.rules.decide import audience_of
from approvals.rules.review.broad_grants import what_it_opens
from approvals.rules.review.useless_grants import obstacle_to
from approvals.runner.errors import Failure
from approvals.runner.gate.terms import Setting
from approvals.runner.masking import mask, phrase_holds_secret
from approvals.runner.store import SavedGrant


class InvalidGrant(Failure):
    kind = "invalid_grant"


class UselessGrant(Failure):
    kind = "useless_grant"


@dataclass(frozen=True)
class Proposal:
    """A phrase that may be saved. If it is broad, `opens` says what it would allow."""

    phrase: str
    opens: str | None


def propose(phrase: str, setting: Setting) -> Proposal:
    """Raises InvalidGrant, or UselessGrant if the policy would leave it nothing to lift."""
    phrase, merged = phrase.strip(), contents(setting.policy)
    if phrase_holds_secret(phrase):
        raise InvalidGrant(
            f"`{mask(phrase)}` holds a secret, and grants are stored in the clear: "
            "leave it out, or write NAME=* for a variable"
        )
    try:
        Grant(phrase)
        audience_of(setting.policy, setting.context.audience)
    except (ValueError, InvalidCall) as error:
        raise InvalidGrant(str(error)) from error
    if not phrase.isprintable() or (split_grant(phrase)[0] == "command" and phrase[0] in "-#"):
        raise InvalidGrant(f"`{phrase}` is not the first words of a command")
    if not merged.lock.grants:
        raise UselessGrant("the system policy switches grants off")
    if obstacle := obstacle_to(phrase, setting.policy, setting.context):
        raise UselessGrant(f"a grant on `{phrase}` would lift nothing: {obstacle.why}")
    return Proposal(phrase, what_it_opens(phrase, merged.catalog, setting.context))


def save(
    proposals: Iterable[Proposal],
    setting: Setting,
    *,
    here: bool = False,
    folder: str | None = None,
    expires: timedelta | None = None,
    note: str = "",
) -> list[SavedGrant]:
    """Saves all or none: for the setting's workspace, for a resolved folder, or for anywhere."""
    return setting.store.grants.add_all(
        [proposal.phrase for proposal in proposals],
        setting.audience,
        folder=workspace_of(setting) if here else folder,
        repository=setting.repository if here else None,
        expires=expires,
        note=note,
    )


def workspace_of(setting: Setting) -> str:
    if setting.context.workspace is None:
        raise InvalidGrant("--here needs a workspace, and `/` or the home folder is none: use --in")
    return setting.context.workspace
