"""Help pages in the usual Unix notation, where Typer's show Python types and cut summaries."""

import inspect
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand


class _PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_notation(p) for p in self.params if isinstance(p, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                sections["Arguments"].append((str(parameter.metavar), parameter.help or ""))
            elif row := parameter.get_help_record(ctx):
                sections["Options"].append(row)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def use_plain_help(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _PlainCommand
        summary = (inspect.getdoc(command.callback) or "").partition("\n")[0]
        command.short_help = summary.partition(". ")[0].removesuffix(".") + "."
    for group in app.registered_groups:
        if group.typer_instance:
            use_plain_help(group.typer_instance)


def _notation(argument: TyperArgument) -> str:
    name = str(argument.metavar) + ("" if argument.nargs == 1 else "...")
    return name if argument.required else f"[{name}]"
