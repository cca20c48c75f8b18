"""Calling the product as its users do: by command, over HTTP and over MCP."""

import http.client
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

BIN = Path(sys.executable).parent
BARE = [sys.executable, str(Path(__file__).with_name("bare_interfaces.py"))]
WORKBENCH_LIBRARIES = """
import jsonschema_rs, msgspec, platformdirs, py_mini_racer, sqlalchemy.dialects.sqlite, typer
from pydantic import TypeAdapter  # typer reads its options with it
"""
GYM_LIBRARIES = f"""{WORKBENCH_LIBRARIES}
import cryptography.hazmat.primitives.asymmetric.ed25519, fastapi, httpx2, jinja2, rfc8785, uvicorn, yaml
"""
Call = Callable[[str, dict[str, Any]], bytes]


def command(name: str, *arguments: object) -> bytes:
    return subprocess.run([BIN / name, *map(str, arguments)], check=True, capture_output=True).stdout


def importing(libraries: str) -> Callable[[], object]:
    return partial(command, "python", "-c", libraries)


class Caller:
    def __init__(self, url: str, token: str = "") -> None:
        self._connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        self.close = self._connection.close

    def __call__(self, operation: str, arguments: dict[str, Any]) -> bytes:
        self._connection.request("POST", f"/api/{operation}", json.dumps(arguments).encode(), self._headers)
        return self._connection.getresponse().read()


@contextmanager
def serving(*line: object) -> Iterator[str]:
    with subprocess.Popen(list(map(str, line)), stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@contextmanager
def over_http() -> Iterator[tuple[str, str]]:
    """The URLs of our server and of the bare one."""
    with serving(BIN / "workbench", "serve", "--port", 0, "--json") as ours, serving(*BARE, "http") as bare:
        yield ours, bare


def post_once(url: str, token: str, operation: str, arguments: dict[str, Any]) -> bytes:
    with closing(Caller(url, token)) as call:
        return call(operation, arguments)


@contextmanager
def over_mcp() -> Iterator[list[Call]]:
    """Yield a caller for our MCP server and one for the empty server. A call returns a result's first part."""

    def call(client: Client, tool: str, arguments: dict[str, Any]) -> bytes:
        result: Any = portal.call(client.call_tool, tool, arguments)
        assert not result.is_error, result
        return str(result.content[0].text).encode()

    with start_blocking_portal() as portal, ExitStack() as connected:
        clients = [
            Client(StdioServerParameters(command=program, args=[*arguments, "mcp"], env=dict(os.environ)))
            for program, *arguments in ([str(BIN / "workbench")], BARE)
        ]
        for client in clients:
            connected.enter_context(portal.wrap_async_context_manager(client))
        yield [partial(call, client) for client in clients]
