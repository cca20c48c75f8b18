"""Who takes part in a run: actors, residents and agents."""
