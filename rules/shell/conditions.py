"""What `test`, `[` and `[[` look at or evaluate."""

from collections.abc import Sequence

from approvals.rules.model.access import LIST
from approvals.rules.model.values import Origin, Unresolved, Value, could_be_option
from approvals.rules.shell.words.expand import Expander

_FILE_TESTS = frozenset(f"-{letter}" for letter in "abcdefghkprsuwxGLNOS")
_FILE_COMPARISONS = frozenset({"-nt", "-ot", "-ef"})
_NUMBER_COMPARISONS = frozenset({"-eq", "-ne", "-lt", "-le", "-gt", "-ge"})
_BEFORE_UNARY = frozenset({"", "!", "(", "&&", "||", "-a", "-o"})
_OPERATORS = (
    _BEFORE_UNARY | _FILE_COMPARISONS | _NUMBER_COMPARISONS | {")", "]", "=", "==", "!=", "<", ">"}
)


def check_test(words: Sequence[Value], expander: Expander, *, compares_arithmetic: bool) -> None:
    """`[[` evaluates both sides of `-eq` as arithmetic; `test` finds operators in its values."""
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in _FILE_COMPARISONS or (word in _FILE_TESTS and before in _BEFORE_UNARY):
            for path in (before, after) if word in _FILE_COMPARISONS else (after,):
                if path not in _OPERATORS and path != "|":
                    expander.collector.add_path(LIST, path, expander.state.cwd, expander.text)
        elif word in _NUMBER_COMPARISONS and compares_arithmetic:
            expander.evaluate(before)
            expander.evaluate(after)
        elif word in ("-v", "-R"):
            check_name(after, expander)
        elif isinstance(word, Unresolved) and not compares_arithmetic and could_be_option(word):
            if word.splits and word.origin is Origin.DATA:
                note = "an unquoted word could make the test evaluate a subscript; quote it"
                expander.collector.add("execute", expander.text, note)
            elif after not in _OPERATORS and before in _BEFORE_UNARY:
                check_name(after, expander)


def check_name(name: Value, expander: Expander) -> None:
    """Bash evaluates the subscript in a variable's name."""
    if isinstance(name, Unresolved) or "[" in name:
        expander.evaluate(name)
