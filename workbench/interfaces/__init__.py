"""The command line, MCP, HTTP and the web pages. They only translate to and from operations."""
