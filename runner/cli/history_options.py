"""What `suggest`, `policy diff` and `policy import` share."""

from pathlib import Path
from typing import Annotated

import typer

from approvals.runner.cli.output import confirm

From = Annotated[
    list[Path] | None,
    typer.Option(
        "--from",
        metavar="PATH",
        help="An export, a batch file, or transcripts; a file, a folder or `-`. Repeatable. "
        "[default: the audit]",
    ),
]
OfAudience = Annotated[
    str | None,
    typer.Option("--audience", metavar="NAME", help="Only its calls, and those that name none."),
]
Output = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write a policy file here.")
]


def write_policy(file: Path, text: str, *, yes: bool) -> None:
    if file.is_file():
        confirm(f"Replace {file}?", yes=yes)
    file.write_text(text, encoding="utf-8")
