"""A whole run: its spec, the society that its program uses, and its execution."""
