"""A run, told to a person: in the terminal, and as a page."""
