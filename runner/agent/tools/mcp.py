"""Connects to an MCP server, and offers its tools as `mcp__SERVER__TOOL`."""

import asyncio
import json
import os
import re
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent

from approvals.runner.agent.failures import RunFailure, root_cause
from approvals.runner.agent.journal import Journal
from approvals.runner.agent.tools.mcp_config import Server
from approvals.runner.agent.tools.tool import Permit, Tool, ToolError

_SECONDS_TO_START = 60
_SECONDS_FOR_A_CALL = 600
_LONGEST_NAME = 64  # Providers refuse a longer one.


async def connect(
    name: str, server: Server, cwd: str, journal: Journal, stack: AsyncExitStack
) -> list[Tool]:
    """The server runs until `stack` is closed."""
    log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    try:
        async with asyncio.timeout(_SECONDS_TO_START):
            transport = await _transport(server, cwd, log, stack)
            client = await stack.enter_async_context(Client(transport))
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
    except Exception as error:
        log.seek(0)
        last_words = log.read().strip().rpartition("\n")[2][-300:]
        message = f"the MCP server `{name}` did not start: {_said(error)}. {last_words}"
        raise RunFailure("infra", "mcp_unavailable", message.strip()) from error
    tools: dict[str, Tool] = {}
    for each in listed:
        full = f"mcp__{name}__{re.sub(r'[^A-Za-z0-9_-]', '_', each.name)}"
        if full in tools or len(full) > _LONGEST_NAME:
            journal.notice(f"`{full}` is left out: its name is too long, or taken")
        else:
            call = partial(_call, client, each.name)
            tools[full] = Tool(full, each.description or "", each.input_schema, dict, call)
    return list(tools.values())


async def _transport(server: Server, cwd: str, log: TextIO, stack: AsyncExitStack) -> Any:
    if server.url and server.type == "sse":
        return sse_client(server.url, server.headers)
    if server.url:
        http = httpx2.AsyncClient(headers=server.headers, timeout=_SECONDS_FOR_A_CALL)
        return streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
    parameters = StdioServerParameters(
        command=server.command or "",
        args=server.args,
        env=server.env,
        cwd=os.path.join(cwd, server.cwd),
    )
    return stdio_client(parameters, log)


async def _call(client: Client, name: str, permit: Permit, given: dict[str, Any]) -> str:
    try:
        result = await client.call_tool(name, given, _SECONDS_FOR_A_CALL)
    except Exception as error:
        raise ToolError(f"The MCP server failed: {_said(error)}") from error
    parts = [
        part.text if isinstance(part, TextContent) else f"[{part.type} content is left out.]"
        for part in result.content
    ]
    text = permit.journal.secrets.hide("\n".join(parts) or json.dumps(result.structured_content))
    if result.is_error:
        raise ToolError(text)
    return text


def _said(error: Exception) -> str:
    cause = root_cause(error)
    return str(cause) or type(cause).__name__
