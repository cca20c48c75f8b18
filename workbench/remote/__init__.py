"""The operations that are offered over MCP and HTTP, each with the shape of its request and the scope that it needs."""
