"""Showing a run to a person: in the terminal, and as a page."""
