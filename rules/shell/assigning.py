"""The builtins that set variables."""

import re
from collections.abc import Iterable

from approvals.rules.shell.builtin import Builtin, Unreadable, split_assignment, variable_name
from approvals.rules.shell.flow import Flow
from approvals.rules.shell.site import OWN_SCRIPT
from approvals.rules.shell.state import UNKNOWN_ROW, Row
from approvals.rules.shell.values import Unresolved, text_of

_HARMLESS_SETTINGS = frozenset(
    {"errexit", "nounset", "pipefail", "xtrace", "verbose", "noclobber", "errtrace", "functrace"}
    | {"monitor", "notify", "hashall"}
)
_SETTINGS = {
    **dict.fromkeys(("a", "allexport"), "allexport"),
    **dict.fromkeys(("f", "noglob"), "globs"),
    **dict.fromkeys(("P", "physical"), "physical"),
}
_HARMLESS_OPTIONS = frozenset({"inherit_errexit", "nocasematch", "checkwinsize", "histappend"})
_USAGE_ERROR = re.compile(r"-[^v\0-]|--[^\0]")
_GLOB_OPTIONS = frozenset({"nullglob", "dotglob", "globstar", "nocaseglob"})


def declare(call: Builtin) -> Flow:
    """Also `local`, `export` and `readonly`."""
    flags, words = call.options("aAgprxlu" + "n" * (call.name == "export"))
    if not words:
        call.executes("it prints the environment, which holds secrets")
    in_function = call.frame.returns is not None
    is_local = in_function and call.name in ("local", "declare", "typeset") and "g" not in flags
    # `local` outside a function fails, and `-g` may reach past a local of the same name.
    may_miss = (call.name == "local" and not in_function) or (in_function and "g" in flags)
    exports = "x" in flags or call.name == "export"
    for word in words if "p" not in flags or call.name in ("export", "readonly") else ():
        name, value = split_assignment(word)
        if value is not None and _may_be_array_text(call, name, text_of(value), flags.keys()):
            raise Unreadable("bash would expand the value again, as an array")
        if is_local:
            call.expander.state = call.shell.functions.make_local(name, call.state)
        if may_miss or flags.keys() & set("Alun"):
            call.assign(name, UNKNOWN_ROW, export=exports)
        elif value is not None:
            call.assign(name, (value, *call.state.variables.get(name, ())[1:]), export=exports)
        elif is_local:
            call.assign(name, UNKNOWN_ROW if name in call.state.variables else (), export=exports)
        elif exports and name in call.state.variables:
            call.assign(name, call.state.row(name), export=True)
        elif exports:
            call.expander.state = call.state._replace(exported=call.state.exported | {name})
        if call.name == "readonly" or flags.keys() & set("rAlun") or may_miss:
            call.expander.state = call.state._replace(pinned=call.state.pinned | {name})
    return call.done(prints="p" in flags)


def unset(call: Builtin) -> Flow:
    flags, words = call.options("fv")
    for name in map(variable_name, words):
        if name in call.state.functions and "v" not in flags:
            if "f" not in flags:
                raise Unreadable("it may remove a function or a variable")
            functions = {key: kept for key, kept in call.state.functions.items() if key != name}
            call.expander.state = call.state._replace(functions=functions)
        elif "f" not in flags:
            # In a function, it may uncover a caller's variable of that name.
            call.assign(name, () if call.frame.returns is None else UNKNOWN_ROW)
    return call.done()


def read(call: Builtin) -> Flow:
    flags, names = call.options("ers", valued="adinNptu")
    stdin = _consume_input(call)
    whole_lines = flags.keys() <= {"r", "d"} and not flags.get("d") and len(names) == 1
    separators = call.state.variables.get("IFS", ())
    row: Row = UNKNOWN_ROW
    if whole_lines and separators in ((), ("",)) and stdin and stdin.below:
        row = (stdin,)
    for name in (*names, *filter(None, [flags.get("a")])):
        call.assign(name, row)
    return call.done()


def mapfile(call: Builtin) -> Flow:
    flags, names = call.options("t", valued="dnOsu")
    stdin = _consume_input(call)
    bounded = flags.keys() == {"t"} and stdin and stdin.below
    call.assign(
        names[0] if names else "MAPFILE", (stdin, stdin) if stdin and bounded else UNKNOWN_ROW
    )
    return call.done()


def getopts(call: Builtin) -> Flow:
    _, words = call.options("")
    for name in words[1:2]:
        call.assign(name, UNKNOWN_ROW)
    return call.done()


def printf(call: Builtin) -> Flow:
    # Any other option is a usage error, as in `printf '---\n'`.
    first = text_of(call.words[0]) if call.words else ""
    flags, words = call.options("", valued="v") if not _USAGE_ERROR.match(first) else ({}, [])
    if "v" in flags:
        call.assign(flags["v"], UNKNOWN_ROW)
    if words and (
        isinstance(words[0], Unresolved) or re.search(r"%[^a-zA-Z%]*[hjlLtz]*n", words[0])
    ):
        for name in words[1:]:  # `%n` assigns to the variable that its argument names.
            if isinstance(name, Unresolved) or name.isidentifier():
                call.assign(name, UNKNOWN_ROW)
    return call.done(prints=True)


def let(call: Builtin) -> Flow:
    for expression in call.words:
        call.expander.evaluate(expression)
    return call.done()


def wait(call: Builtin) -> Flow:
    call.options("fn")
    return call.done()


def set_(call: Builtin) -> Flow:
    words = list(call.words)
    if not words:
        call.executes("it prints the environment, which holds secrets")
    while words and text_of(words[0]).startswith(("-", "+", "\0")) and words[0] != "--":
        word = words.pop(0)
        if isinstance(word, Unresolved) or len(word) == 1:
            raise Unreadable("we cannot tell which shell options it sets")
        for letter in word[1:]:
            setting = text_of(words.pop(0)) if letter == "o" and words else letter
            if setting in _SETTINGS:
                call.expander.state = call.state.with_mode(_SETTINGS[setting])
            elif setting not in _HARMLESS_SETTINGS and setting not in set("euxvCETmbho"):
                raise Unreadable(f"we do not follow the shell option `{setting}`")
    if words:
        call.expander.state = call.state.note("@", tuple(words[words[0] == "--" :]))
    return call.done(prints=True)


def shopt(call: Builtin) -> Flow:
    flags, names = call.options("supq")
    for name in names if flags.keys() & {"s", "u"} else ():
        if name in _GLOB_OPTIONS:
            call.expander.state = call.state.with_mode("globs")
        elif name not in _HARMLESS_OPTIONS:
            raise Unreadable(f"we do not follow the shell option `{text_of(name)}`")
    return call.done(prints=True)


def shift(call: Builtin) -> Flow:
    row, count = call.state.row("@"), text_of(call.words[0]) if call.words else "1"
    if len(call.words) > 1 or not count.isdecimal() or not all(isinstance(v, str) for v in row):
        row = UNKNOWN_ROW
    elif int(count[:9]) <= len(row):
        row = row[int(count) :]
    call.expander.state = call.state.note("@", row)
    return call.done()


def _may_be_array_text(call: Builtin, name: str, value: str, flags: Iterable[str]) -> bool:
    is_array = len(call.state.variables.get(name, ())) > 1 or bool({"a", "A"} & set(flags))
    return value.startswith("(") or (is_array and value.startswith("\0"))


def _consume_input(call: Builtin) -> Unresolved | None:
    stdin = call.site.stdin
    if stdin is OWN_SCRIPT:
        raise Unreadable("it takes lines out of the script that is being read")
    return stdin if isinstance(stdin, Unresolved) and not call.shell.findings.moves_stdin else None
