"""A catalog entry, compiled for reading arguments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from approvals.policy.catalog.entries import WRAPPER_ROLES, Form, Meaning, Program, spellings_in
from approvals.policy.catalog.lookup import Catalog, NameTable

_ENDS_OPTIONS = WRAPPER_ROLES | {"script", "shell"}
_ONLY_READ = {"text", "list", "list-tree", "read", "read?", "read-tree", "read-follow"}


@dataclass(frozen=True, eq=False, slots=True)
class Option:
    """Compared by identity: `git -C` and `git branch -C` are different options.

    `roles` include those that only a form gives it.
    """

    spellings: tuple[str, ...]
    meanings: tuple[Meaning, ...]
    roles: frozenset[str]


@dataclass(frozen=True, slots=True)
class CompiledForm:
    form: Form
    when: tuple[Option, ...]
    when_all: tuple[Option, ...]
    unless: frozenset[Option]
    only: frozenset[Option] | None
    meanings: dict[Option, Meaning]


def roles_in(meanings: Iterable[Meaning | None]) -> frozenset[str]:
    texts = (m.values() if isinstance(m, dict) else [m or ""] for m in meanings)
    return frozenset(role for group in texts for text in group for role in text.split())


class Grammar:
    def __init__(self, program: Program, parent: "Grammar | None" = None) -> None:
        self.program = program
        self.options: dict[str, Option] = dict(parent.passed_on) if parent else {}
        self.optional: set[str] = set(parent.optional & self.options.keys()) if parent else set()
        inherited = dict(self.options)
        for spelling, is_optional, option in _declared(program):
            self.options[spelling] = option
            (self.optional.add if is_optional else self.optional.discard)(spelling)
        behaviours = (program, *program.forms)
        operands = [m for b in behaviours for m in (*(b.operands or ()), b.last) if m]
        self.takes_operands = bool(operands)
        self.operand_roles = roles_in(operands)
        self.passed_on: dict[str, Option] = (
            self.options if program.inherit or self.takes_operands else inherited
        )
        self.hands_on = bool(self.operand_roles & _ENDS_OPTIONS)
        self.options_first = (
            self.hands_on if program.options_first is None else program.options_first
        )
        self.clusters: bool = program.clusters and (parent.clusters if parent else True)
        self.info: set[str] = set(spellings_in(program.info))
        self.info |= parent.info & {"--help"} if parent else set()
        self.above: dict[str, str] = (
            {**parent.above, **(parent.program.implies or {})} if parent else {}
        )
        self.forms = [self._compile(form) for form in program.forms]
        self._names = NameTable(program.subcommands.items())
        self._children: dict[int, Grammar] = {}

    def subcommand(self, word: str) -> "tuple[str, Grammar] | None":
        found = self._names.find(word)
        return (found[0], self._child(found[1])) if found else None

    @cached_property
    def unlisted(self) -> "Grammar":
        """For the words after a subcommand that the catalog does not list."""
        return Grammar(_UNKNOWN, self)

    @cached_property
    def can_destroy(self) -> bool:
        """Whether some option or subcommand would make this command a `destroy`."""
        program = self.program
        return (
            program.language == "find"
            or any(form.effect == "destroy" for form in (program, *program.forms))
            or any("destroy" in option.roles for option in self.options.values())
            or "destroy" in self.operand_roles
            or any(self._child(child).can_destroy for child in program.subcommands.values())
        )

    @cached_property
    def can_do_more(self) -> bool:
        """Whether some option would make this command do more than read."""
        meanings = [m for form in self.program.forms for m in (*(form.operands or ()), form.last)]
        roles = roles_in(meanings).union(*(option.roles for option in self.options.values()))
        return any(form.effect for form in self.program.forms) or not roles <= _ONLY_READ

    def _child(self, program: Program) -> "Grammar":
        if id(program) not in self._children:
            self._children[id(program)] = Grammar(program, self)
        return self._children[id(program)]

    def _compile(self, form: Form) -> CompiledForm:
        def named(spellings: str) -> tuple[Option, ...]:
            # An undeclared option is never given, so it stands in as one that matches nothing.
            return tuple(
                self.options.get(spelling) or Option((spelling,), (), frozenset())
                for spelling in spellings_in(spellings)
            )

        only = None if form.only is None else frozenset(named(form.only))
        unless = frozenset(named(form.unless))
        meanings = {option: m for groups, m in form.options.items() for option in named(groups)}
        return CompiledForm(form, named(form.when), named(form.when_all), unless, only, meanings)


def _declared(program: Program) -> Iterator[tuple[str, bool, Option]]:
    in_forms = [(spellings_in(g), m) for form in program.forms for g, m in form.options.items()]
    for groups, meaning in ((program.flags, []), *program.options.items()):
        meanings = tuple(meaning) if isinstance(meaning, list) else (meaning,)
        for group in groups.split():
            spellings = tuple(spellings_in(group))
            others = [m for names, m in in_forms if not set(names).isdisjoint(spellings)]
            option = Option(spellings, meanings, roles_in([*meanings, *others]))
            for spelling in group.split("|"):
                yield spelling.removesuffix("?"), spelling.endswith("?"), option


_UNKNOWN = Program()
UNKNOWN_PROGRAM = Grammar(_UNKNOWN)
_COMPILED: dict[int, Grammar] = {}


@lru_cache(maxsize=4096)
def grammar_of(catalog: Catalog, program: str) -> tuple[str, Grammar]:
    """The program's first name, and its grammar."""
    found = catalog.find(program)
    if found is None:
        return program, UNKNOWN_PROGRAM
    name, entry = found
    if id(entry) not in _COMPILED:
        _COMPILED[id(entry)] = Grammar(entry)  # The grammar keeps the entry, and so its id, alive.
    return name, _COMPILED[id(entry)]
