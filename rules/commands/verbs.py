"""Names a command by its verb: the words that a person would grant."""

import re
import shlex

from approvals.rules.commands.command import Command
from approvals.rules.commands.grammar import UNKNOWN_PROGRAM
from approvals.rules.model.values import Unresolved, text_of

_LOOKS_LIKE_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,24}")


def verb_of(command: Command, operands: int = 0) -> str:
    argv = command.argv
    words, sure = [argv.typed, *argv.subcommands], argv.sure_operands
    if argv.grammar is UNKNOWN_PROGRAM or argv.unlisted_subcommand:
        is_word = bool(sure) and _LOOKS_LIKE_SUBCOMMAND.fullmatch(text_of(sure[0]))
        operands = 1 if is_word and not command.verb_prefix.endswith(" ") else 0
    for operand in sure[:operands]:
        if isinstance(operand, Unresolved) or "*" in operand:
            break
        words.append(operand)
    return command.verb_prefix + shlex.join(words)
