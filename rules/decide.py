"""The one entry point: `decide` always answers, and never fails open."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from approvals.policy.documents import nearest
from approvals.policy.grants import Grant
from approvals.policy.model import Audience, Policy, contents
from approvals.policy.outcome import Outcome
from approvals.policy.patterns import Places
from approvals.policy.schema import Yolo
from approvals.rules.analyse import InvalidCall, analyse
from approvals.rules.effects.collector import Findings
from approvals.rules.judging.explain import DO_NOT_WORK_AROUND, effect_of, refusal_message
from approvals.rules.judging.fixes import grants_that_lift, trust_command
from approvals.rules.judging.grant_index import index_of
from approvals.rules.judging.judge import Judge, Verdict
from approvals.rules.judging.rulebook import rulebook_for
from approvals.rules.model.call import Call, Context
from approvals.rules.model.decision import Decision, Reason, refusal
from approvals.rules.model.limits import MAX_NESTING, TooLarge
from approvals.rules.syntax.nodes import Unparsed

TRUST_FIX = "approvals policy trust"


@dataclass(frozen=True, slots=True)
class Judgement:
    """A decision with what lies behind it. `lifted_by` are the grants that its fix would save."""

    decision: Decision
    verdicts: list[Verdict] = field(default_factory=list)
    lifted_by: list[Grant] = field(default_factory=list)
    findings: Findings | None = None


def decide(call: Call, policy: Policy, context: Context) -> Decision:
    """Judge a call. Nothing is run or recorded; only file names and links are looked at."""
    return judge_call(call, policy, context).decision


def judge_call(call: Call, policy: Policy, context: Context) -> Judgement:
    judgement = _judge_or_refuse(call, policy, context)
    trusted = contents(policy).if_trusted
    if trusted and not judgement.decision.allowed and decide(call, trusted, context).allowed:
        return replace(judgement, decision=_pointing_to_trust(judgement.decision))
    return judgement


def _judge_or_refuse(call: Call, policy: Policy, context: Context) -> Judgement:
    try:
        return _judge(call, policy, context)
    except (InvalidCall, Unparsed) as error:
        reason, cause = Reason.INVALID_REQUEST, str(error)
    except (TooLarge, RecursionError) as error:
        limit = error if isinstance(error, TooLarge) else TooLarge(MAX_NESTING, "levels of nesting")
        reason, cause = Reason.TOO_LARGE, f"{limit}; split it up, or put it in a file"
    except Exception as error:
        reason, cause = Reason.INTERNAL_ERROR, f"approvals failed ({type(error).__name__}: {error})"
    return Judgement(refusal(reason, cause, context.audience))


def audience_of(policy: Policy, name: str | None) -> Audience:
    """Raises InvalidCall for an audience that does not exist, or that the system layer bars."""
    merged = contents(policy)
    locked = merged.lock.audience
    name = name or locked or "personal"
    if name not in merged.audiences:
        raise InvalidCall(f"there is no audience `{name}`{nearest(name, list(merged.audiences))}")
    if locked and name != locked:
        raise InvalidCall(f"the system policy allows only the audience `{locked}`")
    return merged.audiences[name]


def places_of(context: Context) -> Places:
    anchor = context.workspace or context.cwd
    return Places(anchor, context.home, context.workspace, context.temp_folders)


def _judge(call: Call, policy: Policy, context: Context) -> Judgement:
    merged, audience = contents(policy), audience_of(policy, context.audience)
    if not (isinstance(call.tool, str) and call.tool and isinstance(call.input, Mapping)):
        raise InvalidCall("a call needs a tool's name, and an object as its input")
    if not {"shell": audience.shell, "task": audience.task}.get(call.tool, True):
        cause = f"the audience `{audience.name}` is not offered the tool `{call.tool}`"
        return Judgement(
            refusal(Reason.TOOL_NOT_OFFERED, f"{cause}. {DO_NOT_WORK_AROUND}", audience.name)
        )
    findings = Findings(merged.catalog, context)
    analyse(call, findings)
    yolo: Yolo = audience.yolo if context.yolo and merged.lock.yolo else "never"
    warnings = []
    if context.yolo and yolo == "never":
        warnings.append(f"--yolo is ignored: the policy switches it off for `{audience.name}`")
    if context.grants and not merged.lock.grants:
        warnings.append("grants are ignored: the system policy switches them off")
    rules = rulebook_for(policy, audience.name, places_of(context))
    grants = index_of(context.grants if merged.lock.grants else (), merged.catalog)
    judge = Judge(findings, rules, grants, yolo)
    verdicts = judge.verdicts()
    outcome = max({verdict.outcome for verdict in verdicts}, default=Outcome.ALLOW)
    deciding = [verdict for verdict in verdicts if verdict.outcome is outcome]
    asks = outcome is Outcome.NEEDS_APPROVAL
    lifted_by = grants_that_lift(deciding, judge, findings) if asks and merged.lock.grants else []
    decision = Decision(
        outcome=Outcome.DENY if asks and context.unattended else outcome,
        reason=_reason(outcome, deciding, findings, context),
        audience=audience.name,
        message="Allowed."
        if outcome is Outcome.ALLOW
        else refusal_message(deciding, audience.name, unattended=context.unattended),
        effects=tuple(dict.fromkeys(map(effect_of, verdicts))),
        fixes=(_fix(lifted_by, policy, audience, context),) if lifted_by else (),
        warnings=tuple(warnings),
    )
    return Judgement(decision, verdicts, lifted_by, findings)


def _fix(grants: list[Grant], policy: Policy, audience: Audience, context: Context) -> str:
    shaping = [
        source.path
        for source in contents(policy).sources
        if source.layer == "given"
        and source.path
        and source.content.audiences.keys() & audience.lineage
    ]
    return trust_command(grants, context.workspace, audience.name, shaping)


def _reason(
    outcome: Outcome, deciding: list[Verdict], findings: Findings, context: Context
) -> Reason:
    if outcome is Outcome.ALLOW:
        return Reason.ALLOWED
    if outcome is not Outcome.NEEDS_APPROVAL and any(verdict.rule for verdict in deciding):
        return Reason.DENIED_BY_RULE
    if findings.unparsed:
        return Reason.UNPARSED
    if outcome is Outcome.DENY:
        return Reason.DENIED_BY_DEFAULT
    return Reason.APPROVAL_REQUIRED_UNATTENDED if context.unattended else Reason.APPROVAL_REQUIRED


def _pointing_to_trust(decision: Decision) -> Decision:
    note = "The workspace's approvals.yaml would allow this, but the operator has not trusted it."
    return replace(
        decision, message=f"{decision.message} {note}", fixes=(*decision.fixes, TRUST_FIX)
    )
