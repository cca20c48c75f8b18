"""An MCP server for the tests to grant."""

import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("notes")


@server.tool()
def look(text: str) -> dict[str, str]:
    print(os.environ.get("NOTES_KEY"), file=sys.stderr)
    return {"text": text, "key": os.environ.get("NOTES_KEY", ""), "other": os.environ.get("OTHER_KEY", "")}


@server.tool()
def refuse() -> str:
    raise ToolError(f"bad key {os.environ.get('NOTES_KEY')}")


@server.tool()
def crash() -> str:
    os._exit(1)


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
