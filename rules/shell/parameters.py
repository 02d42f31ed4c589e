"""The values of `$name` and `${…}`."""

from typing import Protocol

from approvals.rules.findings import Findings
from approvals.rules.shell import globs
from approvals.rules.shell.state import UNKNOWN_ROW, Row, State
from approvals.rules.shell.syntax import Parameter, Text, Word
from approvals.rules.shell.values import NUMBER, Origin, Unresolved, Value, is_number, join

_LONGEST_TRIMMED = 1_000


class Scope(Protocol):
    findings: Findings
    state: State
    text: str
    may_abort: bool

    def string(self, word: Word) -> Value: ...
    def evaluate(self, expression: Value) -> None: ...
    def set(self, name: str, row: Row) -> None: ...


def expand_parameter(parameter: Parameter, scope: Scope) -> tuple[Row, bool]:
    """The values, and whether each is a word of its own even in quotes, as for `"$@"`."""
    name, operator = parameter.name, parameter.operator
    index = parameter.index.source if parameter.index else None
    separate = "@" in (name, index) or (parameter.prefix == "!" and operator == "@")
    row = _select(parameter, index, scope) if name else UNKNOWN_ROW
    before = scope.state
    argument = scope.string(parameter.argument) if parameter.argument else ""
    if scope.state is not before:
        scope.state = _either(before, scope.state)
    if parameter.prefix == "!":
        if not (index in ("@", "*") or (operator in ("@", "*") and not argument)):
            for value in row:
                scope.evaluate(value)  # The name may hold a subscript.
            if "=" in operator:
                scope.findings.add_unknown(
                    scope.text, "it assigns to a variable that we cannot name"
                )
        row = UNKNOWN_ROW
    scope.may_abort |= not name or bool(parameter.prefix == "!" or (argument and not operator))
    if parameter.prefix == "#":
        return (NUMBER,), False
    if operator == "@" and argument == "P":
        scope.findings.add_unknown(scope.text, "`@P` runs the substitutions in a variable's text")
    if operator == ":":
        scope.evaluate(argument)
    if operator in ("@", ":", "*"):
        scope.may_abort = True
    if operator and name:
        row = _operate(parameter, row, argument, scope)
    if "*" in (name, index) and parameter.quoted:
        return (join(row, " ") if "IFS" not in scope.state.variables else UNKNOWN_ROW[0],), False
    return row, separate


def _select(parameter: Parameter, index: str | None, scope: Scope) -> Row:
    name, state = parameter.name, scope.state
    if name in ("@", "*"):
        return state.row("@")
    if name.isdigit() and name.strip("0"):
        return _element(state.row("@"), int(name[:9]) - 1)
    row = state.row(name)
    if index in ("@", "*"):
        return row
    if parameter.index is None:
        return row[:1]
    subscript = scope.string(parameter.index)
    scope.evaluate(subscript)
    if (
        isinstance(subscript, str)
        and subscript.isdecimal()
        and str(int(subscript[:9])) == subscript
    ):
        return _element(row, int(subscript))
    scope.may_abort = True
    return (NUMBER,) if row and all(map(is_number, row)) else UNKNOWN_ROW


def _element(row: Row, position: int) -> Row:
    """After a value that may be several words, or none, positions are uncertain."""
    for value in row[: position + 1]:
        if isinstance(value, Unresolved) and (value.splits or (value.below and position)):
            return (value,) if len(set(row)) == 1 else UNKNOWN_ROW
    return row[position : position + 1]


def _operate(parameter: Parameter, row: Row, argument: Value, scope: Scope) -> Row:
    operator = parameter.operator
    value = row[0] if row else ""
    action = operator.removeprefix(":")
    if action in ("-", "=", "?", "+") and len(row) < 2:
        if isinstance(value, Unresolved):
            result = _blend(value, "" if action == "?" else argument)
        elif bool(value if operator.startswith(":") else row) != (action == "+"):
            return row if action != "+" else ()
        else:
            result = argument if _is_plain(parameter) else UNKNOWN_ROW[0]
        if action == "=":
            scope.may_abort |= not parameter.name.isidentifier()
            scope.set(parameter.name, UNKNOWN_ROW if parameter.index else (result,))
        return (result,)
    if operator in ("#", "##", "%", "%%") and (pattern := _pattern(parameter)) is not None:
        known = [v for v in row if isinstance(v, str) and len(v) <= _LONGEST_TRIMMED]
        if len(known) == len(row):
            scope.findings.budget.spend(sum(map(len, known)) // 10)
            return tuple(_trim(value, operator, pattern) for value in known)
    return UNKNOWN_ROW


def _blend(value: Unresolved, alternative: Value) -> Value:
    """One of the two, and only the run will tell which."""
    if alternative == "" or (is_number(alternative) and value.origin is not Origin.NAME):
        return value if value.text == "\0" and not value.below else UNKNOWN_ROW[0]
    return UNKNOWN_ROW[0]


def _is_plain(parameter: Parameter) -> bool:
    """Whether the argument splits as a variable's value would: quotes in it would change that."""
    parts = parameter.argument.parts if parameter.argument else []
    if parameter.quoted:
        return all(isinstance(part, Text) for part in parts) and not (
            parameter.argument and "\\" in parameter.argument.source
        )
    return all(isinstance(part, Text) and not part.quoted for part in parts)


def _pattern(parameter: Parameter) -> str | None:
    parts = parameter.argument.parts if parameter.argument else []
    texts = [part for part in parts if isinstance(part, Text)]
    pattern = "".join(globs.quote(t.value) if t.quoted else t.value for t in texts)
    return pattern if len(texts) == len(parts) and not set(pattern) & set("[(~") else None


def _trim(value: str, operator: str, pattern: str) -> str:
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        dropped, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
        if globs.matcher(pattern).match(dropped):
            return kept
    return value


def _either(before: State, after: State) -> State:
    """An argument is expanded only sometimes, so what it assigns is uncertain."""
    for name, row in after.variables.items():
        if before.variables.get(name) != row:
            after = after.assign(name, UNKNOWN_ROW)
    return after
