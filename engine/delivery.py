"""A message on its way to one recipient, and the policy that decides whether it arrives now."""

from collections.abc import Callable
from typing import NamedTuple


class Actor(NamedTuple):
    id: int
    name: str


class Delivery(NamedTuple):
    kind: str
    message: int
    sender: Actor
    recipient: Actor
    content: object = None  # for a policy to look at


# Says whether a delivery arrives now. One that is kept back can be handed over later, with Change.hand_over.
DeliveryPolicy = Callable[[Delivery], bool]


def at_once(delivery: Delivery) -> bool:
    return True
