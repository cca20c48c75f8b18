"""Runtimes, turns and conversations."""

import asyncio
import sys
import threading

import httpx2
import pytest

from gym import Cluster, ClusterLost, InProcess, NetworkError, Outside, Process, TownRefusal
from gym.kernel.run import START_MS
from tests.gym.kernel.programs import READY, executed, tags


def node(script, **options):
    return Process(["node", "--input-type=module", "-e", script], **options)


async def nothing(*_):
    pass


async def broken(*_):
    raise OSError("private")


async def one_second(society):
    await society.advance("1s")


def test_each_ending_of_an_agent_is_recorded_and_the_run_goes_on():
    agents = {
        "completes": InProcess(nothing),
        "fails": InProcess(broken),
        "overstays": InProcess(lambda _: asyncio.sleep(99), turn_seconds=0.05),
        "exits": node(f"{READY}; process.exit(7)"),
        "is killed": node(f"{READY}; process.kill(process.pid, 'SIGKILL')"),
    }
    outcome = executed(one_second, agents=agents)
    outcome.result()
    events = [record.event for record in outcome.receipt.ledger if record.event.tag.startswith("agent.")]
    assert [event.agent for event in events] == [*agents, *agents]
    assert [event.model_dump(exclude={"agent", "runtime"}) for event in events[5:]] == [
        {},
        {"cause": "OSError"},
        {"cause": "TimeoutError"},
        {"code": 7},
        {"signal": "SIGKILL"},
    ]


@pytest.mark.parametrize(
    "late",
    [
        InProcess(nothing, broken),
        Outside(lambda _: None, start_seconds=0.05),
        Process(["/no/such/program"]),
        Process([sys.executable, "-c", ""]),
    ],
)
def test_nobody_acts_unless_everyone_is_ready(late):
    acted = []

    async def act(me):
        acted.append(me.name)

    outcome = executed(act, agents={"Prompt": InProcess(act), "Late": late})
    assert (type(outcome), acted, "Late" in outcome.cause.message) == (ClusterLost, [], True)
    assert tags(outcome.receipt.ledger, "agent.runtime-") == ["ready", "start-failed"]


def test_an_outside_agent_joins_later_and_the_clock_waits_for_it():
    turns, threads = [], []

    def live(connection):
        with httpx2.Client(
            base_url=connection.url, headers={"authorization": f"Bearer {connection.token}"}, trust_env=False
        ) as http:
            turns.append(http.post("/turn", headers={"authorization": "Bearer other"}).status_code)
            turns.append(http.post("/turn", json={"sleep": "soon"}).status_code)
            while not (turn := http.post("/turn", json={"sleep": "1h"}).json())["over"]:
                turns.append((turn["now"][11:16], http.get("/town").json()["now"][11:16]))
            turns.append("over")

    def invite(connection):
        threads.append(threading.Thread(target=live, args=[connection]))
        threads[0].start()

    async def program(society):
        await society.advance("30m")
        await society.join("Guest", Outside(invite))
        await society.advance("2h")

    executed(program).result()
    threads[0].join()
    assert turns == [401, 422, ("09:30", "09:30"), ("10:30", "10:30"), ("11:30", "11:30"), "over"]


def test_messages_come_whole_in_order_and_only_to_participants():
    async def program(society):
        a, b, c, outsider = [await society.endpoint(name) for name in ("A", "B", "C", "Outsider")]
        group, aside = await a.open(b, "C"), await c.open(b)
        for number in range(150):
            await (aside if number == 1 else group).send(str(number), {"type": "data", "data": [number]})
        for attempt in outsider.socket(group), outsider.send(group.conversation, "x"), a.open("Nobody"), group.send():
            with pytest.raises((TownRefusal, ValueError)):
                await attempt
        assert (await (await b.socket(aside)).receive()).parts[1].data == [1]
        assert [int(message.text) for message in await b.arrived()] == [0, *range(2, 150)]
        assert await a.arrived() == await outsider.arrived() == []

    executed(program).result()


def test_a_receive_that_cannot_be_satisfied_fails_with_its_cause():
    async def ticks(me):
        while True:
            await me.sleep("1h")

    async def program(society):
        a, b = await society.endpoint("A"), await society.endpoint("B")
        socket = await a.open(b)
        with pytest.raises(NetworkError, match="None can come"):
            await socket.receive()
        assert society.now_ms == START_MS
        with society.links.hold(a, b):
            await socket.send("x")
            with pytest.raises(NetworkError, match="from A are held"):
                await b.receive(within="1m")
        await society.join("Clock", InProcess(ticks))
        with pytest.raises(NetworkError, match="wait longer"):
            await socket.receive()

    executed(program).result()


def test_a_seed_gives_one_digest_however_fast_the_agents_and_whatever_the_transport():
    def digest(seed, slow, transport):
        async def echo(me):
            while True:
                message = await me.receive()
                await asyncio.sleep(0.002 * (me.name == slow))
                if message.sender == "Chair":
                    await me.send(message.conversation, message.text)

        async def program(society):
            socket = await (await society.endpoint("Chair")).open("A", "B")
            with society.links.lose("Chair", "A", 0.5), society.links.jitter("B", "Chair", "9s"):
                for number in range(8):
                    await socket.send(str(number))
                await asyncio.gather(socket.receive(), socket.receive())
                await society.advance("1m")

        outcome = executed(
            program, seed, agents={name: InProcess(echo) for name in "AB"}, cluster=Cluster(transport=transport)
        )
        outcome.result()
        return outcome.receipt.completion.digest

    assert digest(1, "A", "inprocess") == digest(1, "B", "loopback") != digest(2, "A", "inprocess")
