"""The run kernel: a controlled clock, a schedule, and a ledger of typed events, without towns or episodes."""
