"""Options that mean the same on every command."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from approvals.runner.cli.parameters import Option

Value = TypeVar("Value")


def parser(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Makes the message of a ValueError that of a usage error."""

    import typer

    def read(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return read


Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
Audience = Annotated[
    str | None, Option("--audience", metavar="NAME", help="Who asks. [default: personal]")
]
OfAudience = Annotated[str | None, Option("--audience", metavar="NAME", help="Only this audience.")]
OfRun = Annotated[str | None, Option("--run", metavar="NAME", help="Only this run.")]
Limit = Annotated[
    int, Option("--limit", metavar="N", min=1, max=10_000, help="How many of the latest.")
]
Policies = Annotated[
    list[str] | None,
    Option("--policy", metavar="FILE-OR-PRESET", help="Add a policy layer. Repeatable."),
]
Cwd = Annotated[Path | None, Option("--cwd", metavar="DIR", help="The folder that calls run in.")]
Workspace = Annotated[
    Path | None,
    Option(
        "--workspace",
        metavar="DIR",
        help="The project's folder. [default: the git work tree, else the working folder]",
    ),
]
Yolo = Annotated[
    bool,
    Option(
        "--yolo", envvar="APPROVALS_YOLO", help="Lift routine prompts; never a deny or a guard."
    ),
]
Unattended = Annotated[bool, Option("--unattended", help="Deny whatever would need approval.")]
Sandbox = Annotated[
    bool, Option("--sandbox", help="Have the kernel hold each shell command to the policy.")
]
Allow = Annotated[
    list[str] | None,
    Option(
        "--allow",
        metavar="GRANT",
        help="Pre-approve a verb, read:PATTERN, write:PATTERN, connect:HOST or tool:NAME. "
        "Repeatable.",
    ),
]
