"""mcp.SERVER.TOOL: the granted tools of an MCP server."""

import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self

from msgspec.structs import replace

from sandboxes.children import guarded_command
from workbench.base.json_values import encode
from workbench.base.redaction import MARK, credentials_in, redacted
from workbench.capabilities.provider import (
    BearerVariable,
    Capability,
    Grant,
    GrantName,
    Help,
    LiveCall,
    Need,
    NothingDone,
    Plan,
    Provider,
    Routines,
    check_base_url,
)
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Refusal, missing_extra

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

    from workbench.workspace import Workspace

TIMEOUT_SECONDS = 60
# pydantic quotes the start and the end of a value that it refuses, and a part of a secret would not be recognised.
QUOTED_VALUE = re.compile(r"input_value=.*, (?=input_type=)")


class McpGrant(Grant, tag="mcp", kw_only=True):
    command: list[str]
    url: str | None
    tools: list[str]
    read_tools: list[str]  # the operator says that they change nothing
    env: dict[str, str]
    secret_env: list[str]
    bearer_env: str | None

    @classmethod
    def example_arguments(cls, right: str) -> str:
        return f"--tool {right} -- COMMAND"

    def right(self) -> str:
        tools = [*self.tools, *(f"{tool} (reads only)" for tool in self.read_tools)]
        return f"call {', '.join(tools)} of {self.url or shlex.join(self.command)}"

    def refusal(self, space: "Workspace", right: str, secrets: Secrets) -> str | None:
        if right not in self.tools + self.read_tools:
            return f"does not name the tool {right!r}. It needs --tool {right} in addition to its current tools"
        return None

    def variables(self) -> list[str]:
        if self.bearer_env:
            return [self.bearer_env, *self.secret_env]
        return list(self.secret_env)

    def credentials(self) -> set[str]:
        return credentials_in([*self.command, self.url or ""], self.env)

    def shown(self, to_agent: bool) -> Self:
        if to_agent:  # an agent is not told how the server is reached
            return replace(self, command=[MARK] if self.command else [], url=MARK if self.url else None, env={})
        found = self.credentials()
        return replace(
            self,
            command=[redacted(word, found) for word in self.command],
            url=redacted(self.url, found) if self.url else None,
            env={name: redacted(value, found) for name, value in self.env.items()},
        )


def grant_mcp(
    space: "Workspace",
    server: GrantName,
    command: Annotated[Sequence[str], Help("What starts the server.", "[-- COMMAND...]")] = (),
    *,
    url: Annotated[str | None, Help("The server's address, in place of a command.")] = None,
    tools: Annotated[Sequence[str], Help("A tool that may change something. Repeatable.", "NAME", "--tool")] = (),
    read_tools: Annotated[Sequence[str], Help("A tool that only reads. Repeatable.", "NAME", "--read-tool")] = (),
    env: Annotated[Mapping[str, str] | None, Help("A setting for the command. It is stored.", "NAME=VALUE")] = None,
    secret_env: Annotated[Sequence[str], Help("A secret that is passed to the command.", "VARIABLE")] = (),
    bearer_env: BearerVariable = None,
    routines: Routines = (),
) -> McpGrant:
    """Let routines call named tools of an MCP server."""
    if not re.fullmatch(r"[\w-]+", server, re.ASCII):
        raise Refusal("invalid_input", f"{server!r} cannot name a server. Use letters, digits, dashes and underscores.")
    if bool(command) == bool(url):
        raise Refusal("invalid_input", "Give either the command that starts the server, or its URL.")
    if not tools and not read_tools:
        advice = "Name each with --tool or --read-tool (`tools` or `read_tools` in Python)."
        raise Refusal("invalid_input", f"No tool is named. {advice}")
    if url:
        check_base_url(url)
    return McpGrant(
        name=server,
        routines=list(routines),
        command=list(command),
        url=url,
        tools=list(tools),
        read_tools=[tool for tool in read_tools if tool not in tools],
        env=dict(env or {}),
        secret_env=list(secret_env),
        bearer_env=bearer_env,
    )


def need(name: str, arguments: Any) -> Need:
    server, _, tool = name.removeprefix("mcp.").partition(".")
    return Need(server, tool)


def plan(call: LiveCall) -> Plan:
    if not isinstance(call.input, dict):
        raise CapabilityError("invalid_input", f"{call.name} takes an object of arguments.")
    server, tool = need(call.name, call.input)

    def carry_out() -> Any:
        try:
            return _call(call.space, call.grant, call.secrets, tool, call.input)
        except CapabilityError as error:
            error.message = QUOTED_VALUE.sub("", error.message)
            raise

    return Plan(f"{server} {tool}", tool not in call.grant.read_tools, carry_out)


def _call(space: "Workspace", grant: McpGrant, secrets: Secrets, tool: str, arguments: dict[str, Any]) -> Any:
    from workbench.capabilities.http_client import Network

    try:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT
    except ModuleNotFoundError:
        raise missing_extra("Calling an MCP server", "mcp") from None
    network = space.resource(Network)
    key = encode([grant, secrets.values])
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

    from workbench.capabilities.http_client import silence_libraries

    # The server's standard error could hold a secret, so it does not go to ours.
    with tempfile.TemporaryFile("w+", errors="replace") as server_errors:
        async with AsyncExitStack() as stack:
            try:
                if grant.url:
                    headers = {}
                    if grant.bearer_env:
                        headers["authorization"] = f"Bearer {secrets.values[grant.bearer_env]}"
                    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS))
                    transport = streamable_http_client(grant.url, http_client=http, keep_open_on_network_error=True)
                else:
                    program, *words = guarded_command(grant.command)
                    process = StdioServerParameters(
                        command=program, args=words, env=grant.env | secrets.values, cwd=folder
                    )
                    transport = stdio_client(process, errlog=server_errors)
                silence_libraries()
                client = await stack.enter_async_context(Client(transport, read_timeout_seconds=TIMEOUT_SECONDS))
            except Exception as error:
                server_errors.seek(0)
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise NothingDone(
                    "unreachable", f"{grant.name} did not start: {error} {server_errors.read()}".strip()
                ) from None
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


PROVIDER = Provider({"mcp.*": Capability(Any, "Value")}, need, plan, McpGrant, grant_mcp, usual_error="tool_error")
