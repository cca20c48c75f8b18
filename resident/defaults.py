"""What the commands show as defaults. It imports nothing, so that --help stays quick."""

DEFAULT_TOKENS = 1_000_000
