"""The choices and defaults that the commands show. It imports little, so that --help stays quick."""

from typing import Literal

TransportMode = Literal["inprocess", "stdio", "loopback"]  # how the gym hosts a resident
DEFAULT_TOKENS = 1_000_000
DEFAULT_MIN_USABLE = 0.9  # the share of a mind's turns that must give a usable decision
