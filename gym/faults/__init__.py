"""Faults that a run injects: on links, and in a resident's host."""
