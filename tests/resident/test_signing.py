import asyncio
from pathlib import Path

import httpx2
import pytest

from engine.protocol.objects import ListCarried
from engine.protocol.presence import Enter, Leave, Look
from engine.protocol.proofs import Certificate
from resident.client import TownClient
from resident.credentials import Signer
from resident.identity import Identity
from tests.builders import refused
from tests.engine.towns import SmallTown


def test_an_identity_is_private_sealed_and_opens_only_under_its_host_key():
    identity = Identity.open("ivo.identity", "host.key")
    file = Path("ivo.identity")
    assert Identity.open(file, "host.key").public_key == identity.public_key
    assert identity.key.private_bytes_raw().hex() not in file.read_text()
    assert {one.name: one.stat().st_mode & 0o777 for one in Path().iterdir()} == {file.name: 0o600, "host.key": 0o600}
    with refused("cannot_unseal"):
        Identity.open(file, "other.key")
    file.write_text(file.read_text().replace('"generation":1', '"generation":2'))
    with refused("cannot_unseal"):
        Identity.open(file, "host.key")


def test_a_certificate_is_short_lived_and_renewed_before_it_expires():
    signer = Signer(Identity(), "town:a")
    for now_s in range(0, 1000, 37):
        signer.real_clock = lambda now_s=now_s: now_s * 1000
        assert 150 <= Certificate.verified(signer.certificate()).expires - now_s <= 300


def test_a_client_follows_its_session_through_old_receipts_and_restarts():
    async def visit(http, identity):
        client = await TownClient.signed(http, identity, register_as="Wren")
        first = await client.do(Enter(place="Court"), "first")
        await client.do(Leave(session=first.session), "home")
        await client.do(Enter(place="Market"), "second")
        assert await client.do(Leave(session=first.session), "home") == first
        assert (await client.ask(ListCarried(by="Wren", after=7))).through == 7  # the query is signed too
        return [(await one.ask(Look())).place for one in (client, await TownClient.signed(http, identity))]

    with SmallTown("town.db", open_registration=True) as town:
        http = httpx2.AsyncClient(transport=httpx2.ASGITransport(town.settle().app), base_url="http://town.invalid")
        assert asyncio.run(visit(http, Identity())) == ["Market", "Market"]


@pytest.mark.parametrize(("status", "body"), [(404, "<html>"), (404, "[]"), (200, "{}"), (502, "")])
def test_a_server_that_is_not_a_town_is_a_host_failure(status, body):
    transport = httpx2.MockTransport(lambda request: httpx2.Response(status, text=body))
    with refused("town_failed"):
        asyncio.run(TownClient(httpx2.AsyncClient(transport=transport, base_url="http://town.invalid")).ask(Look()))
