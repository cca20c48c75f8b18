"""The MCP server, which serves an agent over standard input and output."""

import re
import secrets
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.types import Tool, ToolAnnotations
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from workbench.api import Workbench
from workbench.base.json_values import digest, encode, short
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.remote import OPERATIONS, RemoteOperation, error_json
from workbench.operations.catalog import Listed, latest_event
from workbench.operations.runs import RunResult
from workbench.routines.task import kind_of

PART_CHARACTERS = 20_000
KEPT_CHARACTERS = 64 << 20
MORE = Tool(
    name="more",
    description="The next part of a long result. Joined, the parts are one JSON document.",
    input_schema={"type": "object", "properties": {"cursor": {"type": "string"}}, "required": ["cursor"]},
    annotations=ToolAnnotations(read_only_hint=True),
)
FOR_AGENTS = {name: operation for name, operation in OPERATIONS.items() if operation.scope != "admin"}
MAX_TOOL_NAME = 48  # many clients allow 64 characters, and put the server's name in front
TEMPLATES = Path(__file__).parents[1] / "templates"
TOOLS_PER_PAGE = 100
POLL_SECONDS = 0.3


def _operation_tool(operation: RemoteOperation) -> Tool:
    schema = operation.request_schema()
    if operation.name == "run":  # over MCP, a run must name its version
        schema["required"] = ["name", "expected_version"]
    annotations = ToolAnnotations(read_only_hint=operation.reads_only)
    return Tool(name=operation.name, description=operation.summary(), input_schema=schema, annotations=annotations)


OPERATION_TOOLS = [_operation_tool(operation) for operation in FOR_AGENTS.values()]


class LongResults:
    """Splits a long result into parts. It keeps the latest results, so that reading more repeats no operation."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def first(self, text: str) -> list[str]:
        if len(text) <= PART_CHARACTERS:
            return [text]
        key = secrets.token_hex(4)
        self._texts[key] = text
        while len(self._texts) > 1 and sum(map(len, self._texts.values())) > KEPT_CHARACTERS:
            del self._texts[next(iter(self._texts))]
        return self.more(f"{key}:0")

    def more(self, cursor: object) -> list[str]:
        key, _, start = str(cursor).partition(":")
        if key not in self._texts or not (start.isdecimal() and len(start) < 12):
            raise Refusal("not_found", "That cursor is unknown, or has expired. Use the one that the last part gave.")
        text = self._texts[key]
        end = int(start) + PART_CHARACTERS
        note = f'{len(text) - end:,} characters are left. For the next part, call `more` with cursor "{key}:{end}".'
        part = text[int(start) : end]
        return [part, note] if end < len(text) else [part]


def tool_name(routine: str) -> str:
    """The name of a routine's tool. If clients would refuse the plain name, it is shortened and ends in a hash."""
    name = f"run_{routine}"
    if re.fullmatch(rf"[\w-]{{1,{MAX_TOOL_NAME}}}", name):
        return name
    return f"{name.replace('.', '_')[: MAX_TOOL_NAME - 7]}_{digest(routine.encode())[:6]}"


def runnable(bench: Workbench) -> dict[str, Listed]:
    """The active routines that are not paused, by tool name."""
    return {tool_name(one.name): one for one in bench.list().routines if one.version and not one.paused}


def routine_tool(bench: Workbench, routine: Listed) -> Tool | None:
    """The tool that runs a routine. None for an episode, a mind or an effector, which only the gym can use."""
    hint = bench.show(routine.name).hint
    if hint is None:
        raise Refusal("not_active", f"{routine.name} was undone meanwhile. List the tools again.")
    if kind_of(hint.contract) != "routine":
        return None
    contract = hint.contract
    schema = contract.input_schema
    properties = {
        "input": _under_input(schema) if isinstance(schema, dict) else {},
        "expected_version": {"type": "string", "description": f"Give {short(hint.expected_version)}."},
    }
    calls = f" It calls {', '.join(contract.capabilities)}." if contract.capabilities else ""
    return Tool(
        name=tool_name(routine.name),
        description=f"{contract.description}{calls}",
        input_schema={
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        },
    )


def _under_input(schema: Any) -> Any:
    """A copy of a schema whose references still work when it is placed under the property `input`."""
    if isinstance(schema, list):
        return list(map(_under_input, schema))
    if not isinstance(schema, dict) or isinstance(schema.get("$id"), str):
        return schema
    moved = {key: _under_input(value) for key, value in schema.items()}
    if isinstance(schema.get("$ref"), str):
        moved["$ref"] = re.sub("^#(?=/|$)", "#/properties/input", schema["$ref"])
    return moved


class AgentServer:
    """Offers the operations and the active routines as MCP tools, with an agent's rights."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench.for_remote("agent")
        self._long_results = LongResults()
        self._bus = InMemorySubscriptionBus()
        self._last_event = latest_event(bench)
        self._routines = runnable(self._bench)
        # A name stays here after its tool is removed, so that a late call is told why the routine cannot run.
        self._names = {tool: routine.name for tool, routine in self._routines.items()}
        self._older_client: Any = None
        self._server: Server[Any] = Server(
            "routine-workbench",
            version=version("routine-workbench"),
            instructions="".join((TEMPLATES / name).read_text("utf-8") for name in ("mcp.md", "format.md")),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=ListenHandler(self._bus),
        )

    async def serve(self) -> None:
        async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
            tasks.start_soon(self._watch)
            await self._server.run(
                reading, writing, self._server.create_initialization_options(NotificationOptions(tools_changed=True))
            )
            tasks.cancel_scope.cancel()

    async def _watch(self) -> None:
        """Poll the store, since another process may change it."""
        while True:
            await anyio.sleep(POLL_SECONDS)
            with suppress(WorkbenchError):  # a call will report it
                await self._refresh()

    async def _refresh(self) -> None:
        """Bring the list of routines up to date, and tell the client if it changed."""
        latest = await run_sync(latest_event, self._bench)
        if latest == self._last_event:
            return
        routines = await run_sync(runnable, self._bench)
        changed = routines != self._routines
        self._routines = routines
        self._last_event = latest
        self._names |= {tool: routine.name for tool, routine in routines.items()}
        if changed:
            await self._bus.publish(ToolsListChanged())
            if self._older_client:
                await self._older_client.send_tool_list_changed()

    async def _list_tools(
        self, context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        await self._refresh()
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:  # an older client cannot subscribe to changes
            self._older_client = context.session
        after = params.cursor if params and params.cursor else ""
        names = sorted(name for name in self._routines if name > after)
        tools = [] if after else [*OPERATION_TOOLS, MORE]
        for routine in [self._routines[name] for name in names[:TOOLS_PER_PAGE]]:
            with suppress(WorkbenchError):  # one that has just gone, or is damaged, must not hide the others
                if tool := await run_sync(routine_tool, self._bench, routine):
                    tools.append(tool)
        cursor = names[TOOLS_PER_PAGE - 1] if len(names) > TOOLS_PER_PAGE else None
        return types.ListToolsResult(tools=tools, next_cursor=cursor)

    async def _call_tool(
        self, _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        failed = False
        try:
            if params.name == MORE.name:
                texts = self._long_results.more(arguments.get("cursor"))
            else:
                result = await self._perform(params.name, arguments)
                failed = isinstance(result, RunResult) and result.outcome.status in ("error", "failed")
                texts = self._long_results.first(encode(result).decode())
        except WorkbenchError as error:
            texts = self._long_results.first(error_json(error).decode())
            failed = True
        return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=failed)

    async def _perform(self, tool: str, arguments: dict[str, Any]) -> object:
        if tool not in FOR_AGENTS and tool not in self._names:
            await self._refresh()
        if tool in self._names:
            arguments = arguments | {"name": self._names[tool]}
        elif tool not in FOR_AGENTS:
            raise Refusal("not_found", f"There is no tool named {tool!r}. Use `search`, or list the tools again.")
        operation = FOR_AGENTS.get(tool, FOR_AGENTS["run"])
        parsed = operation.parse(arguments)
        if operation.name == "run" and parsed["expect"] is None:
            raise Refusal(
                "invalid_input", "A run needs the `expected_version` from the routine's hint. `show` gives it."
            )
        return await run_sync(partial(operation.function, self._bench, **parsed))
