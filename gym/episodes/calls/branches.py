"""The calls for marks, where a run can stop, and for branches: temporary copies of the town and its hearths."""

from contextlib import AsyncExitStack, closing
from dataclasses import replace

from engine.protocol.events import Story
from engine.protocol.messages import Name, Wire
from gym.episodes.calls.registry import capability
from gym.episodes.calls.towns import Nothing
from gym.episodes.events import EVENTS, BranchClosed, BranchOperation, BranchStory
from gym.episodes.snapshot import records_of, restore, take
from gym.episodes.state import Branch, EpisodeState
from gym.kernel.ledger import LedgerWriter, Record
from gym.kernel.run import Run
from gym.runs.society import Society
from sandboxes.children import temporary_folder
from workbench.errors import CapabilityError, Refusal

MAX_BRANCHES = 16


class Named(Wire):
    name: Name


@capability("gym.mark")
async def mark(state: EpisodeState, given: Named) -> object:
    state.marks.append(given.name)
    return {}


@capability("gym.branch", on_trunk=True)
async def branch(trunk: EpisodeState, given: Named) -> object:
    name = given.name
    if trunk.branch or name in trunk.branches or len(trunk.branches) >= MAX_BRANCHES:
        message = f"An episode has up to {MAX_BRANCHES} branches, one at a time, each with its own name."
        raise CapabilityError("invalid_input", message)
    try:
        snapshot, hearths = take(trunk)
    except Refusal as refusal:
        raise CapabilityError(refusal.code, refusal.message) from None
    scope = await trunk.run.scope.enter_async_context(AsyncExitStack())
    folder = scope.enter_context(temporary_folder("gym-branch-"))
    ledger = scope.enter_context(closing(LedgerWriter(folder, trunk.run.ledger.manifest, trunk.run.ledger.catalog)))
    run = Run(trunk.run.seed, ledger, trunk.run.max_steps)
    await scope.enter_async_context(run.scope)
    society = Society(run, EVENTS, trunk.society.transport)
    pinned_routines = replace(trunk.pinned_routines, emit=run.emit)
    replies = trunk.replies.model_copy(update={"branch": name}) if trunk.replies else None
    state = EpisodeState(society, trunk.plan, pinned_routines, replies)

    def report(record: Record) -> None:
        event = record.event
        kind = BranchStory if isinstance(event, Story) else BranchOperation
        trunk.run.emit(kind(branch=name, at=record.at, kind=event.tag, body=event.model_dump(mode="json")))

    run.watchers.append(report)
    await restore(state, snapshot, hearths, records_of(snapshot, branches=False))
    state.residents.budget.spent = trunk.residents.budget.spent
    prefix = ledger.story_digest()
    for who, handle in trunk.residents.items():  # a fork may have changed a mind
        copy = state.residents[who]
        copy.hosting = copy.hosting.model_copy(update={"mind": handle.hosting.mind, "strict": handle.hosting.strict})

    async def close() -> BranchClosed:
        await scope.aclose()
        return BranchClosed(branch=name, prefix=prefix, digest=ledger.story_digest())

    trunk.branch = Branch(state, close)
    trunk.branches.append(name)
    return {}


@capability("gym.rejoin", on_trunk=True)
async def rejoin(trunk: EpisodeState, given: Nothing) -> object:
    if not trunk.branch:
        raise CapabilityError("invalid_input", "No branch is open. Call gym.branch first.")
    closed = await trunk.branch.close()
    trunk.branch = None
    trunk.run.emit(closed)
    return {"prefix": closed.prefix, "digest": closed.digest}
