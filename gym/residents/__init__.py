"""Residents inside a run: who plays each, where its host runs, and when it wakes."""
