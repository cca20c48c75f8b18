"""The world's rules. Each module's RULES maps a request of the protocol to the function that answers it.

A query's rule takes a View, and a command's a Change; then come the verified actor and the request.
"""

from collections.abc import Callable
from typing import Any

from engine.protocol.messages import Request, Wire
from engine.rules import presence, speech

RULES: dict[type[Request[Any]], Callable[..., Wire]] = {**presence.RULES, **speech.RULES}
