"""The kinds of mind. Each keeps the Mind protocol of resident.decisions."""
