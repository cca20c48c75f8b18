"""Answering an episode's calls: from a checkpoint's journal, then live. It may stop, or change one thing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from gym.episodes.calls import perform
from gym.episodes.changes import Change
from gym.episodes.events import Changed, Forked
from gym.episodes.snapshot import Hearths, Snapshot, records_of, restore, take
from gym.episodes.state import EpisodeState
from gym.episodes.verdict import Moment
from gym.kernel.events import Misuse
from resident.pinned_routines import answered
from workbench.base.json_values import canonical, decode, digest
from workbench.errors import CapabilityError, HostFailure, Refusal
from workbench.routines.routine import Routine


class Call(Struct, omit_defaults=True):
    """A step of the journal."""

    name: str
    input: str  # its digest
    after: Moment
    result: Any = None
    error: tuple[str, str] | None = None


class StopPoint(NamedTuple):
    """An episode between two calls."""

    journal: list[Call]
    snapshot: Snapshot
    hearths: Hearths


class StopReached(Exception):
    def __init__(self, halt: StopPoint) -> None:
        self.halt = halt


class ForkChange(NamedTuple):
    step: int
    change: Change
    routines: Mapping[str, Routine]  # pinned from then on, over the run's own


@dataclass(frozen=True)
class ResumeOptions:
    start: StopPoint | None = None
    stop_at: int | str | None = None  # a number of steps, or a mark
    turn: ForkChange | None = None
    replies: Path | None = None  # those that an earlier run kept
    recall: bool = False  # answer from them
    into: Path | None = None


@dataclass
class CallJournal:
    state: EpisodeState
    resume_options: ResumeOptions
    routines: dict[str, Routine]  # the repertoire's own
    moments: list[Moment] = field(default_factory=list)  # by step, from 0
    restless: bool = False  # whether a call was rejected with that code
    _journal: list[Call] = field(default_factory=list)
    _stopping: bool = False

    @property
    def steps(self) -> int:
        return len(self.moments) - 1

    async def begin(self) -> None:
        """Raises Halted, as `perform` does."""
        self.moments.append(self.state.moment(0))
        if start := self.resume_options.start:
            await restore(self.state, start.snapshot, start.hearths, records_of(start.snapshot))
            self._journal += start.journal
        if not self._journal:
            await self._between(None)

    async def perform(self, name: str, given: Any) -> Any:
        try:
            return await self._answer(name, given)
        except CapabilityError as error:
            self.restless |= error.code == "restless"
            raise

    async def _answer(self, name: str, given: Any) -> Any:
        start, stop_at, turn = self.resume_options.start, self.resume_options.stop_at, self.resume_options.turn
        if not (start or turn) and stop_at is None and self.state.casting.fork_at is None:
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
            await self._between(given["name"] if name == "gym.mark" and not call.error else None)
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
        """At the end of the call that is being answered."""
        return self.state.moment(self.steps + 1)

    async def _between(self, mark: str | None) -> None:
        turn, stop_at = self.resume_options.turn, self.resume_options.stop_at
        if self.state.casting.fork_at in (self.steps, mark) and not (self.state.residents.forked or self.state.branch):
            self.state.run.emit(Forked(step=self.steps, prefix=self.state.run.ledger.story_digest()))
            await self.state.residents.take_over(self.state.journal.cast_midway)
        if turn and turn.step == self.steps:
            await self._change(turn)
        self._stopping |= stop_at is not None and stop_at in (self.steps, mark)
        if self._stopping and not self.state.branch:
            raise StopReached(StopPoint(self._journal, *take(self.state)))

    async def _change(self, turn: ForkChange) -> None:
        self.routines |= turn.routines
        for member in self.state.residents.values() if turn.routines else ():
            await member.stop()  # a child has its own copy of the routines
        try:
            what = await answered("the fork", turn.change.apply(self.state))
        except (CapabilityError, Misuse) as error:
            cause = str(error).partition(". ")[0].rstrip(".")
            advice = "Correct it, or fork at a later step."
            raise Refusal(
                "invalid_input", f"The change cannot be made at step {turn.step}: {cause}. {advice}"
            ) from None
        self.state.run.emit(Changed(what=what))
