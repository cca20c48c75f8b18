"""General helpers that the packages share. Nothing here knows what a routine is."""
