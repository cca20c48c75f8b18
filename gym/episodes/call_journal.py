"""Answering an episode's calls: first from a checkpoint's journal, then live. A run can stop or fork between calls."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from gym.episodes.calls import perform
from gym.episodes.events import Changed, Forked
from gym.episodes.plan import ForkChange
from gym.episodes.snapshot import Hearths, Snapshot, records_of, restore, take
from gym.episodes.state import EpisodeState
from gym.episodes.verdict import Moment
from gym.kernel.events import Misuse
from resident.pinned_routines import answered
from workbench.base.json_values import canonical, decode, digest
from workbench.errors import CapabilityError, HostFailure, Refusal
from workbench.routines.routine import Routine


class Call(Struct, omit_defaults=True):
    """One call in the journal, with its answer."""

    name: str
    input: str  # its digest
    after: Moment
    result: Any = None
    error: tuple[str, str] | None = None


class StopPoint(NamedTuple):
    """The saved state of an episode between two calls."""

    journal: list[Call]
    snapshot: Snapshot
    hearths: Hearths

    @property
    def step(self) -> int:
        return len(self.journal)


class StopReached(Exception):
    """The run in `folder` reached its plan's `stop_at`."""

    def __init__(self, point: StopPoint, folder: Path) -> None:
        self.point = point
        self.folder = folder


@dataclass
class CallJournal:
    """Answers the episode's calls, and records them if the run may stop or fork. A step is one call."""

    state: EpisodeState
    start: StopPoint | None
    routines: dict[str, Routine]  # the dict that `state.pinned_routines` reads, which a fork's change updates
    moments: list[Moment] = field(default_factory=list)  # by step, from 0
    restless: bool = False  # whether a call has failed with the code `restless`
    _journal: list[Call] = field(default_factory=list)
    _stopping: bool = False

    @property
    def steps(self) -> int:
        return len(self.moments) - 1

    async def begin(self) -> None:
        """Restore the checkpoint, if there is one. Raises StopReached if the plan stops at step 0."""
        self.moments.append(self.state.moment(0))
        if start := self.start:
            await restore(self.state, start.snapshot, start.hearths, records_of(start.snapshot))
            self._journal += start.journal
        if not self._journal:
            await self._after_step(None)

    async def perform(self, name: str, given: Any) -> Any:
        """Answer one call. Raises CapabilityError, or StopReached if the plan stops after this call."""
        try:
            return await self._answer(name, given)
        except CapabilityError as error:
            if error.code == "restless":
                self.restless = True
            raise

    async def _answer(self, name: str, given: Any) -> Any:
        plan = self.state.plan
        needs_journal = self.start or plan.change or plan.stop_at is not None or plan.fork_at is not None
        if not needs_journal:
            try:
                return await perform(self.state, name, given)
            finally:
                self.moments.append(self._moment())
        asked = digest(canonical(given))
        if self.steps == len(self._journal):
            self._journal.append(await self._live(name, given, asked))
        call = self._journal[self.steps]
        self.moments.append(call.after)
        if (call.name, call.input) != (name, asked):
            cause = f"The episode's call {self.steps} is not the one in the checkpoint's journal."
            raise HostFailure("corrupt", f"{cause} Resume with the release that stopped it.")
        if self.steps == len(self._journal):
            await self._after_step(given["name"] if name == "gym.mark" and not call.error else None)
        if call.error:
            raise CapabilityError(*call.error)
        return call.result

    async def _live(self, name: str, given: Any, asked: str) -> Call:
        try:
            result = await answered(name, perform(self.state, name, given))
        except CapabilityError as error:
            if type(error) is not CapabilityError:  # a denial ends the run
                raise
            return Call(name, asked, self._moment(), error=(error.code, error.message))
        return Call(name, asked, self._moment(), decode(canonical(result)))

    def _moment(self) -> Moment:
        """The moment at the end of the current call."""
        return self.state.moment(self.steps + 1)

    async def _after_step(self, mark: str | None) -> None:
        """Fork, change or stop the run, if the plan asks for that now. `mark` is the mark that this step set."""
        state, plan = self.state, self.state.plan
        here = [self.steps] if mark is None else [self.steps, mark]
        if plan.fork_at in here and not state.residents.forked and not state.branch:
            state.run.emit(Forked(step=self.steps, prefix=state.run.ledger.story_digest()))
            await state.residents.take_over(state.activation_log.cast_midway)
        if plan.change and plan.change.step == self.steps:
            await self._change(plan.change)
        if plan.stop_at in here:
            self._stopping = True
        if self._stopping and not state.branch:
            raise StopReached(StopPoint(self._journal, *take(state)), state.run.ledger.folder)

    async def _change(self, planned: ForkChange) -> None:
        if planned.routines:
            self.routines |= planned.routines
            for resident in self.state.residents.values():
                await resident.stop()  # a child process has its own copy of the routines
        try:
            what = await answered("the fork", planned.change.apply(self.state))
        except (CapabilityError, Misuse) as error:
            cause = f"The change cannot be made at step {planned.step}: {str(error).partition('. ')[0].rstrip('.')}."
            raise Refusal("invalid_input", f"{cause} Correct it, or fork at a later step.") from None
        self.state.run.emit(Changed(what=what))
