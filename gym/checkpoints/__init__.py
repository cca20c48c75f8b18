"""A run's private files: the playbill from which it can be repeated, and its checkpoint."""
