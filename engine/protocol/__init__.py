"""The wire protocol: all that a town and its clients share. It imports nothing else of the engine."""
