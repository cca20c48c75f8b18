"""When a run's residents wake. Those who are due at one instant are a wave: they think at once, and commit in order."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp

from gym.kernel.run import Run
from gym.kernel.schedule import Scheduled
from gym.residents.casting import Casting
from gym.residents.events import Cast
from gym.residents.member import Member
from gym.towns.town import Town
from resident.budget import Budget
from resident.decisions import Continue
from resident.hearth import folder
from resident.hearth.state import CarriedOut, Resolved
from resident.host import Next
from resident.hosting import Hosting
from resident.minds.specs import AnySpec
from resident.repertoire import Repertoire
from workbench.errors import CapabilityError, Denied

WAKE, RETURN = "resident.wake", "resident.return"
# A reply takes time, so that residents who answer each other cannot hold the clock at one instant.
REACTION_MS = 5000
MAX_ACTIVATIONS = 1000


class Household(dict[str, Member]):
    """The residents by name, in roster order. `meanwhile` is called for each between its thinking and its commit."""

    def __init__(
        self, run: Run, repertoire: Repertoire, casting: Casting, meanwhile: Callable[[str], Awaitable[None]]
    ) -> None:
        self.budget = Budget(casting.token_budget)
        self.ending: tuple[str, str] | None = None  # the code and message with which the run was stopped
        self._run = run
        self._repertoire = repertoire
        self._casting = casting
        self._meanwhile = meanwhile
        self._activations = 0
        run.watchers.append(lambda record: self.budget.note(record.event))
        for kind in WAKE, RETURN:
            run.on(kind, self._fall_due, retries=0)

    async def admit(
        self, town: Town, name: str, at: str, mind: AnySpec, is_open: bool, plans: Continue | None, rest_ms: int
    ) -> bool:
        """Returns whether the operator has recast the part."""
        chosen = self._casting.minds.get(name) or (self._casting.everyone if is_open else None)
        if chosen and not is_open:
            self._end("not_recastable", f"The episode does not let {name} be recast. Leave {name} out of --mind.")
        home, host_key = Path(mkdtemp(prefix="hearth-", dir=town.folder)), town.folder / "host.key"
        town.admit_key(name, folder.create(home, name, host_key).public_key, at)
        if plans:
            with closing(folder.Hearth(home, durable=False)) as hearth:
                hearth.append(Resolved(self._run.clock(), 0, plans.model_dump()))
                hearth.append(CarriedOut(None))
        hosting = Hosting(hearth=home, mind=chosen or mind, host_key=host_key, seed=self._run.seed, durable=False)
        member = self[name] = Member(name, hosting, town, self._repertoire, self._casting.transport, rest_ms)
        self._run.scope.push_async_callback(member.stop)
        self._run.emit(Cast(resident=name, mind=hosting.mind.label, open=is_open, recast=bool(chosen)))
        self.follow(member, await member.start(at))
        return bool(chosen)

    def wake(self, name: str) -> None:
        """Have the resident look for news. Whether that wakes its mind is for its host to say."""
        if name in self and f"{WAKE}:{name}" not in self._run.schedule.pending:
            self._run.schedule.add(self._run.clock() + REACTION_MS, WAKE, name, f"{WAKE}:{name}")

    def follow(self, member: Member, told: Next) -> None:
        """Keep, replace or cancel the queued return, as the resident now has it."""
        schedule, id, queued = self._run.schedule, f"{RETURN}:{member.name}", self.queued_return(member.name)
        if not told.appointment:
            schedule.cancel(id)
        elif not queued or queued.subject != told.appointment.id:
            deadline_ms = max(told.appointment.at_ms, self._run.clock() + member.rest_ms)
            schedule.add(deadline_ms, RETURN, told.appointment.id, id)
        if told.again:
            self.wake(member.name)

    def queued_return(self, name: str) -> Scheduled | None:
        return self._run.schedule.pending.get(f"{RETURN}:{name}")

    def allow_activations(self) -> None:
        """Before each call that lets residents act."""
        self._activations = 0

    async def wave(self, members: Iterable[Member], prompted: bool = False, overlap: bool = False) -> None:
        """With `overlap`, each commits as soon as it has decided, so the order is that of real time."""
        awake = []
        for member in members:
            self._check_limits()
            if await member.host.observe(prompted):
                awake.append(member)

        async def think(member: Member) -> None:
            await member.host.deliberate()
            if overlap:
                await self._commit(member)

        for error in filter(None, await asyncio.gather(*map(think, awake), return_exceptions=True)):
            raise error
        for member in () if overlap else awake:
            await self._commit(member)

    async def _commit(self, member: Member) -> None:
        await self._meanwhile(member.name)
        self.follow(member, await member.host.commit())

    async def _fall_due(self, event: Scheduled) -> None:
        schedule, now_ms = self._run.schedule, self._run.clock()

        def take(id: str) -> bool:  # first, because what arrives during the activation must wake it again
            return id in schedule.pending and schedule.pending[id].deadline_ms <= now_ms and schedule.cancel(id)

        await self.wave([member for name, member in self.items() if take(f"{WAKE}:{name}") | take(f"{RETURN}:{name}")])

    def _check_limits(self) -> None:
        if self.budget.is_spent:
            self._end("token_budget", str(self.budget))
        self._activations += 1
        if self._activations > MAX_ACTIVATIONS:
            cause = f"Residents woke more than {MAX_ACTIVATIONS:,} times in one gym.advance."
            raise CapabilityError("restless", f"{cause} Let their minds wait, or advance in shorter steps.")

    def _end(self, code: str, message: str) -> None:
        self.ending = code, message
        raise Denied(message)  # the one error that an episode cannot catch
