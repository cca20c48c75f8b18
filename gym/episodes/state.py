"""What one episode has set up: its town, the actors that it drives, and its residents."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.protocol.messages import Answer, Command, Query, TownRefusal
from engine.protocol.plan import Plan
from gym.episodes.events import ActorRefused, BranchClosed, Forked, Planned
from gym.episodes.plan import RunPlan
from gym.episodes.summary import RunSummary
from gym.episodes.verdict import Moment
from gym.kernel.ledger import Record
from gym.participants.actor import Endpoint
from gym.participants.resident import ResidentHandle, TownPort
from gym.participants.scheduler import Scheduler
from gym.runs.society import Society
from gym.towns.town import Town
from resident.effectors import VERBS
from resident.minds.replies import Replies
from resident.pinned_routines import PinnedRoutines, with_uses
from workbench.base.instants import instant_text
from workbench.errors import CapabilityError

if TYPE_CHECKING:
    from gym.towns.federation import Federation


class Branch(NamedTuple):
    state: "EpisodeState"
    close: Callable[[], Awaitable[BranchClosed]]


class EpisodeState:
    def __init__(
        self,
        society: Society,
        plan: RunPlan,
        pinned_routines: PinnedRoutines,
        replies: Replies | None,
        summary: RunSummary | None = None,
    ) -> None:
        self.society = society
        self.run = society.run
        self.plan = plan
        self.pinned_routines = pinned_routines
        self.uses = with_uses(plan.routines, plan.episode)  # not the routines that only a cast mind uses
        self.replies = replies
        self.branch: Branch | None = None  # while one is open, the episode's calls go to it
        self.federation: Federation | None = None
        self.branches: list[str] = []
        self.marks: list[str] = []  # the marks reached since the start, or since the checkpoint
        self.actors: dict[str, Endpoint] = {}
        self.residents = Scheduler(
            self.run,
            pinned_routines,
            uses=self.uses,
            minds=plan.local_minds(),
            transport=plan.transport,
            token_budget=plan.token_budget,
            forks=plan.fork_at is not None,
            replies=replies,
            meanwhile=self._perform_meanwhile,
        )
        # By resident: what actors do between its next decision and its action. Each is an actor, a verb and an input.
        self.meanwhile_actions: dict[str, list[tuple[str, str, Any]]] = defaultdict(list)
        self.summary = summary or RunSummary()
        self.activation_log = self.summary.activations
        self.run.watchers.append(self.note_record)

    @property
    def current(self) -> "EpisodeState":
        """The state that the episode's calls go to: that of the open branch, or this one."""
        return self.branch.state if self.branch else self

    def moment(self, step: int) -> Moment:
        branch = self.branches[-1] if self.branch else None
        return Moment(step, self.summary.story_length, instant_text(self.current.run.clock()), branch)

    def check_is_empty(self) -> None:
        if self.society.towns or self.federation:
            raise CapabilityError("laid_out", "The episode already has a town. Call gym.town or gym.federation once.")

    async def lay_out(self, plan: Plan, image: bytes | None = None) -> None:
        self.check_is_empty()
        if not image:  # a restored town's plan is among the restored records
            self.run.emit(Planned.of(plan))
        town = await self.society.lay_out(plan, image)
        town.arrival_watchers.append(lambda delivery: self.residents.wake(delivery.recipient.name))

    @property
    def town(self) -> Town:
        if self.federation:
            raise CapabilityError("no_town", "A federation has residents only. For its counts, call gym.travels.")
        if not self.society.towns:
            raise CapabilityError("no_town", "There is no town yet. Call gym.town first.")
        return self.society.town

    @property
    def port(self) -> TownPort:
        return self.federation or self.town

    def actor(self, name: str) -> Endpoint:
        if name not in self.actors:
            raise CapabilityError("unknown_actor", f"The episode drives no actor named {name!r}. Call gym.actor first.")
        return self.actors[name]

    def resident(self, name: str) -> ResidentHandle:
        if name not in self.residents:
            raise CapabilityError("unknown_resident", f"No resident is named {name!r}. Call gym.resident first.")
        return self.residents[name]

    async def act(self, name: str, command: Command[Answer]) -> Answer:
        with self.noting_refusal(name, type(command).__name__.lower()):
            return await self.actor(name).do(command)

    async def perform(self, name: str, verb: str, given: Any) -> object:
        request = VERBS[verb].model_validate(given)
        if isinstance(request, Query):
            return await self.actor(name).ask(request)
        with self.noting_refusal(name, verb):
            return await self.actor(name).do(request)

    @contextmanager
    def noting_refusal(self, name: str, action: str) -> Iterator[None]:
        """Record it in the story if the town refuses the action, and raise the refusal again."""
        try:
            yield
        except TownRefusal as refusal:
            self.run.emit(ActorRefused(actor=name, action=action, code=refusal.code))
            raise

    def note_record(self, record: Record) -> None:
        """Count a record, which is either new or restored from a checkpoint."""
        event = self.summary.note(record)
        self.residents.budget.note(event)
        if isinstance(record.event, Forked):
            self.residents.forked = True

    async def _perform_meanwhile(self, resident: str) -> None:
        for action in self.meanwhile_actions.pop(resident, []):
            with suppress(TownRefusal):
                await self.perform(*action)
