"""Each test has one command crash at all four points in turn, and counts its change."""

import pytest

from gym import play
from tests.gym.episodes import failing, staged
from tests.resident.model_server import act, answering

POINTS = ["before-request", "before-commit", "after-commit", "after-checkpoint"]
TOWN = """await gym.town({ capabilities: ["letters", "objects", "making", "exchanges"], places: ["Court"],
  pools: [{ place: "Court", material: "clay", capacity: 2 }], recipes: { cup: { clay: 1 } } });
const ivo = await gym.actor("Ivo", { at: "Court" }); await ivo.do("make", { recipe: "cup" });"""
FEDERATION = (
    """await gym.federation(["A", "B"].map((name) => ({ plan: { name, places: ["Court"] }, hub: "Court" })));"""
)
ARRIVED = """const { towns: { A, B }, directory } = await gym.travels();
const saw = [A.departures, B.arrivals, A.sessions, B.sessions, directory.travels.map((one) => one.status)].join();"""
AUDIT = "const audit = await gym.audit(); const saw ="
CASES = {
    "leave": (TOWN, [act("go-home")], f"{AUDIT} audit.retired + '/' + audit.sessions;", "Mara/Ivo"),
    "enter": (
        TOWN,
        [act("go-home"), act("go-out", place="Court")],
        f"{AUDIT} audit.receipts + '/' + audit.sessions;",
        "5/Ivo,Mara",
    ),
    "write": (TOWN, [act("write", to="Ivo", text="Hello.")], f"{AUDIT} audit.letters;", "1"),
    "offer": (
        TOWN,
        [act("make", recipe="cup"), act("offer", to="Ivo", offered=2, wanted=1)],
        f"{AUDIT} audit.exchanges.open;",
        "1",
    ),
    "depart": (FEDERATION, [act("travel", to="B")], ARRIVED, "1,1,,Mara,arrived"),
}


@pytest.mark.parametrize("verb", CASES)
def test_the_change_is_made_once_and_the_model_is_not_asked_again(bench, verb):
    world, replies, look, expected = CASES[verb]
    story = f"""{world}
    const mara = await gym.resident("Mara", {{ at: "Court", script: [], recast: true }});
    for (let turn = 1; turn < {len(replies)}; turn++) await gym.wake([mara]);
    for (const point of {POINTS}) await mara.crash(point, "{verb}");
    await gym.wake([mara]); await gym.advance("1m");
    {look} gym.check("once", String(saw) === "{expected}", saw);"""
    with answering(*replies) as server:
        result = play(bench, staged(bench, story, {one["action"] for one in replies}), minds={"Mara": server.mind})
    assert (result.problem, failing(result)) == (None, []), result.checks
    assert (result.fidelity.crashes, result.fidelity.killed_processes) == (dict.fromkeys(POINTS, 1), 4)
    assert len(server.seen) == result.fidelity.model_calls == len(replies)
