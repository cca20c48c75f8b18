import asyncio
from pathlib import Path

import httpx2
import pytest

from resident.hearth import folder
from resident.host import Hosting, hosted
from resident.live import bundled_effectors
from resident.minds.specs import mind_spec
from resident.pinned_routines import PinnedRoutines
from tests.engine.towns import SmallTown
from workbench import Workbench

HOME, KEY = Path("ivo"), Path("host.key")


@pytest.fixture(scope="session")
def effectors(pool, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("effectors")
    with Workbench.open(scratch / "store.db", scratch, pool=pool) as bench:
        return bench.pin("listener", *bundled_effectors()).routines


@pytest.fixture
def town():
    with SmallTown("town.db") as opened:
        opened.settle(Mara="Court", Tam="Court", Ivo="Court")
        key = folder.create(HOME, "Ivo", KEY).public_key
        with opened.world.change() as change:  # Ivo keeps his token too, so that the tests can look through it
            change.connection.exec_driver_sql(f"UPDATE actors SET public_key = '{key}' WHERE name = 'Ivo'")
        yield opened


@pytest.fixture
def activate(pool, effectors, town):
    """Hosts Ivo anew for one activation, and returns its events. Several decisions are a mind that gives them."""

    def once(*mind, prompted=False, meanwhile=None, transport=httpx2.ASGITransport, routines=None):
        events, replies = [], iter(mind)

        def recite(observation):
            once.seen = observation
            return next(replies)

        async def host():
            spec = mind_spec(recite if not mind or (isinstance(mind[0], dict) and "choice" in mind[0]) else mind[0])
            http = httpx2.AsyncClient(transport=transport(town.app), base_url="http://town.invalid")
            pinned_routines = PinnedRoutines(pool, effectors | (routines or {}), events.append)
            async with hosted(
                Hosting(hearth=HOME, mind=spec, host_key=KEY, durable=False), http, pinned_routines
            ) as ivo:
                await ivo.resume(None)
                if await ivo.observe(prompted):
                    await ivo.deliberate()
                    if meanwhile:
                        meanwhile()
                    await ivo.commit()

        asyncio.run(host())
        return events

    once()
    return once
