"""A resident's private folder: a ledger, a checkpoint rebuilt from it, a sealed key, a lease, and gifts."""
