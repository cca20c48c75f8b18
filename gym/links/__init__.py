"""Faults on the directed links between participants."""
