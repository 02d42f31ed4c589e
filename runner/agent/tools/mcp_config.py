"""Reads the `mcpServers` file that most agents share."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationInfo, model_validator

from approvals.policy.documents import read_text
from approvals.policy.errors import PolicyError
from approvals.runner.agent.failures import misconfigured
from approvals.runner.agent.tools.toolbox import faults_of

# With no doubled or final underscore, `mcp__SERVER__TOOL` can name only one server.
_SERVER_NAME = re.compile(r"[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def _expanded(text: str, info: ValidationInfo) -> str:
    def value_of(variable: re.Match[str]) -> str:
        name, default = variable.groups()
        environ: Mapping[str, str] = info.context or {}
        if name not in environ and default is None:
            raise ValueError(f"the variable {name} is not set")
        return environ.get(name) or default or ""

    return _VARIABLE.sub(value_of, text)


Text = Annotated[str, AfterValidator(_expanded)]


class Server(BaseModel):
    """Other agents keep their own keys here too, so unknown ones are ignored."""

    command: Text | None = None
    args: list[Text] = []
    env: dict[str, Text] = {}
    cwd: Text = "."
    url: Text | None = None
    headers: dict[str, Text] = {}
    type: str | None = None
    disabled: bool = False

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either `command` or `url`")
        return self


class _File(BaseModel):
    servers: dict[str, Server] = Field(alias="mcpServers")


def read_servers(path: Path, environ: Mapping[str, str]) -> dict[str, Server]:
    try:
        servers = _File.model_validate(json.loads(read_text(path)), context=environ).servers
    except PolicyError as error:
        raise misconfigured(str(error)) from error
    except ValueError as error:
        raise misconfigured(f"{path}: {faults_of(error)}") from error
    for name in servers:
        if not _SERVER_NAME.fullmatch(name):
            raise misconfigured(
                f"{path}: rename the server `{name}`, using letters, digits, hyphens, "
                "and single underscores between them"
            )
    return {name: server for name, server in servers.items() if not server.disabled}
