"""Running code under limits: V8 workers and their JavaScript prelude, other child processes, and containers."""
