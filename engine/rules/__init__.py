"""The world's rules. A module's RULES maps a request of the protocol to the function that answers it.

A rule takes a View (for a query) or a Change (for a command), then the verified actor, then the request.
Every module in this folder is found without being listed.
"""

from engine.change import Rules
from engine.protocol import travel  # noqa: F401  (for its events)
from engine.protocol.events import Event, Story
from engine.rules import layout, letters, presence, speech
from workbench.base.packages import modules_of

__all__ = ["EVENTS", "RULES", "layout"]

# Routes are tried in this order, so the requests of every resident's turn come first.
RULES: Rules = presence.RULES | speech.RULES | letters.RULES
for _module in modules_of(__name__):
    RULES |= getattr(_module, "RULES", {})
EVENTS: list[type[Event]] = [kind for kind in Story.__subclasses__() if kind.__module__.startswith("engine.protocol.")]
