"""What the commands show as defaults. It imports nothing, so that --help stays quick."""

DEFAULT_TOKENS = 1_000_000
DEFAULT_MIN_USABLE = 0.9  # the share of a mind's turns that must give a usable decision
