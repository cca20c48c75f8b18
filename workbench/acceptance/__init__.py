"""Judging: comparing outcomes, and evaluating a version against its cases."""
