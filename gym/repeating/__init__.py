"""Stopping and resuming a run, replaying it, and forking it. None of them needs the store that it was played from."""
