"""The `approvals` command."""

import os
import sys
from importlib import import_module
from itertools import takewhile
from typing import Annotated

import typer

from approvals.policy.errors import PolicyError
from approvals.runner.cli.help_pages import use_plain_help
from approvals.runner.cli.options import Json
from approvals.runner.cli.output import print_error, print_json
from approvals.runner.errors import Failure

# Each command's module has an `app`. Only the one that is asked for is imported.
_MODULES = {
    "check": "check",
    "exec": "execute",
    "run": "run",
    "sessions": "sessions",
    "trust-verb": "grants",
    "list": "grants",
    "revoke": "grants",
    "audit": "audit",
    "suggest": "suggest",
    "policy": "policy",
    "hook": "hook",
    "serve": "serve",
    "doctor": "doctor",
}


def main() -> int:
    if sys.getfilesystemencoding() != "utf-8":  # Paths must be spelled as policy files spell them.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    arguments = sys.argv[1:]
    as_json = "--json" in takewhile(lambda word: word != "--", arguments)
    try:
        status = _build(arguments)(arguments, prog_name="approvals", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        message = error.format_message().removeprefix("Invalid value: ")
        print_error("usage", message, as_json=as_json)
        return 2
    except typer.Abort:
        print_error("aborted", "cancelled", as_json=as_json)
    except PolicyError as error:
        print_error("invalid_policy", str(error), as_json=as_json)
    except Failure as error:
        print_error(error.kind, str(error), as_json=as_json)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        print_error("system_error", f"{subject}{error.strerror or error}", as_json=as_json)
    except Exception as error:
        print_error("internal_error", f"{type(error).__name__}: {error}", as_json=as_json)
    else:
        return status if isinstance(status, int) else 0
    return 1


def _build(arguments: list[str]) -> typer.Typer:
    root = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
    root.callback(invoke_without_command=True)(_root)
    wanted = _MODULES.get(arguments[0]) if arguments else None
    for module in [wanted] if wanted else dict.fromkeys(_MODULES.values()):
        root.add_typer(import_module(f"{__name__}.{module}").app)
    use_plain_help(root)
    return root


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    as_json: Json = False,
) -> None:
    """Decide what an AI agent may do, by what each command or tool call would do."""
    if version:
        from importlib.metadata import version as installed_version

        number = installed_version("approvals-engine")
        if as_json:
            print_json({"version": number})
        else:
            print(f"approvals {number}")
        raise typer.Exit
    if as_json:
        raise typer.BadParameter("--json goes after a command, or with --version")
    if context.invoked_subcommand is None:
        print(context.get_help())
