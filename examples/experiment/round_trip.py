"""How long does an answer take over a slow link?"""

from pathlib import Path

from gym import Catalog, Endpoint, InProcess, Process, RunSpec, Society, Story, execute


class Answered(Story):
    tag = "example.answered/v1"
    by: str
    after_ms: int


async def ponder(me: Endpoint) -> None:
    while True:
        message = await me.receive()
        await me.sleep("2m")
        await me.send(message.conversation, f"Hm, {message.text}")


async def program(society: Society) -> None:
    asker = await society.endpoint("Asker")
    for name in society.agents:
        socket, start = await asker.open(name), society.now_ms
        with society.links.delay(asker, name, "30s"):
            await socket.send("hello")
        await socket.receive()
        society.emit(Answered(by=name, after_ms=society.now_ms - start))


agents = {"Ponderer": InProcess(ponder), "Shouter": Process(["node", Path(__file__).with_name("agent.mjs")])}
outcome = execute(RunSpec("example.round-trip/v1", program, [Catalog(Answered)], agents), seed=1)
outcome.result()  # raises what the program or the harness raised
for event in outcome.receipt.ledger.events(Answered):
    print(event)
