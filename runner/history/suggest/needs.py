"""What a call needs in order to pass without a prompt, if that is safe to propose."""

import os
import re
import shlex
from enum import StrEnum
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from approvals.policy.catalog.entries import WRAPPER_ROLES
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.loading.layers import merge_layers, read_layers
from approvals.policy.locations import is_within
from approvals.policy.model import Policy
from approvals.policy.outcome import Outcome
from approvals.policy.patterns import Places, literal_pattern
from approvals.rules.commands.argv import Command
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM
from approvals.rules.commands.phrases import covers, parse_phrase
from approvals.rules.commands.variants import choose_use
from approvals.rules.decide import Judgement, places_of
from approvals.rules.effects.collector import Action
from approvals.rules.judging.rulebook import rulebook_for
from approvals.rules.model.call import Context
from approvals.rules.model.values import text_of
from approvals.rules.review.broad_grants import what_it_opens
from approvals.runner.gate.terms import Setting
from approvals.runner.masking import MASK, phrase_holds_secret

PRESET = "coding"
_FLAGS_THEN_SUBCOMMAND = re.compile(r"(?:--[a-z][a-z-]* ){1,2}[a-z][a-z-]*(?= |$)")


class Barrier(StrEnum):
    """Why a prompt stays."""

    RULE = "a rule asks every time"
    DESTROY = "it cannot be undone"
    CODE = "it runs inline, unseen or throwaway code"
    BROAD = "only a broad phrase would cover it"
    RUN_TIME = "a word is known only at run time"
    OUTSIDE = "it reaches outside the workspace"
    SECRET = "the rule would hold a secret"
    GRANTS = "only a rule can allow it, not a grant"
    DECLINED = "a person said no to it"
    RARE = "it is too rare for one of these rules"


class Idea(NamedTuple):
    """What one rule is about: a program, an MCP server, a host, or the top of a tree of files."""

    key: Literal["command", "script", "read", "write", "delete", "connect", "tool"]
    subject: str
    in_preset: bool = False


class Need(NamedTuple):
    idea: Idea
    value: str


def needs_of(judgement: Judgement, setting: Setting, as_grants: bool) -> frozenset[Need] | Barrier:
    needs = set()
    for verdict in judgement.verdicts:
        if verdict.outcome is Outcome.ALLOW:
            continue
        assert judgement.findings
        catalog = judgement.findings.catalog
        need = Barrier.RULE if verdict.rule else _need(verdict.action, catalog, setting, as_grants)
        if isinstance(need, Barrier):
            return need
        if MASK in need.value or phrase_holds_secret(need.value):
            return Barrier.SECRET
        if not need.value.isprintable():
            return Barrier.RARE
        needs.add(need)
    return frozenset(needs)


def _need(action: Action, catalog: Catalog, setting: Setting, as_grants: bool) -> Need | Barrier:
    command, real, places = action.command, action.real, places_of(setting.context)
    if command and command.doubt:
        return Barrier.RUN_TIME
    match action.kind:
        case "unknown":
            return Barrier.CODE
        case "destroy":
            return Barrier.DESTROY
        case "execute" | "query":
            if command is None or command.has_code or command.voids or command.variables:
                return Barrier.CODE
            if command.script:
                return _script(action.target, command, catalog, setting, as_grants)
            return _verb(_narrowest_verb(action.target, command), command, catalog, setting)
        case _ if real is None:
            return Barrier.RUN_TIME
        case "delete" if action.bounded:
            return Barrier.DESTROY
        case "delete" if as_grants:
            return Barrier.GRANTS
        case "read" | "write" | "delete" as kind:
            top, below = _place(real, places)
            if top is None:
                return Barrier.OUTSIDE
            folder = os.path.dirname(below)
            return Need(Idea(kind, top), top + literal_pattern(f"{folder}/" if folder else below))
        case _ if set(real) & set("*?["):
            return Barrier.BROAD
        case "connect":
            return Need(Idea("connect", real), real)
        case _:
            server = "__".join(real.split("__")[:2])
            return Need(Idea("tool", server), real)


def _script(
    verb: str, command: Command, catalog: Catalog, setting: Setting, as_grants: bool
) -> Need | Barrier:
    top, below = _place(command.script or "", places_of(setting.context))
    if top != "/":
        return Barrier.CODE if top else Barrier.OUTSIDE
    # A script pattern would cover every use of a project's own copy of `pip` or `gradle`.
    if as_grants or (command.name != command.base and catalog.find(command.base)):
        return _verb(verb, command, catalog, setting)
    return Need(Idea("script", top), top + literal_pattern(below))


def _verb(phrase: str, command: Command, catalog: Catalog, setting: Setting) -> Need | Barrier:
    context = setting.context
    if "*" in phrase or _is_broad(phrase, catalog, context.home):
        return Barrier.BROAD
    if not covers(parse_phrase(phrase, catalog), command):
        return Barrier.BROAD
    # The preset's line between local work and the rest keeps `git push` apart from `git add`.
    preset = rulebook_for(_preset(), "personal", places_of(context))
    in_preset = any(preset.allowing_command(command))
    # For all we know, a program that the catalog lacks is an interpreter.
    is_bare = phrase == command.verb_prefix + shlex.quote(command.typed)
    if is_bare and command.grammar is UNKNOWN_PROGRAM and not (in_preset or command.script):
        return Barrier.BROAD
    return Need(Idea("command", command.name, in_preset), phrase)


def _narrowest_verb(verb: str, command: Command) -> str:
    """For `tool --quiet show x`, which the engine calls `tool`, that is `tool --quiet show`."""
    if command.grammar is UNKNOWN_PROGRAM and verb == shlex.quote(command.typed):
        start = _FLAGS_THEN_SUBCOMMAND.match(" ".join(map(text_of, command.words[:3])))
        return f"{verb} {start[0]}" if start else verb
    return verb


@lru_cache(maxsize=4096)
def _is_broad(phrase: str, catalog: Catalog, home: str) -> bool:
    try:
        link = parse_phrase(phrase, catalog).links[-1]
    except ValueError:
        return True
    if not (link.operands or link.given):
        # A program that only reads or wraps prompts for an option that makes it do more.
        only_by_option = not link.subcommands and choose_use(link).effect == "none"
        program = link.grammar.program
        has_more_verbs = program.subcommands and program.effect != "query"
        takes_a_command = program.options_first or link.grammar.operand_roles & WRAPPER_ROLES
        if only_by_option or has_more_verbs or takes_a_command:
            return True
    context = Context(cwd=home, home=home, workspace=None)
    return what_it_opens(phrase, catalog, context) is not None


def _place(path: str, places: Places) -> tuple[str | None, str]:
    """The anchor of the workspace or of a temp folder, and the path below it."""
    tops = [("/", places.workspace)] + [("$TEMP/", t) for t in places.temp if places.in_temp(path)]
    for anchor, folder in tops:
        if folder and is_within(path, folder):
            return anchor, path[len(folder) + 1 :]
    return None, path


@cache
def _preset() -> Policy:
    return merge_layers([source for source in read_layers([PRESET], None) if source.path is None])
