"""The workbench as an MCP server, for agents."""
