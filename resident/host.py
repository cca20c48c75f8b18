"""The host of one resident. An activation is `observe`, `deliberate` and `commit`; only the last changes anything."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, closing
from pathlib import Path

import httpx2
from msgspec import Struct

from engine.protocol.letters import AcknowledgeLetters
from engine.protocol.messages import TownRefusal, Wire
from engine.protocol.presence import Enter, Look
from engine.protocol.speech import Acknowledge
from engine.protocol.town import Describe
from resident import events
from resident.client import TownClient
from resident.decisions import Act, Continue, Decision, Mind, NoDecision, Read, Reading
from resident.effectors import WorldCalls
from resident.hearth.folder import Hearth
from resident.hearth.state import Appointment, Arrived, CarriedOut, Journey, Lapsed, Resolved
from resident.minds.replies import Replies
from resident.minds.specs import AnySpec, build_mind
from resident.observation import Situation, observe, staleness
from resident.pinned_routines import PinnedRoutines, derive_seed, public_misfit, public_reason
from resident.sources import read_source, sources_for, town_map
from sandboxes.outcomes import Completed
from workbench.base.instants import instant_text
from workbench.base.json_values import preview
from workbench.errors import Denied, HostFailure, Refusal


class ResidentStatus(Struct):
    """All that a resident publishes about itself. It holds no prose."""

    scene: dict[str, object] | None  # None at the hearth
    sources: list[str]
    turns: int
    appointment: Appointment | None


class Next(Struct):
    """When the resident should wake next."""

    again: bool  # at once, because speech or letters remain, or because its decision was discarded
    appointment: Appointment | None


def _change_between(before: Appointment | None, after: Appointment | None) -> events.Change:
    if after == before:
        return "keeps"
    if after is None:
        return "cancels"
    return "makes" if before is None else "replaces"


def undeclared_action(resident: str, action: str) -> Denied:
    advice = "Add it to `uses` in the contract, and to the part's `actions` if it has them."
    return Denied(f"The episode has {resident} choose {action!r}, which is not an action of that part. {advice}")


class Resident:
    """A running resident. `hosted` makes one."""

    def __init__(
        self,
        hearth: Hearth,
        client: TownClient,
        mind: Mind,
        label: str,
        pinned_routines: PinnedRoutines,
        seed: int,
        actions: Collection[str] | None = None,
        strict: bool = False,
    ) -> None:
        """`Hosting` describes `actions` and `strict`."""
        self.name = hearth.state.name
        self._hearth = hearth
        self._state = hearth.state
        self._client = client
        self._mind = mind
        self._label = label
        self._pinned = pinned_routines
        self._emit = pinned_routines.emit
        self._seed = seed
        self._effectors = pinned_routines.routines
        if actions is not None:
            self._effectors = {name: pinned_routines.find(name) for name in actions}
        self._strict = strict
        self._situation: Situation
        self._answer: Decision | NoDecision

    async def resume(self, at: str | None) -> Next:
        """Finish what a crash left undone. A new resident enters the town at the place `at`."""
        if self._state.attachment is None and await self._client.follow_session() is None:
            await self._client.do(Enter(place=at or await self._first_public_place()), f"{self._state.epoch}/arrival")
        await self._catch_up()
        return Next(self._state.discards > 0, self._state.appointment)

    async def observe(self, prompted: bool = False) -> bool:
        """Return whether the resident wakes. If so, call `deliberate` and `commit`."""
        session = await self._catch_up()
        if self._state.journey:
            return False
        situation = await observe(self._client, self._hearth, self._effectors, session, prompted)
        if situation is None:
            return False
        self._situation = situation
        seen = situation.observation
        letters = [letter.id for letter in seen.letters]
        self._emit(events.Woke(resident=self.name, why=seen.why, heard=seen.heard, letters=letters))
        return True

    async def deliberate(self) -> None:
        """Ask the mind. This adds nothing to the story, so many residents can do it at the same time."""
        try:
            self._answer = await self._decide()
        except NoDecision as failure:
            self._answer = failure

    async def commit(self) -> Next:
        """Record the mind's answer and carry it out. An action is discarded if what it relied on has changed."""
        situation = self._situation
        answer = self._answer
        name = self.name
        reading = situation.observation.reading
        turns = 2 if reading else 1
        if reading:
            self._emit(events.Consulted(resident=name, source=reading.source))
        if isinstance(answer, NoDecision):
            self._hearth.append(Lapsed(situation.now_ms, turns))
            self._emit(events.MindFailed(resident=name, mind=self._label, reason=answer.reason, fault=answer.fault))
            return Next(False, self._state.appointment)
        if isinstance(answer, Act) and (reason := await staleness(self._client, self._hearth, situation, answer)):
            message = f"{answer.action} {preview(answer.input)} was not done, because the world changed: {reason}"
            self._hearth.append(Lapsed(situation.now_ms, turns, message))
            self._emit(events.Discarded(resident=name, mind=self._label, action=answer.action, reason=reason))
            return Next(True, self._state.appointment)
        self._record(answer, turns)
        await self._catch_up()
        return Next(situation.more, self._state.appointment)

    async def standing(self) -> ResidentStatus:
        """Finish any recorded decision, and return the resident's public status."""
        at_home = await self._catch_up() is None
        town = await self._client.ask(Describe())
        if self._state.journey:
            return ResidentStatus(None, [], self._state.turns, self._state.appointment)
        scene = None if at_home else (await self._client.ask(Look())).model_dump()
        sources = list(sources_for(town.capabilities, at_home))
        return ResidentStatus(scene, sources, self._state.turns, self._state.appointment)

    async def _first_public_place(self) -> str:
        for place in (await town_map(self._client)).values():
            if place.access == "public":
                return place.name
        raise Refusal("invalid_input", f"The town has no public place. Give one that {self.name} may enter, with --at.")

    async def _decide(self) -> Decision:
        seen = self._situation.observation
        reply = await self._mind.decide(seen, self._seed_for("mind"))
        if isinstance(reply, Read):
            if reply.source not in seen.sources:
                raise NoDecision(f"unknown_source (it has {', '.join(seen.sources)})")
            result = await read_source(self._client, self._hearth, reply.source, reply.query)
            reading = Reading(source=reply.source, query=reply.query, result=result)
            seen = seen.model_copy(update={"reading": reading, "sources": {}, "turn": seen.turn + 1})
            self._situation = self._situation._replace(observation=seen)
            reply = await self._mind.decide(seen, self._seed_for("mind, after reading"))
        if isinstance(reply, Read):
            raise NoDecision("second_read")
        if isinstance(reply, Act) and reply.action not in seen.actions:
            if self._strict and reply.action not in self._effectors:
                raise undeclared_action(self.name, reply.action)
            raise NoDecision(f"unknown_action (it has {', '.join(seen.actions) or 'none'})")
        return reply

    def _record(self, decision: Decision, turns: int) -> None:
        situation = self._situation
        seen = situation.observation
        action = decision.action if isinstance(decision, Act) else None
        before = None if self._state.is_due(situation.now_ms) else self._state.appointment
        self._hearth.append(
            Resolved(
                now_ms=situation.now_ms,
                turns=turns,
                decision=decision.model_dump(),
                effector=self._pinned.find(action).version.id if action else None,
                seed=self._seed_for("effector"),
                session=situation.session,
                heard=[speech.model_dump() for speech in seen.heard],
                through=situation.through,
                letters=[letter.model_dump() for letter in seen.letters],
                gifts=seen.gifts,
            )
        )
        self._emit(events.Decided(resident=self.name, mind=self._label, choice=decision.choice, action=action))
        after = self._state.appointment
        appointment = after or before
        if appointment and (after != before or isinstance(decision, Continue)):
            change = _change_between(before, after)
            self._emit(events.AppointmentChanged(resident=self.name, change=change, at=instant_text(appointment.at_ms)))

    async def _catch_up(self) -> int | None:
        """Carry out the recorded decision, if any, and note where the resident now is. Returns its session."""
        if pending := self._state.pending:
            key = f"{self._state.epoch}/{self._state.activations}"
            await self._client.follow_session()
            calls = WorldCalls(self._client, key, pending.session)
            outcome = await self._act(pending, calls) if pending.effector else None
            if pending.heard:
                await self._client.do(Acknowledge(through=pending.through), f"{key}/heard")
            if pending.letters:
                await self._client.do(AcknowledgeLetters(letters=[one["id"] for one in pending.letters]), f"{key}/mail")
            journey = Journey(calls.ticket.travel, calls.ticket.url) if calls.ticket else None
            self._hearth.append(CarriedOut(outcome, journey))
        if self._state.journey and not await self._travel(self._state.journey):
            return None
        session = await self._client.follow_session()
        self._attach("hearth" if session is None else "town")
        return session

    async def _travel(self, journey: Journey) -> bool:
        """Try to arrive, and return whether that worked. The resident travels until the destination answers."""
        self._attach("traveling")
        try:
            self._client = await self._client.arrive(journey.url, journey.travel)
        except HostFailure:
            return False
        self._attach("town", journey.url)
        return True

    def _attach(self, attachment: events.Attachment, town: str | None = None) -> None:
        if attachment != self._state.attachment:
            self._hearth.append(Arrived(attachment, town))
            self._emit(events.Attached(resident=self.name, to=attachment))

    async def _act(self, pending: Resolved, perform: WorldCalls) -> str:
        """Run the decision's effector. Returns the text that the mind will be shown as `last`."""
        action, given = pending.decision["action"], pending.decision["input"]
        # After a crash, another version may be active. The one that was decided on is then pinned under its ID.
        name = str(pending.effector) if pending.effector in self._pinned.routines else action
        try:
            outcome = (await self._pinned.run(name, "effector", given, pending.now_ms, pending.seed, perform)).outcome
        except Refusal as refusal:
            reason, message = refusal.code, refusal.message
            if reason == "invalid_input":
                problem = public_misfit(self._pinned.find(name), given, message)
                self._emit(events.InputRefused(resident=self.name, action=action, problem=problem))
        else:
            if isinstance(outcome, Completed):
                return f"{action} was done: {preview(outcome.output, 500)}"
            reason = public_reason(outcome)
            message = getattr(outcome, "message", None) or getattr(outcome, "reason", "")
        self._emit(events.ActionFailed(resident=self.name, action=action, reason=reason))
        return f"{action} failed with {reason}: {message[:500]}"

    def _seed_for(self, role: str) -> int:
        return derive_seed(self._seed, self.name, str(self._state.activations), role)


class Hosting(Wire):
    """A host's settings: all that it needs except its routines and its connection to the town."""

    hearth: Path
    mind: AnySpec
    host_key: Path | None = None
    seed: int = 0
    durable: bool = True
    join: bool = False  # register, if the town does not know the resident
    replies: Replies | None = None
    actions: list[str] | None = None  # the effectors that the mind may choose; by default, all that are pinned
    strict: bool = False  # for an episode's own mind: another action is the episode's mistake, and raises Denied


@asynccontextmanager
async def hosted(
    hosting: Hosting, http: httpx2.AsyncClient, pinned_routines: PinnedRoutines
) -> AsyncIterator[Resident]:
    """Yield the resident, and hold its hearth's lease until the block ends. Call `resume` on it first."""
    with closing(Hearth(hosting.hearth, hosting.durable)) as hearth:
        identity = hearth.identity(hosting.host_key)
        mind = build_mind(hosting.mind, pinned_routines, hosting.replies)
        try:
            client = await TownClient.signed(http, identity, address=hearth.state.town)
        except TownRefusal as refusal:
            if not (hosting.join and refusal.code == "unauthorized"):
                raise
            client = await TownClient.signed(http, identity, register_as=hearth.state.name, address=hearth.state.town)
        label = hosting.mind.label
        yield Resident(hearth, client, mind, label, pinned_routines, hosting.seed, hosting.actions, hosting.strict)
