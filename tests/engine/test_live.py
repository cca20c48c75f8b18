"""The operator's commands, and real clients on loopback."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from engine import tables
from engine.live import open_town
from engine.protocol.making import Make
from engine.protocol.messages import TownRefusal
from engine.protocol.objects import PickUp, PutDown
from engine.protocol.presence import Enter
from engine.protocol.speech import Hear, Speak
from engine.protocol.stoops import LeaveOnStoop, TakeFromStoop
from engine.protocol.town import Describe
from resident.client import TownClient
from resident.credentials import Bearer
from resident.identity import Identity
from tests.builders import refused
from tests.engine.invariants import check_invariants
from workbench.base.instants import real_now_ms
from workbench.base.servers import listen


@pytest.fixture(autouse=True)
def town_file(project):
    return Path(shutil.copy(Path(__file__).parents[2] / "examples/town/town.yaml", project))


@contextmanager
def served(*options):
    line = [sys.executable, "-m", "engine", "serve", "town.yaml", "--port", "0", "--json", *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()
            assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == 0


def connection(url):
    return httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30)


def test_the_operator_lets_a_person_and_a_resident_into_a_closed_town(command):
    def operator(verb, *arguments):
        return command("python", "-m", "engine", verb, "town.yaml", *arguments, "--json")

    async def visit(url):
        async with connection(url) as http:
            assert not (await TownClient(http).ask(Describe())).registration_open
            with pytest.raises(TownRefusal, match="Registration is closed"):
                await TownClient.signed(http, identity, register_as="Ivo")
            assert operator("admit", "Ivo", identity.public_key).returncode == 0
            mara = TownClient(http, Bearer(operator("token", "Mara").document["token"]))
            ivo = await TownClient.signed(http, identity)
            for client in mara, ivo:
                await client.do(Enter(place="Willow Court"), "enter")
            await ivo.do(Speak(text="Hello"), "greet")
            assert [speech.speaker for speech in (await mara.ask(Hear())).speech] == ["Ivo"]
            assert operator("revoke", "Mara").returncode == 0
            with pytest.raises(TownRefusal, match="not known"):
                await mara.ask(Hear())

    identity = Identity()
    with served() as url:
        assert url.startswith("http://127.0.0.1:")
        asyncio.run(visit(url))
    assert [file.name for file in Path().glob("town.db*")] == ["town.db"]


async def race(*attempts):
    results = await asyncio.gather(*attempts, return_exceptions=True)
    return Counter(getattr(one, "code", repr(one)) if isinstance(one, Exception) else "won" for one in results)


def test_concurrent_clients_of_two_processes_on_one_database_keep_the_invariants(town_file):
    async def contend(*urls):
        async with connection(urls[0]) as one, connection(urls[1]) as two:
            clients = [await TownClient.signed([one, two][n % 2], Identity(), register_as=f"R{n}") for n in range(8)]
            first, rivals = clients[0], clients[1:]
            twins = [await TownClient.signed(http, first.credential.identity) for http in [one, two] * 3]
            entries = await race(*(twin.do(Enter(place="Worktable"), f"twin-{n}") for n, twin in enumerate(twins)))
            assert entries == {"won": 1, "wrong_session": 5}
            first = await TownClient.signed(one, first.credential.identity)
            twins = [first, TownClient(two, first.credential)] * 4
            await asyncio.gather(*(rival.do(Enter(place="Worktable"), "enter") for rival in rivals))

            [token] = set(await asyncio.gather(*(twin.do(Make(recipe="wooden token"), "once") for twin in twins)))
            entry = await first.do(LeaveOnStoop(stoop="Worktable stoop", object=token.id), "leave")
            takes = await race(*(rival.do(TakeFromStoop(entry=entry.id), "take") for rival in rivals))
            assert takes == {"won": 1, "entry_gone": 6}
            clients = [first, *rivals]
            for turn in range(5):
                drops = await race(*(client.do(PutDown(object=token.id), f"drop-{turn}") for client in clients))
                grabs = await race(*(client.do(PickUp(object=token.id), f"grab-{turn}") for client in clients))
                assert (drops, grabs) == ({"won": 1, "not_custodian": 7}, {"won": 1, "not_here": 7})
            cups = await race(*(client.do(Make(recipe="clay cup"), "cup") for client in clients))
            assert cups == {"won": 6, "not_enough_material": 2}

    start = real_now_ms()
    with served("--open-registration") as one, served("--open-registration") as two:
        asyncio.run(contend(one, two))
    check_invariants("town.db")
    with open_town(town_file) as app, app.state.world.view() as view:
        assert all(start <= stamp <= view.now_ms for stamp in tables.stamps(view.connection))


@pytest.mark.parametrize(
    ("old", "new", "code", "cause"),
    [
        ("format: 1", "format: 2", "invalid_town", "format"),
        ("capacity: 3", "capacity: lots", "invalid_town", "stoops.0.capacity"),
        ("routes:", "routes: [", "invalid_town", "town.yaml"),
        ("capacity: 3", "capacity: 4", "laid_out", "Worktable stoop"),
    ],
)
def test_a_bad_or_changed_town_file_is_refused(town_file, old, new, code, cause):
    with open_town(town_file):
        town_file.write_text(town_file.read_text().replace(old, new))
    with refused(code, cause), open_town(town_file):
        pass


def test_a_town_of_another_format_is_left_alone(town_file):
    with open_town(town_file) as app, app.state.world.change() as change:
        change.connection.execute(tables.town.update().values(format=tables.FORMAT + 1))
    with refused("unknown_format"), open_town(town_file):
        pass


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, refused("host_failed", "--port"):
        listen("127.0.0.1", taken.getsockname()[1])
