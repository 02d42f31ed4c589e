"""Keeps a run's history in the store, and resumes it without widening its audience."""

from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic_ai import messages

from approvals.policy.model import Audience, Policy, contents
from approvals.policy.outcome import Outcome
from approvals.policy.schema import CONFINEMENT_LOOSEST_FIRST
from approvals.runner.agent.failures import RunFailure
from approvals.runner.agent.journal import Journal
from approvals.runner.agent.plan import Plan
from approvals.runner.gate.terms import Setting
from approvals.runner.store import Session

_YOLO_LOOSEST_FIRST = ("everything", "defaults", "never")


class Memory:
    """The history as the model has it. The stored copy has its secrets masked."""

    def __init__(
        self, name: str, earlier: Session | None, setting: Setting, plan: Plan, journal: Journal
    ) -> None:
        about: dict[str, Any] = {
            "audience": setting.audience,
            "workspace": setting.context.workspace,
            "model": plan.model,
        }
        self._session = replace(earlier, **about) if earlier else Session(name=name, **about)
        self._earlier_denials = self._session.denials
        self._store, self._journal = setting.store, journal
        self._hide = cache(journal.secrets.hide)
        try:
            self.history = messages.ModelMessagesTypeAdapter.validate_json(
                self._session.history or "[]"
            )
        except ValidationError as error:
            message = f"the session `{name}` cannot be read: use another name"
            raise RunFailure("infra", "session_unreadable", message) from error

    def save(self) -> None:
        """Raises SessionConflict if another run has taken the session over."""
        masked = [self._masked(message) for message in self.history]
        session = replace(
            self._session,
            history=messages.ModelMessagesTypeAdapter.dump_json(masked).decode(),
            denials=self._earlier_denials + len(self._journal.denials),
        )
        self._session = self._store.sessions.save(session)

    def _masked(self, message: Any) -> Any:
        return replace(message, parts=list(filter(None, map(self._masked_part, message.parts))))

    def _masked_part(self, part: Any) -> Any:
        if part.part_kind == "tool-call":
            return replace(part, args=self._journal.secrets.hide_within(part.args_as_dict()))
        text = getattr(part, "content", None)
        if not isinstance(text, str) or self._hide(text) == text:
            return part
        # Reasoning is signed, so it can be left out but not changed.
        return None if part.part_kind == "thinking" else replace(part, content=self._hide(text))


def session_to_resume(plan: Plan, setting: Setting) -> Session | None:
    if not plan.latest:
        return setting.store.sessions.load(plan.resume) if plan.resume else None
    if session := setting.store.sessions.latest(setting.context.workspace):
        return session
    raise RunFailure("infra", "no_session", "this workspace has no session to continue")


def require_no_wider(session: Session, audience: Audience, policy: Policy) -> None:
    earlier = contents(policy).audiences.get(session.audience)
    if earlier is None or _is_wider(audience, earlier, policy):
        raise RunFailure(
            "infra",
            "audience_widened",
            f"the session `{session.name}` belongs to the audience `{session.audience}`, "
            f"and `{audience.name}` may do more: use another session",
        )


def _is_wider(ours: Audience, theirs: Audience, policy: Policy) -> bool:
    """In any one respect: a default, a switch, an allow rule gained or a refusing one lost."""
    for rule in contents(policy).rules:
        named = set(rule.entry.audiences or ())
        binds_ours, binds_theirs = (not named.isdisjoint(a.lineage) for a in (ours, theirs))
        if binds_ours != binds_theirs and binds_ours == (rule.entry.outcome is Outcome.ALLOW):
            return True
    return (
        any(outcome < theirs.defaults[key] for key, outcome in ours.defaults.items())
        or _YOLO_LOOSEST_FIRST.index(ours.yolo) < _YOLO_LOOSEST_FIRST.index(theirs.yolo)
        or ours.shell > theirs.shell
        or ours.task > theirs.task
        or ours.temp_is_inside > theirs.temp_is_inside
        or CONFINEMENT_LOOSEST_FIRST.index(ours.sandbox)
        < CONFINEMENT_LOOSEST_FIRST.index(theirs.sandbox)
    )
