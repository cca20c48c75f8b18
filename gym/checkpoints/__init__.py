"""Stopping, resuming, replaying and forking a run. An earlier run is read from its folder, not from the store."""
