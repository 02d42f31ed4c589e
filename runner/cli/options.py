"""Options that mean the same on every command."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Audience = Annotated[
    str | None, typer.Option("--audience", metavar="NAME", help="Who asks. [default: personal]")
]
Policies = Annotated[
    list[str] | None,
    typer.Option("--policy", metavar="FILE-OR-PRESET", help="Add a policy layer. Repeatable."),
]
Cwd = Annotated[
    Path | None, typer.Option("--cwd", metavar="DIR", help="The folder that calls run in.")
]
Workspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace", metavar="DIR", help="[default: the git work tree, else the folder]"
    ),
]
Yolo = Annotated[
    bool,
    typer.Option(
        "--yolo", envvar="APPROVALS_YOLO", help="Lift routine prompts; never a deny or a guard."
    ),
]
Unattended = Annotated[
    bool, typer.Option("--unattended", help="Deny whatever would need approval.")
]
Sandbox = Annotated[
    bool, typer.Option("--sandbox", help="Have the kernel hold each shell command to the policy.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option(
        "--allow",
        metavar="GRANT",
        help="Pre-approve a verb, read:PATTERN, write:PATTERN, connect:HOST or tool:NAME. "
        "Repeatable.",
    ),
]
