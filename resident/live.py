"""Hosting a resident in a live town, on the town's own clock."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

import httpx2

from engine.protocol.events import Event
from engine.protocol.messages import TownRefusal
from engine.protocol.speech import Speak
from resident.budget import Budget
from resident.events import Decided, MindFailed, Woke
from resident.hearth.folder import read_state
from resident.host import Hosting, Resident, hosted
from resident.pinned_routines import PinnedRoutines
from workbench import Workbench
from workbench.base.redaction import credentials_in, redacted
from workbench.errors import Denied, HostFailure, Refusal
from workbench.operations.versions import held_routine
from workbench.routines.bundled import bundled_routines
from workbench.routines.folder import task_file
from workbench.routines.task_checks import read_task

T = TypeVar("T")
MAX_PAUSE_S = 300
Ending = Literal["done", "mind_failed", "token_budget"]


@dataclass(frozen=True)
class LiveOptions:
    url: str
    at: str | None = None
    effectors: tuple[str, ...] = ()  # besides the bundled ones
    poll_s: float = 2
    once: bool = False  # wake the resident, let it handle all that is pending, and stop

    def pause_s(self, failures: int) -> float:
        """The pause doubles with each failure in a row."""
        return float(min(self.poll_s * 2 ** min(failures, 20), max(MAX_PAUSE_S, self.poll_s)))


def bundled_effectors() -> list[str]:
    own = [folder for folder in bundled_routines().values() if folder.parents[1].name == __package__]
    return [folder.name for folder in own if read_task(task_file(folder)).contract.kind == "effector"]


async def live(
    bench: Workbench,
    hosting: Hosting,
    options: LiveOptions,
    budget: Budget,
    watch: Callable[[Event], object],
    tell: Callable[[str], object],
    warn: Callable[[str], object],
) -> Ending:
    """Host a resident until this is cancelled or the budget is spent. If the town does not answer, keep trying."""
    _check_address(options.url)
    state, _ = read_state(hosting.hearth)
    failures = 0
    narrator = Narrator(state.name, tell)

    def emit(event: Event) -> None:
        nonlocal failures
        if isinstance(event, Decided):
            failures = 0
        elif isinstance(event, MindFailed):
            failures += 1
        budget.note(event)
        narrator.note(event)
        watch(event)

    async def with_retries(step: Callable[[], Awaitable[T]]) -> T:
        outages = 0
        while True:
            try:
                return await step()
            except HostFailure as failure:
                if options.once or failure.code != "town_failed":
                    raise
                warn(f"{failure.message} The host will try again.")
            outages += 1
            await asyncio.sleep(options.pause_s(failures + outages))

    pending = state.pending
    routines = bench.pin(*hosting.mind.routines(), *bundled_effectors(), *options.effectors).routines
    if pending and pending.effector:
        routines[pending.effector] = held_routine(bench, pending.effector)
    pinned_routines = PinnedRoutines(bench.pool, routines, emit)
    hooks = {"response": [narrator.note_speech]}
    http = httpx2.AsyncClient(base_url=options.url.rstrip("/") + "/", timeout=30, event_hooks=hooks)
    try:
        async with http, AsyncExitStack() as scope:
            resident = await with_retries(lambda: scope.enter_async_context(hosted(hosting, http, pinned_routines)))
            await with_retries(lambda: resident.resume(options.at))
            prompted = True
            while not budget.is_spent:
                again = await with_retries(partial(_activate, resident, prompted))
                prompted = False
                if options.once and not again:
                    return "mind_failed" if failures else "done"
                # Mail stays pending after a failure, so without a longer pause it would be paid for at every poll.
                await asyncio.sleep(0 if again else options.pause_s(failures))
            return "token_budget"
    except (TownRefusal, Denied) as refusal:
        raise Refusal(refusal.code, refusal.message) from None


def _check_address(url: str) -> None:
    """Refuse an address that cannot work. Otherwise the host would wait for the town for ever."""
    with suppress(httpx2.InvalidURL):
        if httpx2.URL(url).scheme in ("http", "https") and httpx2.URL(url).host:
            return
    advice = "Give the town's URL, as in http://127.0.0.1:8470."
    raise Refusal("invalid_input", f"{redacted(url, credentials_in([url]))!r} is not an address. {advice}")


async def _activate(resident: Resident, prompted: bool) -> bool:
    """Wake the resident if there is news. Returns whether there is more to handle."""
    if not await resident.observe(prompted):
        return False
    await resident.deliberate()
    return (await resident.commit()).again


class Narrator:
    """Tells the operator, in sentences, what the resident hears, does and says."""

    def __init__(self, name: str, tell: Callable[[str], object]) -> None:
        self._name = name
        self._tell = tell
        self._told = 0  # how much pending speech was told. Every waking shows it again until there is a decision

    def note(self, event: Event) -> None:
        if isinstance(event, Woke):
            for speech in event.heard[self._told :]:
                self._tell(f"{self._name} hears {speech.speaker} say “{speech.text}” at {speech.place}.")
            self._told = len(event.heard)
        elif isinstance(event, Decided):
            self._told = 0
        if sentence := event.sentence():
            self._tell(sentence)

    async def note_speech(self, response: httpx2.Response) -> None:
        """Tell speech once the town has accepted it. A decision's input is private, and an effector may change it."""
        request = response.request
        if response.is_success and request.method == Speak.method and request.url.path.endswith(Speak.path):
            self._tell(f"{self._name} says “{Speak.model_validate_json(request.content).text}”")
