"""A run as a whole: its spec, what its program works with, and executing it."""
