"""Decides, asks and records, in that order, before anything runs."""

import inspect
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum

from approvals.policy.errors import PolicyError
from approvals.policy.model import contents
from approvals.policy.outcome import Outcome
from approvals.rules.decide import Judgement, decide, judge_call
from approvals.rules.judging.explain import DO_NOT_WORK_AROUND
from approvals.rules.model.call import Call
from approvals.rules.model.decision import Decision, Reason, refusal
from approvals.runner.gate.terms import Resolver, Setting, Terms
from approvals.runner.masking import phrase_holds_secret
from approvals.runner.sandbox import sandbox_fault
from approvals.runner.store import StoreError

# The origins that start commands themselves; hooks and the Python API leave that to their caller.
_LAUNCHERS = ("exec", "run")


class Answer(StrEnum):
    ONCE = "once"
    ALWAYS_HERE = "always_here"
    ALWAYS_ANYWHERE = "always_anywhere"
    DENY = "deny"


@dataclass(frozen=True)
class Question:
    """`grants` are the phrases that an "always" would save; with none, it counts as "once"."""

    call: Call
    decision: Decision
    grants: tuple[str, ...]


Ask = Callable[[Question], Answer | Awaitable[Answer]]


@dataclass(frozen=True)
class Ruling:
    """The decision as it stands, and the judgement that it began as.

    `setting` is None when the policy or the store could not be opened. `needs_sandbox` marks a
    shell call that the terms or the audience let run only in the sandbox.
    """

    call: Call
    decision: Decision
    judgement: Judgement
    setting: Setting | None
    needs_sandbox: bool = False


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def rule_on(call: Call, terms: Terms, resolver: Resolver) -> Ruling:
    """Judges a call with the saved grants and trust. It records nothing, and never raises."""
    try:
        setting = resolver.resolve(terms)
    except Exception as error:
        decision = refusal_for(error, terms.audience)
        return Ruling(call, decision, Judgement(decision), None)
    judgement = judge_call(call, setting.policy, setting.context)
    audience = contents(setting.policy).audiences.get(setting.audience)
    confined = call.tool == "shell" and (terms.sandbox or bool(audience and audience.sandbox))
    return Ruling(call, judgement.decision, judgement, setting, confined)


def refusal_for(error: Exception, audience: str | None) -> Decision:
    if isinstance(error, PolicyError):
        return refusal(Reason.INVALID_POLICY, f"the policy is broken: {error}", audience)
    if isinstance(error, StoreError):
        return refusal(Reason.STORE_UNAVAILABLE, str(error), audience)
    return refusal(Reason.INTERNAL_ERROR, f"{type(error).__name__}: {error}", audience)


@dataclass(frozen=True)
class Gatekeeper:
    """With no `ask`, a call that needs approval is recorded and returned as such."""

    terms: Terms
    resolver: Resolver
    run: str
    origin: str
    ask: Ask | None = None

    def admit(self, call: Call) -> Ruling:
        ruling = self.judge(call)
        if self.ask and (question := _question(ruling)):
            try:
                answer = self.ask(question)
                if inspect.iscoroutine(answer):
                    answer.close()
                    raise TypeError("`ask` is asynchronous: call authorize_async")
            except BaseException:
                self.record(self._answered(ruling, question, Answer.DENY))
                raise
            ruling = self._answered(ruling, question, answer)
        return self.record(ruling)

    async def admit_async(self, call: Call) -> Ruling:
        from asyncio import to_thread

        ruling = await to_thread(self.judge, call)
        if self.ask and (question := _question(ruling)):
            try:
                asked = await to_thread(self.ask, question)
                answer = await asked if inspect.isawaitable(asked) else asked
            except BaseException:
                self.record(self._answered(ruling, question, Answer.DENY))
                raise
            ruling = await to_thread(self._answered, ruling, question, answer)
        return await to_thread(self.record, ruling)

    def judge(self, call: Call) -> Ruling:
        ruling = rule_on(call, self.terms, self.resolver)
        could_run = ruling.decision.outcome <= Outcome.NEEDS_APPROVAL
        if ruling.needs_sandbox and could_run and (fault := self._sandbox_fault()):
            cause = f"this command may run only in the sandbox, but {fault}"
            decision = refusal(Reason.SANDBOX_UNAVAILABLE, cause, ruling.decision.audience)
            return replace(ruling, decision=decision)
        return ruling

    def record(self, ruling: Ruling) -> Ruling:
        """What cannot be recorded is refused."""
        setting, decision = ruling.setting, ruling.decision
        try:
            store = setting.store if setting else self.resolver.current_store(self.terms.environ)
            record_id = store.audit.record_decision(
                ruling.call,
                _with_yolo_fixes(ruling),
                run=self.run,
                origin=self.origin,
                cwd=setting.context.cwd if setting else self.terms.cwd or "",
                workspace=setting.context.workspace if setting else None,
                policy_digest=setting.policy.digest if setting else "",
                sandboxed=ruling.needs_sandbox and decision.allowed and self.origin in _LAUNCHERS,
            )
        except Exception as error:
            if setting is None:
                return ruling
            return replace(ruling, decision=refusal_for(error, decision.audience))
        return replace(ruling, decision=replace(decision, record_id=record_id))

    def record_exit(self, decision: Decision, status: int) -> None:
        """Raises StoreError."""
        if decision.record_id is not None:
            self.resolver.current_store(self.terms.environ).audit.record_exit(
                decision.record_id, status
            )

    def _sandbox_fault(self) -> str | None:
        if self.origin in _LAUNCHERS:
            return sandbox_fault()
        return "only `approvals exec` and `approvals run` can start it there"

    def _answered(self, ruling: Ruling, question: Question, answer: object) -> Ruling:
        agreed = answer in (Answer.ONCE, Answer.ALWAYS_HERE, Answer.ALWAYS_ANYWHERE)
        outcome = Outcome.ALLOW if agreed else Outcome.DENY
        decision = replace(
            ruling.decision,
            outcome=outcome,
            reason=Reason.APPROVED_BY_PERSON if agreed else Reason.DENIED_BY_PERSON,
            message="Allowed." if agreed else f"The user refused this call. {DO_NOT_WORK_AROUND}",
            effects=tuple(
                replace(effect, outcome=outcome, decided_by="person", source="person")
                if effect.outcome is Outcome.NEEDS_APPROVAL
                else effect
                for effect in ruling.decision.effects
            ),
            fixes=() if agreed else ruling.decision.fixes,
        )
        try:
            if agreed and answer != Answer.ONCE and question.grants and ruling.setting:
                _save_grants(ruling, ruling.setting, anywhere=answer == Answer.ALWAYS_ANYWHERE)
        except StoreError as error:
            decision = replace(
                decision, warnings=(*decision.warnings, f"no grant was saved: {error}")
            )
        return replace(ruling, decision=decision)


def _question(ruling: Ruling) -> Question | None:
    if ruling.decision.outcome is not Outcome.NEEDS_APPROVAL:
        return None
    grants = ruling.judgement.lifted_by
    savable = all(grant.folder and not phrase_holds_secret(grant.phrase) for grant in grants)
    return Question(ruling.call, ruling.decision, tuple(g.phrase for g in grants if savable))


def _save_grants(ruling: Ruling, setting: Setting, *, anywhere: bool) -> None:
    for grant in ruling.judgement.lifted_by:
        here = not anywhere and grant.folder == setting.context.workspace
        setting.store.grants.add(
            grant.phrase,
            setting.audience,
            folder=None if anywhere else grant.folder,
            repository=setting.repository if here else None,
        )


def _with_yolo_fixes(ruling: Ruling) -> Decision:
    """The audit says which grants would make yolo needless."""
    decision, setting = ruling.decision, ruling.setting
    if not (setting and decision.allowed and any(e.decided_by == "yolo" for e in decision.effects)):
        return decision
    sober = decide(ruling.call, setting.policy, replace(setting.context, yolo=False))
    return replace(decision, fixes=sober.fixes)
