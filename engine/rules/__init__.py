"""The world's rules. Each module's RULES maps a request of the protocol to the function that answers it.

A query's rule takes a View, and a command's a Change; then come the verified actor and the request.
"""

from engine.change import Rules
from engine.protocol import travel  # noqa: F401  (for its events)
from engine.protocol.events import Event, Story
from engine.rules import (
    access,
    conversations,
    exchanges,
    layout,
    letters,
    making,
    objects,
    presence,
    speech,
    stoops,
    sub_places,
)

__all__ = ["EVENTS", "RULES", "layout"]

RULES: Rules = {
    kind: rule
    for module in (presence, speech, sub_places, access, letters, conversations, objects, making, exchanges, stoops)
    for kind, rule in module.RULES.items()
}
EVENTS: list[type[Event]] = [kind for kind in Story.__subclasses__() if kind.__module__.startswith("engine.protocol.")]
