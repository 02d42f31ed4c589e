"""The builtins that change the shell or run code. The rest, such as `echo`, are in the catalog."""

import os
from collections.abc import Callable

from approvals.rules.findings import PASS_THROUGH
from approvals.rules.invocations import note_command, run_script
from approvals.rules.paths import normalise, resolve
from approvals.rules.shell import assigning
from approvals.rules.shell.builtin import Builtin, Unreadable
from approvals.rules.shell.conditions import check_test
from approvals.rules.shell.flow import Flow, any_status
from approvals.rules.shell.state import UNKNOWN_ROW, State, union
from approvals.rules.shell.values import ANYTHING, Unresolved, Value, join, text_of

_FOLDER_STACK = "folder stack"
_STATE_CHANGING_TRAPS = frozenset({"DEBUG", "RETURN", "ERR", "CHLD", "SIGCHLD", "17", "20"})


def run_builtin(call: Builtin) -> Flow:
    call.command = note_command(call.shell.findings, call.name, call.words, call.site)
    try:
        return BUILTINS[call.name](call)
    except Unreadable as cause:
        call.shell.findings.add_unknown(call.site.text, str(cause))
        return call.done(prints=True)


def _cd(call: Builtin) -> Flow:
    words = [word for word in call.words if word not in ("-L", "-P", "-e", "--")]
    state = call.state
    if words in ([], ["-"]):
        words = list(state.row("OLDPWD" if words else "HOME")[:1])
    call.frame.printed.extend([ANYTHING] * ("-" in call.words))
    return _move(call, words[0] if len(words) == 1 else ANYTHING, state)


def _pushd(call: Builtin) -> Flow:
    state, words = call.state, call.words
    call.frame.printed.append(ANYTHING)
    if len(words) != 1 or text_of(words[0]).startswith(("-", "+")):
        return _move(call, ANYTHING, state.note(_FOLDER_STACK, UNKNOWN_ROW))
    stack = (state.cwd or ANYTHING, *state.variables.get(_FOLDER_STACK, ()))
    return _move(call, words[0], state.note(_FOLDER_STACK, stack))


def _popd(call: Builtin) -> Flow:
    stack = call.state.variables.get(_FOLDER_STACK, ())
    call.frame.printed.append(ANYTHING)
    if call.words or not stack:
        return _move(call, ANYTHING, call.state.note(_FOLDER_STACK, UNKNOWN_ROW))
    return _move(call, stack[0], call.state.note(_FOLDER_STACK, stack[1:]))


def _move(call: Builtin, target: Value, state: State) -> Flow:
    findings, cwd = call.shell.findings, state.cwd
    searches = "CDPATH" in state.variables or "CDPATH" in state.exported
    if (
        isinstance(target, Unresolved)
        or target.startswith("-")
        or (not target.startswith("/") and cwd is None)
        or (searches and target.partition("/")[0] not in ("", ".", ".."))
    ):
        return Flow([state.moved_to(None)], [call.state])
    findings.add_path(PASS_THROUGH, target or ".", cwd, call.site.text)
    folder = normalise(os.path.join(cwd or "/", target))
    real = findings.locate(target or ".", cwd)
    # After a link, `..` means one folder to `cd` and another to `cd -P`.
    if real is None or real != resolve(folder):
        return Flow([state.moved_to(None)], [call.state])
    sure = not findings.changes_files and os.path.isdir(real) and os.access(real, os.X_OK)
    physical = "-P" in call.words or "physical" in state.modes
    return Flow([state.moved_to(real if physical else folder)], [] if sure else [call.state])


def _pwd(call: Builtin) -> Flow:
    cwd = call.state.cwd
    call.frame.printed.append(cwd if cwd and not call.words else ANYTHING)
    return Flow([call.state], [call.state] * bool(call.words))


def _eval(call: Builtin) -> Flow:
    code = join(call.words[call.words[:1] == ["--"] :], " ")
    stdin = ANYTHING if isinstance(call.site.stdin, str) else call.site.stdin
    flow = call.shell.run_code(code, call.site.text, [call.state], call.frame._replace(stdin=stdin))
    call.frame.printed.append(ANYTHING)
    return (
        any_status([s.forgetting() for s in flow.either]) if isinstance(code, Unresolved) else flow
    )


def _source(call: Builtin) -> Flow:
    words = call.words[call.words[:1] == ["--"] :]
    if words and call.command:
        run_script(call.shell.findings, call.command, words, call.site)
    call.expander.state = call.state.forgetting(keep=("HOME", "PWD", "TMPDIR"))
    return call.done(prints=True)


def _prefix(call: Builtin) -> Flow:
    """`command`, `builtin` and `exec`: what follows is not looked up among the functions."""
    skipped = 0
    for word in call.words:
        if not (isinstance(word, str) and word.startswith("-") and len(word) > 1):
            break
        skipped += 1
        if word == "--":
            break
        if call.name == "command" and set(word[1:]) <= set("pvV") and set(word) & set("vV"):
            return call.done(prints=True)
        if (call.name, word) != ("command", "-p"):
            call.shell.findings.add_unknown(call.site.text, f"we do not follow `{word}` here")
            skipped += word.endswith("a")
            break
    words = call.words[skipped:]
    if not words:
        return call.done()
    site = call.site._replace(outer=call.command)
    flow = call.shell.run_words(words, call.expander, call.frame, site, functions=False)
    # `builtin ls` fails, and `command export a=$b` may have split its word.
    return Flow(flow.ok, union(flow.failed, [call.site.state]))


def _trap(call: Builtin) -> Flow:
    flags, words = call.options("lp")
    if len(words) > 1 and words[0] not in ("-", "") and not flags:
        signals = {text_of(word).upper() for word in words[1:]}
        if signals & _STATE_CHANGING_TRAPS or any(isinstance(w, Unresolved) for w in words[1:]):
            if not (isinstance(words[0], str) and _only_reports(words[0])):
                call.shell.findings.add_unknown(call.site.text, "this trap runs between commands")
        call.frame.process.traps.append((words[0], call.site.text))
    return call.done(prints=True)


def _only_reports(code: str) -> bool:
    """Whether a handler plainly leaves the shell's state alone."""
    commands = [command.split() for command in code.split(";")]
    return not set(code.replace(">&2", "")) & set("&|\n({[`") and all(
        words[:1] in ([], ["echo"], ["exit"]) for words in commands
    )


def _jump(call: Builtin) -> Flow:
    """`exit`, `return`, `break` and `continue`. Where they are misused, the script goes on."""
    frame, state = call.frame, call.state
    if call.name == "return":
        targets = [] if frame.returns is None else [frame.returns]
    else:
        targets = list(frame.loops[None if call.words else -1 :]) if call.name != "exit" else [[]]
    for target in targets:
        target[:] = union(target, [state])
    words = call.words
    is_plain = not words or (len(words) == 1 and _is_status(words[0]))
    if not is_plain:
        frame.process.aborted.append(state)
    return Flow([], []) if targets and is_plain else call.done()


def _is_status(word: Value) -> bool:
    return word.isdecimal() if isinstance(word, str) else not word.origin


def _test(call: Builtin) -> Flow:
    check_test(call.words, call.expander, compares_arithmetic=False)
    return call.done()


def _alias(call: Builtin) -> Flow:
    if any(isinstance(word, Unresolved) or "=" in word for word in call.words):
        raise Unreadable("an alias changes what later commands mean")
    return call.done(prints=True)


def _hash(call: Builtin) -> Flow:
    call.options("rlt")
    return call.done(prints=True)


def _unfollowed(call: Builtin) -> Flow:
    raise Unreadable(f"`{call.name}` can change or rerun other commands")


BUILTINS: dict[str, Callable[[Builtin], Flow]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "pwd": _pwd,
    ":": Builtin.done,
    "eval": _eval,
    "trap": _trap,
    "alias": _alias,
    "hash": _hash,
    "unset": assigning.unset,
    "read": assigning.read,
    "getopts": assigning.getopts,
    "printf": assigning.printf,
    "let": assigning.let,
    "wait": assigning.wait,
    "set": assigning.set_,
    "shopt": assigning.shopt,
    "shift": assigning.shift,
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("command", "builtin", "exec"), _prefix),
    **dict.fromkeys(("exit", "return", "break", "continue"), _jump),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("mapfile", "readarray"), assigning.mapfile),
    **dict.fromkeys(("declare", "typeset", "local", "export", "readonly"), assigning.declare),
    **dict.fromkeys(("enable", "fc", "bind", "complete", "compgen"), _unfollowed),
}
