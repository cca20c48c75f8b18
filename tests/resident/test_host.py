import asyncio
from pathlib import Path

import httpx2
import pytest

import resident
from resident.client import TownClient
from resident.events import ActionFailed, MindFailed, RoutineRan
from resident.host import Resident
from resident.identity import Identity
from resident.minds.routine import RoutineMind
from resident.repertoire import Repertoire
from tests.building import live, refused
from tests.engine.towns import SmallTown
from workbench import Denied


class LosingAnswer(httpx2.ASGITransport):
    """The town commits speech, and the answer never comes back."""

    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        if (request.method, request.url.path) == ("POST", "/speech"):
            raise httpx2.ReadError("lost")
        return response


@pytest.fixture
def town():
    with SmallTown("town.db") as opened:
        yield opened.settle(Mara="Court", Ivo="Court")


@pytest.fixture
def activate(bench, town):
    """Hosts Ivo anew for one activation, and returns its events."""

    def once(mind="listener", transport=httpx2.ASGITransport):
        events = []
        repertoire = Repertoire(bench.pool, bench.pin(mind, "speak", "move").routines, events.append)
        http = httpx2.AsyncClient(transport=transport(town.app), base_url="http://town.invalid")
        client = asyncio.run(TownClient.signed(http, identity))
        asyncio.run(Resident("Ivo", client, RoutineMind(repertoire, mind), repertoire, town.clock, 0).activate())
        return events

    identity = Identity()
    with town.world.change() as change:  # Ivo keeps his token too, so that the tests can look through it
        change.connection.exec_driver_sql(f"UPDATE actors SET public_key = '{identity.public_key}' WHERE name = 'Ivo'")
    return once


def test_the_bundled_routines_pass_their_cases(bench):
    report = bench.test(Path(resident.__file__).parent / "routines")
    assert {one.name: one.passed for one in report.routines} == {"listener": True, "move": True, "speak": True}


def test_a_resident_acts_through_its_effectors_once_for_what_it_hears(town, activate):
    town.post("Mara", "/speech", text="Anyone here?")
    ran = [(event.routine, event.role) for event in activate() if isinstance(event, RoutineRan)]
    assert ran == [("listener", "mind"), ("speak", "effector")]
    assert activate() == []
    assert town.unheard("Mara") == ["I hear you, Mara."]
    town.post("Mara", "/speech", text="Off to the Bridge.")
    activate()
    assert town.get("Ivo", "/scene")["place"] == "Bridge"


def test_minds_and_effectors_leave_no_run_in_the_history(bench, town, activate):
    town.post("Mara", "/speech", text="Anyone here?")
    assert activate()
    assert bench.history("speak").runs == bench.history("listener").runs == []


def test_an_activation_repeated_after_a_lost_answer_changes_the_world_once(town, activate):
    town.post("Mara", "/speech", text="Anyone here?")
    with refused("town_failed"):
        activate(transport=LosingAnswer)
    assert town.unheard("Ivo") == ["Anyone here?"]
    assert not any(isinstance(event, ActionFailed) for event in activate())
    assert (town.unheard("Mara"), town.unheard("Ivo")) == (["I hear you, Mara."], [])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("throw new Error('private')", "exception at routine.ts:1"),
        ("return {choice: 'private'}", "invalid_decision"),
        ("await host.call('world.speak', {text: 'private'})", "denied"),
    ],
)
def test_without_a_decision_speech_stays_unheard_and_nothing_private_is_told(bench, town, activate, body, reason):
    live(bench, body, capabilities=["world.speak"])
    town.post("Mara", "/speech", text="Anyone here?")
    events = activate("probe")
    assert isinstance(events[-1], MindFailed)
    assert events[-1].reason.startswith(reason)
    assert "private" not in repr(events)
    assert (town.unheard("Ivo"), town.unheard("Mara")) == (["Anyone here?"], [])


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("action: 'move', input: {to: 'Market'}", "no_route"),
        ("action: 'move', input: {to: 'Court'}", "not_applicable"),
        ("action: 'move', input: 7", "invalid_input"),
        ("action: 'speak', input: {text: 'x'.repeat(2001)}", "invalid_input"),
    ],
)
def test_a_refused_action_is_recorded_and_not_tried_again(bench, town, activate, action, reason):
    live(bench, f"return {{choice: 'act', {action}}}")
    town.post("Mara", "/speech", text="Go.")
    assert activate("probe")[-1].reason == reason
    assert activate("probe") == []


def test_a_mind_cannot_name_an_effector_that_is_not_pinned(bench, town, activate):
    live(bench, "return {choice: 'act', action: 'fly', input: {}}")
    town.post("Mara", "/speech", text="Go.")
    with pytest.raises(Denied, match="'fly' is not pinned"):
        activate("probe")
