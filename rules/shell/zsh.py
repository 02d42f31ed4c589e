"""What zsh, with its default options, does differently with the words and builtins of bash.

Whatever gives another result than bash's notes that, so that the text is walked as bash too.
"""

import re
from collections.abc import Callable, Sequence
from itertools import cycle

from approvals.rules.effects.collector import Collector
from approvals.rules.effects.state import UNKNOWN_ROW, Mode, Row, State, union
from approvals.rules.model.values import (
    ANY_WORDS,
    HOLE,
    Unresolved,
    Value,
    any_number_of,
    could_be_option,
    is_number,
    text_of,
)
from approvals.rules.shell.builtins import table
from approvals.rules.shell.builtins.call import Builtin, Unreadable
from approvals.rules.shell.flow import Flow, any_status
from approvals.rules.shell.words import globs
from approvals.rules.shell.words.expand import Expander, Piece
from approvals.rules.syntax.nodes import Parameter, Part, Script
from approvals.rules.syntax.scanner import scan
from approvals.rules.syntax.zsh import ZshScanner

_TIED = {name: name.upper() for name in ("path", "cdpath", "manpath")}
# zsh sets these itself, or does not heed what is assigned to them.
_SET_BY_ZSH = frozenset({*_TIED, "argv", "match", "MATCH", "pipestatus", "psvar", "fignore"})
_OWN_FOLDERS = frozenset({"PWD", "OLDPWD"})
# Assigning these changes what commands mean, or who runs them.
_LIVE = re.compile(
    r"(?:dis_)?(?:functions|[gs]?aliases)|commands|options|nameddirs|dirstack|argv|\w+_functions"
    r"|fpath|FPATH|module_path|MODULE_PATH|(?:READ)?NULLCMD|ARGV0|STTY|TMPPREFIX|PROMPT4"
    r"|histchars|HISTCHARS|E?[UG]ID|USERNAME|PIPESTATUS|BASH_SUBSHELL|EPOCHSECONDS"
)
_INTEGERS = frozenset(
    "COLUMNS LINES HISTSIZE SAVEHIST SHLVL KEYTIMEOUT LISTMAX LOGCHECK ERRNO ZLE_RPROMPT_INDENT "
    "TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT MBEGIN MEND".split()
)
_HOOKS = re.compile(
    r"chpwd|zshexit|TRAP\w+|command_not_found_handler|zsh_directory_name|more|less|pager"
)
_UNFOLLOWED = (
    "setopt unsetopt emulate zmodload autoload functions unfunction unhash disable r sched vared "
    "getln pushln integer float private zparseopts zformat zregexparse zstyle zcompile zle foreach"
).split()
# How many words of their own these take before a command.
_PREFIXES = {"noglob": 0, "nocorrect": 0, "-": 0, "repeat": 1}
# The letters of the options that mean something else.
_OTHER_OPTIONS = {"read": "einNptu", "set": "PT", "export": "np", "print": "vzsSPfRCx"}
_CONVERSION = re.compile(r"%%|%([^a-zA-Z%]*+)[hlL]?(.)")
_MOST_FOLDERS = 500


def entered(state: State) -> State:
    variables = {**state.variables, **dict.fromkeys(_SET_BY_ZSH, UNKNOWN_ROW)}
    return state._replace(variables=variables).with_mode(Mode.ZSH)


def parse(source: str, text: str, collector: Collector) -> tuple[Script, str | None]:
    scanner = ZshScanner(source, collector.budget)
    parsed = scan(scanner)
    collector.shells_differ |= scanner.differences.found
    if doubt := scanner.differences.doubt:
        collector.add("unknown", text, f"zsh and bash read `{doubt[:60]}` differently")
    return parsed


def check_function(name: str, collector: Collector) -> None:
    if _HOOKS.fullmatch(name):
        collector.add("unknown", name, "zsh calls a function of this name by itself")


class ZshExpander(Expander):
    _splits_next = True

    def set(self, name: str, row: Row, *, export: bool = False) -> None:
        if _LIVE.fullmatch(name):
            self.collector.add("unknown", self.text, f"in zsh, {name} changes what commands mean")
        if name in _TIED:
            super().set(_TIED[name], UNKNOWN_ROW)
        is_integer = name in _INTEGERS or f"integer {name}" in self.state.variables
        if is_integer and not all(map(is_number, row)):
            for value in row:
                self.evaluate(value)
            row = self._differs()
        if name in _SET_BY_ZSH or name in _OWN_FOLDERS:
            row = self._differs()
        super().set(name, row, export=export)

    def with_first(self, name: str, value: Value, *, append: bool) -> Row:
        if name in self.state.arrays:
            return self._differs()
        return super().with_first(name, value, append=append)

    def evaluate(self, expression: Value) -> None:
        """A variable that arithmetic makes is an integer, and evaluates what it is given later."""
        before = self.state.variables
        plain = Expander(self.collector, self.state, self.text, self._substitute, concurrent=False)
        plain.evaluate(expression)
        self.may_abort |= plain.may_abort
        self.state = plain.state
        for name, row in plain.state.variables.items() if plain.passed_through[1:] else ():
            if row is not before.get(name):
                self.state = self.state.note(f"integer {name}", ())
                if name in _TIED or _LIVE.fullmatch(name):
                    self.collector.add("unknown", self.text, f"in zsh, {name} is special")
        self.passed_through += plain.passed_through[1:]

    def _differs(self) -> Row:
        self.collector.shells_differ = True
        return UNKNOWN_ROW

    def _values(self, part: Part) -> tuple[Row, bool]:
        before = self.state
        row, separate = super()._values(part)
        self._splits_next = not isinstance(part, Parameter)
        if not isinstance(part, Parameter):
            return row, separate
        index = part.index.source if part.index else None
        is_array = part.name in before.arrays
        if part.prefix == "#" or part.name == "PIPESTATUS":
            return row, separate
        if (
            (is_array if index is None else index not in ("@", "*"))  # All of it, or from 1.
            or part.name == "0"  # In a function, its name.
            or (part.operator in ("-", "=", "+") and not before.row(part.name))  # It may be empty.
            or (part.operator and (index or part.name in ("@", "*")))
        ):
            return self._differs(), separate or not part.quoted
        if index == "@" and not row:  # What is not an array gives one empty word.
            return (Unresolved("", optional=True),), separate
        return row, separate

    def _split(self, value: Value, *, alone: bool) -> list[Piece | None]:
        """Only a substitution is split, and neither it nor a variable is a glob."""
        fields = super()._split(value, alone=alone)
        if isinstance(value, Unresolved) or not re.search(r"[\s*?\[]", value):
            return fields
        self._differs()
        return [Piece(ANY_WORDS, False) if self._splits_next else Piece(value, True)]

    def _glob(self, pieces: list[Piece]) -> Sequence[Value]:
        """`**/` stands for any number of folders."""
        if not any(not quoted and "**" in text_of(value) for value, quoted in pieces):
            return super()._glob(pieces)
        pattern = "".join(globs.quote(text_of(v)) if q else text_of(v) for v, q in pieces)
        start, stars, rest = pattern.partition("**/")
        if not stars:
            return super()._glob(pieces)
        self._differs()
        is_plain = start[-1:] in ("", "/") and not re.search(r"^$|/$|\*\*/|[\0\\]", rest)
        folders = self._folders(start) if is_plain and globs.outline(start) == start else None
        if folders is None:
            known = start[: start.rfind("/") + 1]
            return any_number_of(Unresolved(globs.outline(known) + HOLE))
        found: list[Value] = []
        for folder in folders:
            matches = super()._glob([Piece(folder, True), Piece(rest, False)])
            found += (path for path in matches if self._may_exist(path))
        return sorted(found, key=text_of) or [pattern]

    def _folders(self, top: str) -> list[str] | None:
        """None where there are too many, or the call may have made more."""
        disk, folders = self.collector.disk, [top]
        for folder in folders:
            real = disk.locate(folder or ".", self.state.cwd)
            if real is None or len(folders) > _MOST_FOLDERS:
                return None
            entries = disk.entries(real)
            for name in self.collector.changes.names_in(real) - entries.keys():
                if name == HOLE or self.collector.changes.names_in(f"{real}/{name}"):
                    return None
            folders += (
                f"{folder}{name}/"
                for name, entry in entries.items()
                if name[0] != "." and entry.is_dir(follow_symlinks=False)
            )
        return folders

    def _may_exist(self, path: Value) -> bool:
        if isinstance(path, Unresolved):
            return not globs.is_pattern(path.text)
        folder, _, name = path.rpartition("/")
        real = self.collector.disk.locate(folder + "/" if folder else ".", self.state.cwd) or ""
        is_new = name in self.collector.changes.names_in(real)
        return is_new or self.collector.disk.is_listed(f"{real}/{name}")


def _as_in_bash(call: Builtin) -> Flow:
    return table.BUILTINS[call.name](call)


def _unfollowed(call: Builtin) -> Flow:
    call.expander.collector.shells_differ = True
    raise Unreadable(f"we do not follow what zsh does with this `{call.name}`")


def _prefix(call: Builtin) -> Flow:
    words = call.words[_PREFIXES[call.name] :]
    with call.shell.deeper():
        call.shell.run_words(words, call.expander, call.frame, call.site, functions=True)
    return _unfollowed(call)


def _with_options(call: Builtin) -> Flow:
    for word in call.words:
        if word == "--":
            break
        text = text_of(word)
        if text.startswith(("-", "+")) and set(text) & set(_OTHER_OPTIONS[call.name]):
            return _unfollowed(call)
    return _print(call) if call.name == "print" else _as_in_bash(call)


def _print(call: Builtin) -> Flow:
    if any(isinstance(word, Unresolved) and could_be_option(word) for word in call.words[:2]):
        return _unfollowed(call)
    call.expander.collector.shells_differ = True
    return call.done(prints=True)


def _cd(call: Builtin) -> Flow:
    """`cd +1` goes to a folder on the stack."""
    if call.name == "chdir" or any(text_of(word).startswith("+") for word in call.words):
        table.BUILTINS["cd"](call)
        return _unfollowed(call)
    return _as_in_bash(call)


def _declare(call: Builtin) -> Flow:
    """In a function, `readonly` makes a local and `typeset -x` does not."""
    exports = any(re.fullmatch(r"-\w*x\w*", text_of(word)) for word in call.words)
    if call.frame.returns is not None and (call.name == "readonly" or exports):
        return _unfollowed(call)
    return _as_in_bash(call)


def _eval(call: Builtin) -> Flow:
    """An error, such as a glob with no match, ends it at any point."""
    call.expander.collector.shells_differ = True
    states = union([call.state], _as_in_bash(call).either)
    return any_status([state.forgetting().moved_to(None) for state in states])


def _command(call: Builtin) -> Flow:
    """`command` skips builtins, and `exec` finds functions."""
    before, names = call.state, {text_of(word) for word in call.words[:2]}
    if call.name == "exec" and names & before.functions.keys():
        return _unfollowed(call)
    flow = _as_in_bash(call)
    return any_status(union(flow.either, [before])) if call.name == "command" else flow


def _counted(call: Builtin) -> Flow:
    """Its count is arithmetic, and a function's `break` reaches its caller's loop."""
    in_function = call.frame.returns is not None
    if call.name in ("break", "continue") and in_function and (call.words or not call.frame.loops):
        return _unfollowed(call)
    for word in call.words:
        if call.name == "shift" and not is_number(word):
            return _unfollowed(call)
        call.expander.evaluate(word)
    return _as_in_bash(call)


def _printf(call: Builtin) -> Flow:
    """What it prints as a number is arithmetic."""
    words = call.words[2:] if call.words[:1] in (["-v"], ("-v",)) else call.operands
    layout, *values = words or [""]
    conversions = [found for found in _CONVERSION.finditer(text_of(layout)) if found[2]]
    is_text = [found[2] in "sbqc" for found in conversions]
    in_order = isinstance(layout, str) and not any(set(c[1]) & set("*$") for c in conversions)
    if not in_order or (not all(is_text) and any(_may_split(value) for value in values[:-1])):
        is_text = [False]
    for position, (value, as_text) in enumerate(zip(values, cycle(is_text))):
        may_shift = position == len(values) - 1 and _may_split(value) and not all(is_text)
        if may_shift or not as_text:
            call.expander.evaluate(value)
    return _as_in_bash(call)


def _may_split(value: Value) -> bool:
    return isinstance(value, Unresolved) and value.splits


def _test(call: Builtin) -> Flow:
    for word, after in zip(call.words, call.words[1:], strict=False):
        if word == "-t":
            call.expander.evaluate(after)
    return _as_in_bash(call)


def _trap(call: Builtin) -> Flow:
    """A function's exit trap runs when the function returns."""
    if call.frame.returns is not None or {"ZERR", "SIGZERR"} & set(call.words):
        return _unfollowed(call)
    return _as_in_bash(call)


def _hash(call: Builtin) -> Flow:
    if any(isinstance(word, Unresolved) or "=" in word for word in call.words):
        return _unfollowed(call)
    return _as_in_bash(call)


def _may_not_assign(call: Builtin) -> Flow:
    """zsh lacks it, so a variable keeps what the script gave it before."""
    if not call.state.variables.keys().isdisjoint(map(text_of, call.words)):
        call.expander.collector.shells_differ = True
        return any_status([call.state])
    return _as_in_bash(call)


BUILTINS: dict[str, Callable[[Builtin], Flow]] = {
    **table.BUILTINS,
    **dict.fromkeys(_UNFOLLOWED, _unfollowed),
    **dict.fromkeys(_PREFIXES, _prefix),
    **dict.fromkeys(_OTHER_OPTIONS, _with_options),
    **dict.fromkeys(("cd", "chdir"), _cd),
    **dict.fromkeys(("declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("command", "exec"), _command),
    **dict.fromkeys(("exit", "return", "break", "continue", "shift"), _counted),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("mapfile", "readarray"), _may_not_assign),
    "eval": _eval,
    "printf": _printf,
    "trap": _trap,
    "hash": _hash,
}
