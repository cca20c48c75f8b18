"""An episode's state between two calls, as plain data. It holds no credential: a restored copy gets new ones."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from engine.delivery import Delivery
from engine.protocol.conversations import Message
from engine.protocol.plan import Plan
from gym.episodes.events import CATALOG, BranchClosed, InBranch, Restored
from gym.episodes.state import EpisodeState
from gym.faults.crashes import CrashPoint
from gym.faults.link_policies import Custom, Delay, Disable, Hold, Jitter, Loss
from gym.faults.links import Link, Pair
from gym.kernel.ledger import Record
from gym.kernel.run import Scheduled
from gym.participants.actor import Endpoint
from gym.participants.scheduler import Role
from gym.towns.town import Town
from resident.client import TownClient
from resident.credentials import Bearer
from resident.hearth import package
from workbench.base.instants import instant_ms
from workbench.base.json_values import digest
from workbench.errors import Refusal


class SavedLink(Struct):
    pair: Pair
    policies: list[tuple[int, Disable | Hold | Delay | Jitter | Loss]]
    flying: list[tuple[int, Delivery]]
    held: list[tuple[int, Delivery]]


class SavedTown(Struct):
    plan: str
    database: bytes
    messages_arrived: dict[str, int]
    links: list[SavedLink]
    leases: list[tuple[int, list[Pair]]]
    leased: int
    ever_held: int


class SavedActor(Struct):
    name: str
    requests: int
    fetched: int
    position: int
    unreceived: list[str]


class HearthReference(Struct):
    digest: str
    format: int
    size: int

    @classmethod
    def of(cls, packed: bytes) -> "HearthReference":
        return cls(digest(packed), 1, len(packed))


class SavedResident(Struct):
    name: str
    public_key: str
    hearth: HearthReference
    role: Role
    faults: list[CrashPoint]
    # How many speeches and activations the episode has not yet asked for.
    heard: int
    activations: int


class Snapshot(Struct, rename={"meanwhile_actions": "interludes"}):
    now_ms: int
    instants: list[int]
    queue: list[Scheduled]
    queued_ever: int
    # The time, tag and event of each record. The first is left out, because each run writes its own.
    records: list[tuple[str, str, str]]
    town: SavedTown | None
    actors: list[SavedActor]
    residents: list[SavedResident]
    meanwhile_actions: dict[str, list[tuple[str, str, Any]]]
    branches: list[str]


Hearths = Mapping[str, bytes]  # packages, by digest


def take(state: EpisodeState) -> tuple[Snapshot, Hearths]:
    """Take a snapshot. Raises Refusal for a state that a checkpoint cannot hold."""
    if state.federation:
        raise Refusal("no_checkpoint", "A checkpoint cannot hold a federation's processes. Use `gym replay` instead.")
    run = state.run
    hearths = {}
    residents = []
    for name, resident in state.residents.items():
        packed = package.pack_idle(resident.hosting.hearth)
        reference = HearthReference.of(packed)
        hearths[reference.digest] = packed
        saved = SavedResident(
            name=name,
            public_key=package.unpack(packed).state().public_key,
            hearth=reference,
            role=state.residents.roles[name],
            faults=list(resident.crashes_due.armed),
            heard=len(state.activation_log.heard[name]),
            activations=len(state.activation_log.activations[name]),
        )
        residents.append(saved)
    snapshot = Snapshot(
        now_ms=run.clock(),
        instants=sorted(run.instants),
        queue=sorted(run.schedule.pending.values()),
        queued_ever=run.schedule.added,
        records=[(line.at, line.tag, bytes(line.event).decode()) for line in state.society.ledger.lines()][1:],
        town=_saved_town(state.town) if state.society.towns else None,
        actors=[_saved_actor(actor) for actor in state.actors.values()],
        residents=residents,
        meanwhile_actions={name: list(planned) for name, planned in state.meanwhile_actions.items()},
        branches=list(state.branches),
    )
    return snapshot, hearths


def _saved_actor(actor: Endpoint) -> SavedActor:
    unreceived = [message.model_dump_json() for message in actor.unreceived.values()]
    return SavedActor(actor.name, actor.requests, actor.fetched, actor.position, unreceived)


def _saved_town(town: Town) -> SavedTown:
    def without_content(deliveries: Any) -> list[tuple[int, Delivery]]:
        """Drop the content. Only a custom policy reads it, and those are refused below."""
        return [(number, delivery._replace(kind=str(delivery.kind), content=None)) for number, delivery in deliveries]

    traffic = town.traffic
    links = []
    for pair, link in traffic.links.items():
        policies = [(lease, policy) for lease, policy in link.policies.items() if not isinstance(policy, Custom)]
        if len(policies) < len(link.policies):
            raise Refusal("no_checkpoint", "A checkpoint cannot hold a link policy that is code. Lift it first.")
        links.append(SavedLink(pair, policies, without_content(link.flying), without_content(link.held)))
    arrived = dict(town.messages_arrived)
    leases = list(traffic.leases.items())
    plan = town.plan.model_dump_json()
    return SavedTown(plan, town.image(), arrived, links, leases, traffic.leased, traffic.ever_held)


def records_of(snapshot: Snapshot, branches: bool = True) -> list[Record]:
    """Decode the snapshot's records. With `branches=False`, leave out those of branches."""
    records = (
        Record(number, at, CATALOG[tag].model_validate_json(body))
        for number, (at, tag, body) in enumerate(snapshot.records, 1)
    )
    return [record for record in records if branches or not isinstance(record.event, InBranch | BranchClosed)]


async def restore(state: EpisodeState, snapshot: Snapshot, hearths: Hearths, records: list[Record]) -> None:
    """Load a snapshot into a new `state`. It makes no request to the town, since even a query can add to the story."""
    run = state.run
    for record in records:
        state.note_record(run.ledger.append(instant_ms(record.at), record.event))
    run.clock.advance_to(snapshot.now_ms)
    run.instants.update(snapshot.instants)
    run.schedule.restore(snapshot.queue, snapshot.queued_ever)
    run.emit(Restored())
    state.branches = list(snapshot.branches)
    state.meanwhile_actions |= {name: list(planned) for name, planned in snapshot.meanwhile_actions.items()}
    if not snapshot.town:
        return
    await state.lay_out(Plan.model_validate_json(snapshot.town.plan), snapshot.town.database)
    town = state.town
    _restore_links(town, snapshot.town)
    for saved in snapshot.actors:
        client = TownClient(town.http, Bearer(town.rekey(saved.name)))
        actor = state.actors[saved.name] = Endpoint(town, saved.name, client, state.society.wait)
        for message in saved.unreceived:
            actor.keep(Message.model_validate_json(message))
        actor.requests = saved.requests
        actor.fetched = saved.fetched
        actor.position = saved.position
    for one in snapshot.residents:
        hearth = package.unpack(hearths[one.hearth.digest])
        town.rekey(one.name, state.residents.reinstate(town, one.name, one.role, hearth))
        state.residents[one.name].crashes_due.armed += one.faults
        # The restored records filled these lists. Keep only what the episode has not yet asked for.
        heard = state.activation_log.heard[one.name]
        del heard[: len(heard) - one.heard]
        activations = state.activation_log.activations[one.name]
        del activations[: len(activations) - one.activations]


def _restore_links(town: Town, saved: SavedTown) -> None:
    traffic = town.traffic
    town.messages_arrived.update(saved.messages_arrived)
    traffic.leases = dict(saved.leases)
    traffic.leased = saved.leased
    traffic.ever_held = saved.ever_held
    for one in saved.links:
        link = traffic.links[one.pair] = Link(dict(one.policies), held=list(one.held))
        link.flying += one.flying
