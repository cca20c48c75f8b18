"""Plumbing that the packages share. Nothing here knows what a routine is."""
