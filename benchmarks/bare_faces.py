"""The floor of each face: a FastAPI route, or an MCP tool, that only answers."""

import sys
from typing import Any

from fastapi import FastAPI
from mcp.server.mcpserver import MCPServer

from workbench.listening import listen, run_server

app, server = FastAPI(), MCPServer("bare", log_level="ERROR")


@app.post("/api/run")
async def run(body: dict[str, Any]) -> dict[str, Any]:
    return body


@server.tool(structured_output=False)
async def run_words(input: Any, expected_version: str) -> str:
    return expected_version


if sys.argv[1] == "mcp":
    server.run()
else:
    with listen("127.0.0.1", 0) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        run_server(app, listener)
