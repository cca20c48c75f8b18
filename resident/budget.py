"""A limit on the tokens that models may use. It is checked between activations, so it never interrupts one."""

from dataclasses import dataclass

from engine.protocol.events import Event
from resident.defaults import DEFAULT_TOKENS
from resident.events import InferenceEnded, ReplyRecalled


@dataclass
class Budget:
    limit: int = DEFAULT_TOKENS
    spent: int = 0

    def note(self, event: Event) -> None:
        if isinstance(event, InferenceEnded | ReplyRecalled):
            self.spent += event.charged

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.limit

    def __str__(self) -> str:
        return f"The budget of {self.limit:,} tokens is spent, at {self.spent:,}. Raise it with --token-budget."
