"""The commands that run many episodes."""
