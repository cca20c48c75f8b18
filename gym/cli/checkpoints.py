"""The commands that resume, replay and fork."""
