"""Hosting a resident in a live town, on the town's own clock."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import httpx2

from engine.protocol.events import Event
from engine.protocol.messages import TownRefusal
from engine.protocol.speech import Speak
from resident.budget import Budget
from resident.events import Decided, MindFailed, Woke
from resident.hearth.folder import read_state
from resident.host import Hosting, hosted
from resident.minds.secrets import masked_text
from resident.minds.specs import RoutineSpec
from resident.pinned_routines import PinnedRoutines
from workbench import Workbench
from workbench.errors import Denied, HostFailure, Refusal
from workbench.operations.versions import held_routine
from workbench.routines.bundled import bundled_routines
from workbench.routines.folder import task_file
from workbench.routines.task_checks import read_task

MAX_PAUSE_S = 300
Ending = Literal["done", "mind_failed", "token_budget"]


@dataclass(frozen=True)
class LiveOptions:
    url: str
    at: str | None = None
    effectors: tuple[str, ...] = ()  # besides the bundled ones
    poll_s: float = 2
    once: bool = False  # wake the resident, attend to all that waits, and stop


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
    """Runs until it is cancelled or the budget is spent. It outlasts a town that is away for a while."""
    state, failures = read_state(hosting.hearth)[0], 0
    narrator = Narrator(state.name, tell)

    def emit(event: Event) -> None:
        nonlocal failures
        failures = 0 if isinstance(event, Decided) else failures + isinstance(event, MindFailed)
        budget.note(event)
        narrator.note(event)
        watch(event)

    pending, mind = state.pending, hosting.mind
    minds = [mind.name] if isinstance(mind, RoutineSpec) else []
    routines = bench.pin(*minds, *bundled_effectors(), *options.effectors).routines
    if pending and pending.effector:
        routines[pending.effector] = held_routine(bench, pending.effector)
    hooks = {"response": [narrator.overhear]}
    try:
        async with (
            httpx2.AsyncClient(base_url=options.url.rstrip("/") + "/", timeout=30, event_hooks=hooks) as http,
            hosted(hosting, http, PinnedRoutines(bench.pool, routines, emit)) as resident,
        ):
            await resident.resume(options.at)
            prompted, outages = True, 0
            while not budget.is_spent:
                again = False
                try:
                    if await resident.observe(prompted):
                        await resident.deliberate()
                        again = (await resident.commit()).again
                    prompted, outages = False, 0
                except HostFailure as failure:
                    if options.once or failure.code != "town_failed":
                        raise
                    outages += 1
                    warn(f"{failure.message} The host will try again.")
                if options.once and not again:
                    return "mind_failed" if failures else "done"
                # Mail stays pending after a failure, so without a longer pause it would be paid for at every poll.
                pause = min(options.poll_s * 2 ** min(failures + outages, 20), max(MAX_PAUSE_S, options.poll_s))
                await asyncio.sleep(0 if again else pause)
            return "token_budget"
    except (TownRefusal, Denied) as refusal:
        raise Refusal(refusal.code, refusal.message) from None
    except httpx2.InvalidURL:
        raise Refusal(
            "invalid_input", f"{masked_text(options.url)!r} is not an address. Give the town's URL."
        ) from None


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
