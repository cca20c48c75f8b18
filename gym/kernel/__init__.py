"""The run kernel: a controlled clock, a schedule, and a ledger of typed events. It knows no town and no episode."""
