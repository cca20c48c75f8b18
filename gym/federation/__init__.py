"""A directory and its towns inside a run, each a process with its own database and key."""
