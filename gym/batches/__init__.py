"""Batches: one run for each episode, arm and seed, so that minds can be compared."""
