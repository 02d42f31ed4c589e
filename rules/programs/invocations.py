"""Notes that a command runs, so that rules on its phrase can find it."""

import shlex
from collections.abc import Sequence

from approvals.rules.commands.argv import Command, read_command
from approvals.rules.commands.verbs import verb_of
from approvals.rules.effects.collector import READ, Findings
from approvals.rules.effects.site import Site
from approvals.rules.model.values import Value, text_of

# No variable can change which code these run.
_BUILT_INTO_BASH = frozenset({"echo", "true", "false", "type", "kill", "umask", "ulimit"})


def note_command(findings: Findings, program: str, words: Sequence[Value], site: Site) -> Command:
    findings.budget.spend(len(words) // 8)
    command = read_command(program, words, findings.catalog)
    command.text, command.cwd, command.outer = site.text, site.state.cwd, site.outer
    command.verb_prefix = site.verb_prefix
    if program not in _BUILT_INTO_BASH or site.outer:
        command.variables = site.state.risky
    if site.outer and site.outer.inner is None:
        site.outer.inner = command
    findings.commands.append(command)
    return command


def run_script(findings: Findings, command: Command, words: Sequence[Value], site: Site) -> None:
    """`words` are a file of code that `command` runs, and its arguments."""
    script = text_of(words[0])
    real = findings.locate(script, command.cwd)
    findings.add_path(READ, words[0], command.cwd, site.text, command)
    if real is None or real.startswith(("/dev/", "/proc/")):
        findings.add_unknown(site.text, "the script is known only at run time")
        return
    # After an unlisted option, this word may be its value and a later one the script.
    if command.unlisted_option is None and not command.is_open:
        command.script = real
    findings.add("execute", f"{verb_of(command)} {shlex.quote(script)}", site.text, command)
    # So that a rule against `deploy.sh` also refuses `bash deploy.sh`.
    note_command(findings, real, words[1:], site._replace(outer=None))
