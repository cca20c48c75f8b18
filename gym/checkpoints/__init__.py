"""Stopping, resuming, replaying and forking a run. None of them needs the store that it was played from."""
