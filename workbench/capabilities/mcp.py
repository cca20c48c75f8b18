"""mcp.SERVER.TOOL: the granted tools of an MCP server."""

import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from workbench.base.json_values import encode
from workbench.base.redaction import credentials_in, redacted
from workbench.capabilities.http_client import Network, silence_libraries
from workbench.capabilities.provider import McpGrant, NothingDone, Plan, granted
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Denied, missing_extra
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

SECONDS = 60
# pydantic quotes the start and the end of a value that it refuses, and a part of a secret would not be recognised.
QUOTED_VALUE = re.compile(r"input_value=.*, (?=input_type=)")


def plan(space: Workspace, routine: str, name: str, arguments: Any) -> Plan:
    grant, tool, secrets = granted_tool(space, routine, name)
    if not isinstance(arguments, dict):
        raise CapabilityError("invalid_input", f"{name} takes an object of arguments.")

    def carry_out() -> Any:
        try:
            return secrets.scrub(_call(space, grant, secrets, tool, arguments))
        except CapabilityError as error:
            message = secrets.scrub(QUOTED_VALUE.sub("", error.message))
            error.message = redacted(message, credentials_in([*grant.command, grant.url or ""], grant.env))[-2000:]
            raise error from None

    return Plan(f"{grant.name} {tool}", tool not in grant.read_tools, carry_out)


def granted_tool(space: Workspace, routine: str, name: str) -> tuple[McpGrant, str, Secrets]:
    """Raises Denied."""
    server, _, tool = name.removeprefix("mcp.").partition(".")
    command = f"workbench grant mcp {server} --tool {tool} -- COMMAND"
    grant = granted(space, routine, McpGrant, server, command)
    if tool not in grant.tools + grant.read_tools:
        raise Denied(
            f"The mcp grant {server!r} does not name the tool {tool!r}. Grant it again with --tool {tool} too."
        )
    return grant, tool, Secrets(grant.variables(), server)


def _call(space: Workspace, grant: McpGrant, secrets: Secrets, tool: str, arguments: dict[str, Any]) -> Any:
    try:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT
    except ModuleNotFoundError:
        raise missing_extra("Calling an MCP server", "mcp") from None
    network, key = space.resource(Network), encode([grant, secrets.values])
    client = network.connection(key, partial(_connected, grant, secrets, space.project.folder))
    try:
        return _result(network.portal.call(partial(client.call_tool, tool, arguments)))
    except CapabilityError:
        raise
    except Exception as error:
        code = error.code if isinstance(error, MCPError) else CONNECTION_CLOSED
        if code not in (CONNECTION_CLOSED, REQUEST_TIMEOUT):
            raise CapabilityError("tool_error", str(error)) from None
        network.drop(key)
        raise CapabilityError(
            "timed_out" if code == REQUEST_TIMEOUT else "unreachable", f"{grant.name}: {error}"
        ) from None


@asynccontextmanager
async def _connected(grant: McpGrant, secrets: Secrets, folder: str) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    # The server's standard error could hold a secret, so it does not go to ours.
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        async with AsyncExitStack() as stack:
            try:
                if grant.url:
                    headers = (
                        {"authorization": f"Bearer {secrets.values[grant.bearer_env]}"} if grant.bearer_env else {}
                    )
                    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=SECONDS))
                    transport = streamable_http_client(grant.url, http_client=http, keep_open_on_network_error=True)
                else:
                    program, *words = grant.command
                    process = StdioServerParameters(
                        command=program, args=words, env=grant.env | secrets.values, cwd=folder
                    )
                    transport = stdio_client(process, errlog=said)
                silence_libraries()
                client = await stack.enter_async_context(Client(transport, read_timeout_seconds=SECONDS))
            except Exception as error:
                said.seek(0)
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise NothingDone("unreachable", f"{grant.name} did not start: {error} {said.read()}".strip()) from None
            yield client


def _result(result: "CallToolResult") -> Any:
    texts = [block.text for block in result.content if block.type == "text"]
    if result.is_error:
        raise CapabilityError("tool_error", "\n".join(texts))
    if result.structured_content is not None:
        return result.structured_content
    if len(texts) == len(result.content):
        return {"text": "\n".join(texts)}
    return {"content": [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in result.content]}
