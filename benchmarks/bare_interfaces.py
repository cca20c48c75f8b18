"""Empty interfaces to compare with: a FastAPI route and an MCP tool that take any arguments and do no work."""

import json
import sys
from typing import Any

from fastapi import FastAPI
from mcp.server.mcpserver import MCPServer

from workbench.base.servers import listen, run_server

app, server = FastAPI(), MCPServer("bare", log_level="ERROR")


@app.post("/api/carry")
async def answer(body: dict[str, Any]) -> str:
    return "x" * int(body["size"])


@server.tool(structured_output=False)
async def carry(arguments: Any, size: int) -> str:
    return "x" * size


if sys.argv[1] == "mcp":
    server.run()
else:
    with listen("127.0.0.1", 0) as listener:
        print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), flush=True)
        run_server(app, listener)
