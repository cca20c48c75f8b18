"""Real towns inside a run: the engine's own app, on the run's clock, with its events in the run's ledger."""
