"""Waking a run's residents. Those due at one instant are a wave: they decide concurrently, and commit in order."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from msgspec import Struct

from gym.kernel.run import Run, Scheduled
from gym.participants.events import Cast, ReturnOffered
from gym.participants.resident import ResidentHandle, TownPort
from resident.budget import Budget
from resident.decisions import Continue
from resident.defaults import TransportMode
from resident.effectors import is_effector
from resident.hearth import folder, package
from resident.hearth.state import CarriedOut, Resolved
from resident.host import Hosting, Next
from resident.minds.base import MindSpec
from resident.minds.replies import Replies
from resident.minds.specs import mind_spec
from resident.pinned_routines import PinnedRoutines
from workbench.errors import CapabilityError, Denied

WAKE, RETURN = "resident.wake", "resident.return"
# A reply takes time, so that residents who answer each other cannot hold the clock at one instant.
REACTION_MS = 5000
MAX_ACTIVATIONS = 1000


class Role(Struct, frozen=True):
    """A part as the episode wrote it."""

    mind: dict[str, Any]
    is_open: bool
    rest_ms: int
    actions: list[str] | None = None  # by default, all the effectors that the episode uses


class Scheduler(dict[str, ResidentHandle]):
    """A run's residents by name, in the order in which they were added.

    `meanwhile` is called for each resident between its decision and its commit.
    """

    def __init__(
        self,
        run: Run,
        pinned_routines: PinnedRoutines,
        *,
        uses: Sequence[str],
        minds: Mapping[str, MindSpec],
        transport: TransportMode,
        token_budget: int,
        forks: bool,
        replies: Replies | None,
        meanwhile: Callable[[str], Awaitable[None]],
    ) -> None:
        """`minds` are the operator's, by resident or * for every open part. With `forks`, they start at the fork."""
        self.budget = Budget(token_budget)
        self.ending: tuple[str, str] | None = None  # the code and message with which the run was stopped
        self.roles: dict[str, Role] = {}
        self.forked = not forks  # whether the operator's minds have taken over
        self._replies = replies
        self._offered: dict[str, Scheduled] = {}  # the returns of this wave
        self._run = run
        self._pinned = pinned_routines
        self._effectors = [name for name in uses if is_effector(pinned_routines.find(name))]
        self._minds = minds
        self._transport = transport
        self._forks = forks
        self._meanwhile = meanwhile
        self._activations = 0
        for kind in WAKE, RETURN:
            run.on(kind, self._wake_due, retries=0)

    async def admit(self, town: TownPort, name: str, at: str, role: Role, plans: Continue | None) -> bool:
        """Create a resident, and bring it into the town. Returns whether the operator has recast the part."""
        chosen = self._chosen(name, role)
        if chosen and not role.is_open:
            self._end("not_recastable", f"The episode does not let {name} be recast. Leave {name} out of --mind.")
        home, host_key = _new_hearth(town)
        town.admit_key(name, folder.create(home, name, host_key, synthetic=True).public_key, at)
        if plans:
            with closing(folder.Hearth(home, durable=False)) as hearth:
                hearth.append(Resolved(self._run.clock(), 0, plans.model_dump()))
                hearth.append(CarriedOut(None))
        resident = self._add(town, name, role, home, host_key)
        self._run.emit(Cast(resident=name, mind=resident.hosting.mind.label, open=role.is_open, recast=bool(chosen)))
        self.follow(resident, await resident.resume(at))
        return bool(chosen)

    def reinstate(self, town: TownPort, name: str, role: Role, hearth: package.Package) -> str:
        """Add a resident from a copy of a synthetic hearth, with a new key. Returns the public key, for the town."""
        home, host_key = _new_hearth(town)
        identity = package.install(hearth, home, host_key, as_fork=True)
        self._add(town, name, role, home, host_key)
        return identity.public_key

    def _chosen(self, name: str, role: Role) -> MindSpec | None:
        """The mind that the operator chose for a part, if any.

        In a run that forks, every open part counts as recast, so that the episode cannot tell the arms apart before the
        fork.
        """
        if name in self._minds:
            return self._minds[name]
        if role.is_open and "*" in self._minds:
            return self._minds["*"]
        if role.is_open and self._forks:
            return mind_spec(role.mind)
        return None

    async def recast(self, name: str, mind: MindSpec) -> None:
        await self[name].stop()
        self[name].hosting = self[name].hosting.model_copy(update={"mind": mind, "strict": False})
        self._run.emit(Cast(resident=name, mind=mind.label, open=self.roles[name].is_open, recast=True, midway=True))

    async def take_over(self, already_recast: Container[str]) -> None:
        """At the fork, give each part the mind that the operator chose."""
        for name, role in self.roles.items():
            if name not in already_recast and (chosen := self._chosen(name, role)):
                await self.recast(name, chosen)

    def _add(self, town: TownPort, name: str, role: Role, home: Path, host_key: Path) -> ResidentHandle:
        chosen = self._chosen(name, role) if self.forked else None
        hosting = Hosting(
            hearth=home,
            mind=chosen or mind_spec(role.mind),
            host_key=host_key,
            seed=self._run.seed,
            durable=False,
            replies=self._replies,
            actions=self._effectors if role.actions is None else role.actions,
            strict=not role.is_open,
        )
        self[name] = ResidentHandle(name, hosting, town, self._pinned, self._transport, role.rest_ms)
        self.roles[name] = role
        self._run.scope.push_async_callback(self[name].stop)
        return self[name]

    def wake(self, name: str) -> None:
        """Schedule a check for news. The resident's host then decides whether to wake its mind."""
        if name in self and f"{WAKE}:{name}" not in self._run.schedule.pending:
            self._run.schedule.add(self._run.clock() + REACTION_MS, WAKE, name, f"{WAKE}:{name}")

    def follow(self, resident: ResidentHandle, upcoming: Next) -> None:
        """Keep, replace or cancel the queued return, so that it matches the resident's appointment."""
        schedule = self._run.schedule
        id = f"{RETURN}:{resident.name}"
        queued = self.queued_return(resident.name)
        if not upcoming.appointment:
            schedule.cancel(id)
        elif not queued or queued.subject != upcoming.appointment.id:
            deadline_ms = max(upcoming.appointment.at_ms, self._run.clock() + resident.rest_ms)
            schedule.add(deadline_ms, RETURN, upcoming.appointment.id, id)
        if upcoming.again:
            self.wake(resident.name)

    def queued_return(self, name: str) -> Scheduled | None:
        return self._run.schedule.pending.get(f"{RETURN}:{name}")

    def allow_activations(self) -> None:
        """Reset the count that MAX_ACTIVATIONS limits. Call it before each call that lets residents act."""
        self._activations = 0

    async def prompt(self, residents: Sequence[ResidentHandle], overlap: bool) -> None:
        """Activate the residents now, as one wave. With `overlap`, each commits as soon as it has decided."""
        self._check_limits(residents)
        await self._wave(residents, prompted=True, overlap=overlap)

    async def _wave(self, residents: Sequence[ResidentHandle], prompted: bool = False, overlap: bool = False) -> None:
        awake = []
        for resident in residents:
            if await resident.observe(prompted):
                awake.append(resident)
            elif resident.name in self._offered:  # its hearth shows that the return was dealt with
                upcoming = await resident.resume()
                # If it still has that appointment, it is between towns, and will wake for it when it arrives.
                if not (upcoming.appointment and upcoming.appointment.id == self._offered[resident.name].subject):
                    self.follow(resident, upcoming)

        async def think(resident: ResidentHandle) -> None:
            await resident.deliberate()
            if overlap:
                await self._commit(resident)

        # Let every mind finish before the first error is raised.
        for outcome in await asyncio.gather(*map(think, awake), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        if not overlap:
            for resident in awake:
                await self._commit(resident)

    async def _commit(self, resident: ResidentHandle) -> None:
        await self._meanwhile(resident.name)
        if upcoming := await resident.commit():
            self.follow(resident, upcoming)
            return
        # The host crashed before it answered.
        if offer := self._offered.get(resident.name):  # it did not acknowledge the return, so offer that again
            self._run.schedule.add(self._run.clock(), RETURN, offer.subject, offer.id, offer.attempts + 1)
        else:
            self.follow(resident, await resident.resume())
        self.wake(resident.name)  # it may have more to do, and could not say so

    async def _wake_due(self, event: Scheduled) -> None:
        schedule = self._run.schedule
        now_ms = self._run.clock()

        def is_due(id: str) -> bool:
            return id in schedule.pending and schedule.pending[id].deadline_ms <= now_ms

        due = [resident for name, resident in self.items() if is_due(f"{WAKE}:{name}") or is_due(f"{RETURN}:{name}")]
        self._check_limits(due)  # before the queue changes, because an episode may catch `restless` and go on
        for name in (resident.name for resident in due):
            if is_due(f"{WAKE}:{name}"):  # cancel it now, so that news during the activation wakes it again
                schedule.cancel(f"{WAKE}:{name}")
            offer = self.queued_return(name)
            if offer and is_due(offer.id):
                schedule.cancel(offer.id)
                self._offered[name] = offer
                self._run.emit(ReturnOffered(resident=name, appointment=offer.subject, attempt=offer.attempts + 1))
        try:
            await self._wave(due)
        finally:
            self._offered.clear()

    def _check_limits(self, wave: Sequence[ResidentHandle]) -> None:
        if wave and self.budget.is_spent:
            self._end("token_budget", str(self.budget))
        self._activations += len(wave)
        if self._activations > MAX_ACTIVATIONS:
            cause = f"Residents woke more than {MAX_ACTIVATIONS:,} times in one gym.advance."
            raise CapabilityError("restless", f"{cause} Let their minds wait, or advance in shorter steps.")

    def _end(self, code: str, message: str) -> None:
        self.ending = code, message
        raise Denied(message)  # the one error that an episode cannot catch


def _new_hearth(town: TownPort) -> tuple[Path, Path]:
    """Return a new, empty folder for a hearth, and the path of the host's key."""
    return Path(mkdtemp(prefix="hearth-", dir=town.folder)), town.folder / "host.key"
