"""What a live host tells its operator: the resident's public events, and what it hears and says."""

from collections.abc import Callable

import httpx2

from engine.protocol.events import Event
from engine.protocol.speech import Speak
from resident.events import Decided, Woke


class Narrator:
    def __init__(self, name: str, tell: Callable[[str], object]) -> None:
        self._name = name
        self._tell = tell
        self._told = 0  # of the pending speech, which every waking shows again until there is a decision

    def note(self, event: Event) -> None:
        if isinstance(event, Woke):
            for speech in event.heard[self._told :]:
                self._tell(f"{self._name} hears {speech.speaker} say “{speech.text}” at {speech.place}.")
            self._told = len(event.heard)
        elif isinstance(event, Decided):
            self._told = 0
        if sentence := event.sentence():
            self._tell(sentence)

    async def overhear(self, response: httpx2.Response) -> None:
        """A decision's input is private, and an effector may change it. Words are public once the town has them."""
        request = response.request
        if response.is_success and request.method == Speak.method and request.url.path.endswith(Speak.path):
            self._tell(f"{self._name} says “{Speak.model_validate_json(request.content).text}”")
