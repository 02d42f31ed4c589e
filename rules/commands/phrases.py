"""Matches verb phrases against commands: strictly for allowing, broadly for refusing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from glob import escape

from approvals.policy.catalog.entries import WRAPPER_ROLES
from approvals.policy.catalog.lookup import Catalog
from approvals.policy.catalog.variables import changes_code
from approvals.policy.phrases import ASSIGNMENT, split_phrase
from approvals.rules.commands.argv import Command, Given, read_command, spelled_plainly
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM, grammar_of
from approvals.rules.commands.variants import choose_use, operand_meanings, roles_of
from approvals.rules.model.values import HOLE, Unresolved, Value, text_of

_NAME_TAIL = re.compile(r"[\w:.-]*")


class Match(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


@dataclass(frozen=True, slots=True)
class Phrase:
    """`links` are a wrapper and what it wraps, as in `uv run pytest`; usually there is one."""

    text: str
    links: tuple[Command, ...]
    variables: Mapping[str, str]


@lru_cache(maxsize=32_768)
def parse_phrase(text: str, catalog: Catalog) -> Phrase:
    words: list[Value] = [*split_phrase(text)]
    variables: dict[str, str] = {}
    links: list[Command] = []
    while words:
        name, _, value = text_of(words[0]).partition("=")
        if ASSIGNMENT.match(text_of(words[0])):
            if value == "*" or changes_code(name, value):
                variables[name] = value
            del words[0]
        else:
            links.append(read_command(text_of(words[0]), words[1:], catalog))
            words = _split_off_wrapped(links[-1], catalog)
    return Phrase(text, tuple(links), variables)


def _split_off_wrapped(link: Command, catalog: Catalog) -> list[Value]:
    if "/" in link.name and grammar_of(catalog, link.base)[1] is not UNKNOWN_PROGRAM:
        wrapped, link.words, link.given, link.operands = [link.base, *link.words], [], [], []
        return wrapped
    if link.wrapped:
        return link.wrapped
    if link.grammar.operand_roles & WRAPPER_ROLES:
        meanings = operand_meanings(choose_use(link), len(link.operands))
        for position, (meaning, operand) in enumerate(zip(meanings, link.operands, strict=True)):
            if any(
                WRAPPER_ROLES & set(roles.split()) for roles, _, _ in roles_of(meaning, operand)
            ):
                link.operands, wrapped = link.operands[:position], link.operands[position:]
                return wrapped
    return []


def covers(phrase: Phrase, command: Command) -> bool:
    """Whether allowing the phrase surely allows this command."""
    for name, value in command.variables.items():
        if phrase.variables.get(name) not in ("*", value):
            return False
    return any(
        all(_link_covers(link, each) for link, each in pairs)
        for pairs in _alignments(phrase, command)
    )


def spells_out(phrase: Phrase, form: Phrase) -> bool:
    """Whether the phrase holds every word of a `destroy` form."""
    wanted = form.links[-1]
    return any(
        link.name == wanted.name
        and _holds(link, wanted)
        # With no word to spell, the phrase must itself destroy: `git restore --staged` does not.
        and (bool(wanted.given or wanted.operands) or choose_use(link).effect == "destroy")
        for link in phrase.links
    )


def refuses(phrase: Phrase, command: Command) -> Match:
    """MAYBE: a word known only at run time could complete the phrase."""
    result = Match.YES
    for name, value in phrase.variables.items():
        if name not in command.variables:
            return Match.NO
        if value != "*":
            result = min(result, _among(value, [command.variables[name]]))
    each: Command | None = command
    # A path that only leads to its namesake adds nothing, since refusing goes by base name.
    links = [link for link in phrase.links if link.words or "/" not in link.name]
    for link in reversed(links or phrase.links):
        while each and each is not command and each.base != link.base:
            each = each.outer
        if each is None or each.base != link.base:
            return Match.NO
        result, each = min(result, _link_refuses(link, each)), each.outer
    return result


def _alignments(phrase: Phrase, command: Command) -> Iterator[list[tuple[Command, Command]]]:
    """The ways to lay the phrase's links over the command and the wrappers around and in it."""
    for position, link in enumerate(phrase.links):
        if link.name != command.name:
            continue
        first: Command | None = command
        for _ in range(position):
            first = first and first.outer
        chain: list[Command] = []
        while first and len(chain) < len(phrase.links):
            chain.append(first)
            first = first.inner
        if len(chain) == len(phrase.links) and chain[position] is command:
            yield list(zip(phrase.links, chain, strict=True))


def _link_covers(link: Command, command: Command) -> bool:
    if link.name != command.name:
        return False
    for void in command.voids:
        spelled = _gives(link, void) if isinstance(void, Given) else void in link.operands
        if not spelled:
            return False
    if command.has_code and not _admits_code(link, command):
        return False
    if link.sure_operands is not None and list(link.words) == list(
        command.words[: len(link.words)]
    ):
        return True
    sure = command.operands[: command.sure_operands]
    return _holds(command, link, sure) and not _hides_subcommand(link, command)


def _hides_subcommand(link: Command, command: Command) -> bool:
    """After an unlisted option, what looks like the subcommand may be that option's value."""
    if not link.subcommands or command.sure_operands is None or command.grammar.program.any_option:
        return False
    option = command.unlisted_option
    position = next((n for n, word in enumerate(command.words) if word == option), None)
    return (
        position is not None
        and link.subcommands[-1] not in command.words[:position]
        and (link.subcommands[-1] in command.words[position:])
    )


def _holds(command: Command, link: Command, operands: Sequence[Value] | None = None) -> bool:
    """Whether the command starts with the link's words and has all its options."""
    operands = command.operands if operands is None else operands
    depth = len(link.subcommands)
    if command.subcommands[:depth] != link.subcommands:
        return False
    if link.operands and (len(command.subcommands) != depth or len(operands) < len(link.operands)):
        return False
    if not all(map(_same_word, link.operands, operands)):
        return False
    for wanted in link.given:
        uses = [given for given in command.given if _same_option(wanted, given)]
        if not uses or (wanted.values and not all(_gives(link, given) for given in uses)):
            return False
    return True


def _gives(link: Command, given: Given) -> bool:
    return any(_same_option(own, given) and own.values == given.values for own in link.given)


def _same_option(wanted: Given, given: Given) -> bool:
    if wanted.option:
        return wanted.option is given.option
    return wanted.spelling in (given.option.spellings if given.option else (given.spelling,))


def _same_word(wanted: Value, word: Value) -> bool:
    """A final `*` stands for the rest of a name, as in `npm run test:*`; never for a path."""
    pattern = text_of(wanted)
    if isinstance(word, Unresolved):
        return False
    if len(pattern) > 1 and pattern.endswith("*") and word.startswith(pattern[:-1]):
        tail = word[len(pattern) - 1 :]
        return word == pattern or (_NAME_TAIL.fullmatch(tail) is not None and ".." not in tail)
    return word == pattern or ("/" in word + pattern and _same_path(pattern, word))


def _same_path(one: str, other: str) -> bool:
    return bool(one and other) and spelled_plainly(one) == spelled_plainly(other)


def _admits_code(link: Command, command: Command) -> bool:
    """`python x.py` and `node --test` say nothing of `-c` or `-e`; a bare `python` does."""
    names_code = any(given.option and "code" in given.option.roles for given in link.given)
    return names_code or not (link.given or link.operands) or link.operands[:1] == ["-"]


def _link_refuses(link: Command, command: Command) -> Match:
    shared = min(len(link.subcommands), len(command.subcommands))
    if link.subcommands[:shared] != command.subcommands[:shared]:
        return Match.NO
    words = _loose_words(command)
    if len(link.subcommands) > shared:
        if command.operands and isinstance(command.operands[0], Unresolved):
            return Match.MAYBE
        if not command.unlisted_subcommand:
            return Match.MAYBE if command.is_open else Match.NO
    open_ended = Match.MAYBE if command.is_open else Match.NO
    splits = any(isinstance(word, Unresolved) and word.splits for word in command.words)
    at_least = Match.MAYBE if splits else Match.NO
    wanted_words = (*link.subcommands[shared:], *map(text_of, _loose_words(link)))
    results = [max(_among(word, words), at_least) for word in wanted_words]
    for wanted in link.given:
        uses = [given for given in command.given if _same_option(wanted, given)]
        values = [value for given in uses for value in given.values]
        found = Match.YES if uses else Match.NO
        if uses and wanted.option and wanted.values:
            found = _among(text_of(wanted.values[0]), values)
        results.append(max(found, open_ended))
    return min(results, default=Match.YES)


def _loose_words(command: Command) -> list[Value]:
    """The operands, and the values of unlisted options: `--env=prod` may be `--env prod`."""
    return command.operands + [v for g in command.given if g.option is None for v in g.values]


def _among(wanted: str, words: Sequence[Value]) -> Match:
    best = Match.NO
    for word in words:
        if isinstance(word, str):
            if _same_word(wanted, word) or ("*" in wanted and _fits(word, wanted, "*")):
                return Match.YES
        elif "*" in wanted or _fits(wanted, word.text, HOLE):
            best = Match.MAYBE
    return best


def _fits(text: str, pattern: str, wildcard: str) -> bool:
    return fnmatchcase(text, "*".join(map(escape, pattern.split(wildcard))))
