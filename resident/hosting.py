"""Bringing a resident up from its hearth. A live town and the gym both do it here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import httpx2

from engine.protocol.messages import TownRefusal, Wire
from resident.client import TownClient
from resident.hearth.folder import Hearth
from resident.host import Resident
from resident.minds.replies import Replies
from resident.minds.specs import MindSpec, build_mind
from resident.repertoire import Repertoire


class Hosting(Wire):
    """All that a host needs but for its routines and its way to the town."""

    hearth: Path
    mind: MindSpec
    host_key: Path | None = None
    seed: int = 0
    durable: bool = True
    join: bool = False  # register, if the town does not know the resident
    replies: Replies | None = None
    actions: list[str] | None = None  # the effectors that the mind may choose; by default, all that are pinned
    strict: bool = False  # choosing another raises Denied: the mind is part of an episode, so the episode is wrong


@asynccontextmanager
async def hosted(hosting: Hosting, http: httpx2.AsyncClient, repertoire: Repertoire) -> AsyncIterator[Resident]:
    """Holds the hearth's lease. Call `resume` first."""
    with closing(Hearth(hosting.hearth, hosting.durable)) as hearth:
        identity, mind = hearth.identity(hosting.host_key), build_mind(hosting.mind, repertoire, hosting.replies)
        try:
            client = await TownClient.signed(http, identity, address=hearth.state.town)
        except TownRefusal as refusal:
            if not (hosting.join and refusal.code == "unauthorized"):
                raise
            client = await TownClient.signed(http, identity, register_as=hearth.state.name, address=hearth.state.town)
        label = hosting.mind.label
        yield Resident(hearth, client, mind, label, repertoire, hosting.seed, hosting.actions, hosting.strict)
