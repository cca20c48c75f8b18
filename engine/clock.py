"""World time, in milliseconds since the epoch. Rules read no other clock."""

from collections.abc import Callable

from workbench.base.instants import instant_text, real_now_ms

Clock = Callable[[], int]


class SystemClock:
    """Real time that never goes back. If the machine's clock is set back, this one stops until that catches up."""

    def __init__(self) -> None:
        self._now_ms = 0

    def __call__(self) -> int:
        self._now_ms = max(self._now_ms, real_now_ms())
        return self._now_ms


class ControlledClock:
    """A clock that moves only when it is advanced, and never goes back."""

    def __init__(self, start_ms: int) -> None:
        self._now_ms = start_ms

    def __call__(self) -> int:
        return self._now_ms

    def advance_to(self, instant_ms: int) -> None:
        if instant_ms < self._now_ms:
            raise ValueError(f"The clock cannot go back from {instant_text(self())} to {instant_text(instant_ms)}.")
        self._now_ms = instant_ms
