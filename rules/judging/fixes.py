"""The narrowest grants that would lift a refusal, and the command that saves them."""

import re
import shlex
from collections.abc import Iterator, Sequence

from approvals.policy.grants import Grant, split_grant
from approvals.policy.locations import is_within
from approvals.policy.patterns import literal_pattern
from approvals.rules.commands.argv import Command, Given
from approvals.rules.commands.phrases import covers, parse_phrase
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.collector import Action, Findings
from approvals.rules.judging.judge import Judge, Verdict
from approvals.rules.model.call import Context
from approvals.rules.model.values import HOLE, text_of

_MOST_GRANTS = 12
_MOST_OPERANDS = 4
_SECRET_NAME = re.compile(r"TOKEN|SECRET|KEY|PASS|AUTH|CREDENTIAL", re.IGNORECASE)


def grants_that_lift(pending: Sequence[Verdict], judge: Judge, findings: Findings) -> list[Grant]:
    """Empty unless grants can lift every one of the verdicts."""
    if not all(v.decided_by == "default" and judge.can_be_covered(v.action) for v in pending):
        return []
    grants: dict[tuple[str, str | None], None] = {}
    chosen: dict[Command | None, str] = {}
    # Verbs come first, since a grant on one covers its command's operands too.
    for action in sorted((verdict.action for verdict in pending), key=_verbs_first):
        if action.command in chosen and _lifts(chosen[action.command], action, judge, findings):
            continue
        phrase, folder = _target_phrase(action, findings.context), findings.context.cwd
        if phrase is None and (command := action.command):
            phrases = (
                p for p in _verb_phrases(action, command) if _lifts(p, action, judge, findings)
            )
            if phrase := next(phrases, None):
                chosen[command] = phrase
                folder = findings.locate(".", command.cwd) or ""
        if phrase is None or not phrase.isprintable() or len(grants) == _MOST_GRANTS:
            return []
        workspace = findings.context.workspace
        scope = workspace if workspace and is_within(folder, workspace) else folder
        grants[phrase, scope or None] = None
    return [Grant(phrase, folder=folder) for phrase, folder in grants]


def trust_command(
    grants: Sequence[Grant], workspace: str | None, audience: str, policies: Sequence[str] = ()
) -> str:
    """`policies` are the `--policy` files without which the audience would not be the same."""
    commands = []
    for folder in dict.fromkeys(grant.folder for grant in grants):
        words = ["approvals", "trust-verb", *(g.phrase for g in grants if g.folder == folder)]
        if folder:
            words += ["--here"] if folder == workspace else ["--in", folder]
        words += [word for policy in policies for word in ("--policy", policy)]
        commands.append(shlex.join(words + ["--audience", audience] * (audience != "personal")))
    return " && ".join(commands)


def _verbs_first(action: Action) -> int:
    return {"destroy": 0, "execute": 1, "query": 1, "delete": 2}.get(action.kind, 3)


def _target_phrase(action: Action, context: Context) -> str | None:
    real = action.real
    if real is None or real != real.strip() or action.kind == "delete":
        return None
    if not action.access:
        return None if set(real) & set("*?[") else f"{action.kind}:{real}"
    for folder, anchor in ((context.workspace, "/"), (context.home, "~/"), ("/", "//")):
        if folder and is_within(real, folder):
            below = real[len(folder) :].lstrip("/")
            return f"{action.kind}:{anchor}{literal_pattern(below)}"
    return None


def _verb_phrases(action: Action, command: Command) -> Iterator[str]:
    variables = []
    for name, value in command.variables.items():
        value = "*" if _SECRET_NAME.search(name) else text_of(value)
        if HOLE in value or "@" in value:
            return
        variables.append(f"{name}={shlex.quote(value) if value != '*' else value}")
    voids = []
    for void in command.voids:
        words = [void.spelling, *void.values] if isinstance(void, Given) else [void]
        voids += [shlex.quote(text_of(word)) for word in words]
    is_verb = not action.access and action.kind != "connect"
    verb = action.target if is_verb else verb_of(command)
    operands = [shlex.quote(text_of(operand)) for operand in command.operands[:_MOST_OPERANDS]]
    if action.kind in ("destroy", "delete") and operands and not voids:
        program, _, rest = verb.partition(" ")
        is_search = command.grammar.program.language == "find"  # Its folders come first.
        narrow = [program, operands[0], rest] if is_search else [verb, *operands]
        yield " ".join([*variables, *narrow]).rstrip()
    yield " ".join([*variables, verb, *voids])
    if voids:
        head = command.verb_prefix + shlex.quote(command.typed)
        yield " ".join([*variables, head, *voids, verb.removeprefix(head).strip()]).strip()


def _lifts(text: str, action: Action, judge: Judge, findings: Findings) -> bool:
    if (
        HOLE in text
        or action.command is None
        or split_grant(text)[0] != "command"
        or text[0] == "-"
    ):
        return False
    try:
        phrase = parse_phrase(text, findings.catalog)
    except ValueError:
        return False
    return covers(phrase, action.command) and judge.phrase_covers(phrase, action)
