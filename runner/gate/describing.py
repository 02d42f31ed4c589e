"""Puts together what a person is shown of a call that they cannot be asked about on the spot."""

import difflib
import json
import os
from pathlib import Path

from approvals.policy.model import contents
from approvals.policy.outcome import Outcome
from approvals.rules.decide import decide
from approvals.rules.model.call import Call
from approvals.rules.model.decision import Effect
from approvals.runner.gate.asking import Caller
from approvals.runner.gate.needs import paths_of
from approvals.runner.gate.ruling import Ruling
from approvals.runner.gate.terms import Setting
from approvals.runner.masking import CallSecrets, mask, mask_within, phrase_holds_secret
from approvals.runner.store.request_types import Asked, FixGrant, ShownEffect

MOST_CHARACTERS = 1_000_000
_MOST_COMPARED_LINES = 5000


def describe(ruling: Ruling, setting: Setting, caller: Caller) -> Asked:
    """Nothing is cut short. Raises ValueError for a call too large to be read whole."""
    given = json.dumps(dict(ruling.call.input), ensure_ascii=False)
    if len(given) > MOST_CHARACTERS:
        raise ValueError(f"the call is over the limit of {MOST_CHARACTERS:,} characters")
    plain = json.loads(given)
    masked = mask_within(plain)
    effects = CallSecrets(ruling.call).masked(ruling.decision).effects
    at_issue = (e for e in effects if e.outcome is Outcome.NEEDS_APPROVAL)
    grants = [
        FixGrant(phrase=grant.phrase, folder=grant.folder)
        for grant in ruling.lifted_by
        if grant.folder and not phrase_holds_secret(grant.phrase)
    ]
    sources = contents(setting.policy).sources
    return Asked(
        tool=ruling.call.tool,
        input=masked,
        masked=masked != plain,
        effects=list({repr(shown): shown for shown in map(_shown, at_issue)}.values()),
        diff=_diff(ruling, setting),
        cwd=setting.context.cwd,
        workspace=setting.context.workspace,
        audience=setting.audience,
        sandboxed=ruling.needs_sandbox,
        origin=caller.origin,
        run=mask(caller.run),
        author=setting.store.database.author,
        grants=grants if len(grants) == len(ruling.lifted_by) else [],
        policies=[source.path for source in sources if source.layer == "given" and source.path],
        repository=setting.repository,
    )


def _shown(effect: Effect) -> ShownEffect:
    why = f"{effect.rule} ({effect.source})" if effect.rule else effect.source
    return ShownEffect(
        kind=effect.kind,
        target=os.path.join(effect.target, "**") if effect.recursive else effect.target,
        why=f"{why}: {effect.note}" if effect.note else why,
        risk=effect.risk,
        via=list(effect.via),
    )


def _diff(ruling: Ruling, setting: Setting) -> str | None:
    """None where the call is no write, or its effect on the file cannot be worked out."""
    call = ruling.call
    paths = {action.real for action in paths_of(ruling)}
    if call.tool not in ("write_file", "edit_file") or len(paths) != 1:
        return None
    before = _content(paths.pop(), setting)
    after = None if before is None else _after(call, before)
    if before is None or after is None:
        return None
    old, new = (mask(text).split("\n") if text else [] for text in (before, after))
    if old and len(old) + len(new) > _MOST_COMPARED_LINES:
        return None
    return "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:]) or None


def _content(path: str | None, setting: Setting) -> str | None:
    """Whoever filed a request can read it, so it must not reveal a file that they may not read."""
    if path is None or not os.path.lexists(path):
        return path and ""
    may_read = decide(Call("read_file", {"path": path}), setting.policy, setting.context).allowed
    try:
        if may_read and os.path.isfile(path) and os.path.getsize(path) <= MOST_CHARACTERS:
            return Path(path).read_bytes().decode(errors="replace")
    except OSError:
        pass
    return None


def _after(call: Call, before: str) -> str | None:
    match call.tool, call.input:
        case "write_file", {"content": str(content)}:
            return content
        case "edit_file", {"old_string": str(old), "new_string": str(new)} if old and old in before:
            fits = before.count(old) * len(new) <= MOST_CHARACTERS
            return before.replace(old, new) if fits else None
    return None
