"""Chooses what a command does from its catalog entry: the forms that apply, and each role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from approvals.policy.catalog.entries import Behaviour, Input, Meaning, Output, VerbEffect
from approvals.rules.commands.argv import Command
from approvals.rules.commands.grammar import CompiledForm, Option
from approvals.rules.model.values import HOLE, Origin, Value, text_of, with_text

_STRICTNESS = get_args(VerbEffect)
_FIELDS = ("default", "implies", "input", "prints")


@dataclass(slots=True)
class Use:
    """A command's behaviour once its forms are applied. `destroys` holds the options of each."""

    effect: VerbEffect
    operands: list[Meaning] | None
    last: Meaning | None
    default: str | None
    implies: dict[str, str] | None
    input: Input | None
    prints: Output | None
    destroys: list[list[str]] = field(default_factory=list)
    replaced: dict[Option, Meaning] = field(default_factory=dict)

    def meanings_of(self, option: Option) -> tuple[Meaning, ...]:
        if option not in self.replaced:
            return option.meanings
        return (self.replaced[option],) * len(option.meanings)


def choose_use(command: Command) -> Use:
    grammar = command.grammar
    entry: Behaviour = grammar.program
    base = "execute" if command.unlisted_subcommand else entry.effect or "execute"
    use = Use(
        base, entry.operands, entry.last, entry.default, entry.implies, entry.input, entry.prints
    )
    if base == "destroy":
        use.destroys.append([])
    doubtful = command.is_open or command.unlisted_option is not None
    if grammar.forms and not command.unlisted_subcommand:
        _apply_forms(command, use, doubtful)
    if doubtful:
        use.prints = None
    return use


def _apply_forms(command: Command, use: Use, doubtful: bool) -> None:
    given = {each.option for each in command.given}
    forms = [form for form in command.grammar.forms if _applies(form, given, command)]
    effects = [compiled.form.effect for compiled in forms if compiled.form.effect]
    if effects:
        if doubtful:
            effects.append(use.effect)  # A word that we cannot read may undo what a form lowers.
        use.effect = max(effects, key=_STRICTNESS.index)
        spelled = [_selectors(f, given, command) for f in forms if f.form.effect == "destroy"]
        if use.effect != "destroy":
            use.destroys = []
        elif spelled:
            use.destroys = spelled
    for compiled in reversed(forms):
        form = compiled.form
        if form.operands is not None:
            use.operands, use.last = form.operands, None
        use.last = form.last or use.last
        use.replaced |= compiled.meanings
        for name in _FIELDS:
            if (value := getattr(form, name)) is not None:
                setattr(use, name, value)


def _applies(compiled: CompiledForm, given: set[Option | None], command: Command) -> bool:
    form, operands = compiled.form, command.operands
    return (
        (not compiled.when or not given.isdisjoint(compiled.when))
        and given.issuperset(compiled.when_all)
        and given.isdisjoint(compiled.unless)
        and (compiled.only is None or given <= compiled.only)
        and len(operands) >= form.min_operands
        and (form.max_operands is None or len(operands) <= form.max_operands)
        and (form.first is None or bool(operands and _matches(form.first, text_of(operands[0]))))
    )


def _selectors(compiled: CompiledForm, given: set[Option | None], command: Command) -> list[str]:
    options = [option for option in (*compiled.when, *compiled.when_all) if option in given]
    first = [text_of(command.operands[0])] if compiled.form.first is not None else []
    return [option.spellings[0] for option in options] + first


def operand_meanings(use: Use, count: int) -> list[Meaning]:
    if not use.operands:
        return ["text" if use.effect in ("execute", "destroy") else "execute"] * count
    meanings = (use.operands + use.operands[-1:] * count)[:count]
    if use.last and count > 1:
        meanings[-1] = use.last
    return meanings


def roles_of(meaning: Meaning, value: Value) -> Iterator[tuple[str, Value, bool]]:
    """The roles of a value, the part that each applies to, and whether they surely do."""
    if isinstance(meaning, str):
        yield meaning, value, True
        return
    text = text_of(value)
    if not isinstance(value, str) and value.below:
        text = f"{value.below[0]}/{HOLE}"
    for pattern, roles in meaning.items():
        if found := _matches(pattern, text):
            group = found.lastindex and found[1] is not None and text == text_of(value)
            yield roles, with_text(value, found[1]) if group else value, True
            return
        unpredictable = (
            not isinstance(value, str) and value.origin > Origin.NAME and not value.below
        )
        if unpredictable and roles != "text" and _could_match(pattern, text.partition(HOLE)[0]):
            yield roles, value, False
    yield "execute", value, True


def _matches(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.DOTALL)


def _could_match(pattern: str, start: str) -> bool:
    import regex  # Only this rare path needs partial matching, which `re` lacks.

    return regex.fullmatch(pattern, start, regex.DOTALL, partial=True) is not None
