"""One inhabitant of a town: its host, its mind, its effectors and its client."""
