"""An MCP server that breaks the protocol, and shows its key as it does."""

import json
import os
import sys

KEY = os.environ["NOTES_KEY"]
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("chatter", "garble")]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    match request:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "noisy", "version": "1"}}
            send(id=request["id"], result={"protocolVersion": version, **about})
        case {"method": "tools/list"}:
            send(id=request["id"], result={"tools": TOOLS})
        case {"method": "tools/call", "params": {"name": "chatter"}}:
            print("using the key", KEY, flush=True)
            send(method="notifications/message", params={"level": KEY})
            send(id=request["id"], result={"content": [{"type": "text", "text": "ok"}]})
        case {"method": "tools/call"}:
            send(id=request["id"], result={"content": f"using the key {KEY}"})
        case {"id": number}:
            send(id=number, error={"code": -32601, "message": "There is no such method."})
