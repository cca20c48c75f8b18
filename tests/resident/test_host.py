import httpx2
import pytest

from resident.events import ActionFailed, AppointmentChanged, Decided, Discarded, MindFailed, RoutineRan
from resident.hearth.folder import leave_gift
from tests.builders import live, refused
from tests.gym.episodes import push_shy_speak
from tests.resident.conftest import HOME
from tests.resident.model_server import WAIT, act

LISTENER = "routine:listener"


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def carry_on(seconds, **more):
    return {"choice": "continue", "activity": "whittle", "return_in_s": seconds} | more


def read(source, query=""):
    return {"choice": "read", "source": source, "query": query}


def test_a_resident_acts_through_its_effectors_once_for_what_it_hears(town, activate):
    town.post("Mara", "/speech", text="Anyone here?")
    ran = [(event.routine, event.role) for event in of(RoutineRan, activate(LISTENER))]
    assert ran == [("listener", "mind"), ("speak", "effector")]
    assert activate(LISTENER) == []
    assert town.unheard("Mara") == ["I hear you, Mara."]


def test_every_bundled_effector_works_in_the_real_town_and_has_a_refusal_case(town, activate, effectors):
    town.do("Mara", "/making", recipe="cup")
    town.do("Mara", "/access/request", place="Studio")
    steps = [
        act("make", recipe="cup"),
        act("put-down", object=2),
        act("pick-up", object=2),
        act("leave-on-stoop", stoop="Step", object=2),
        act("take-from-stoop", how="withdraw", entry=1),
        act("offer", to="Mara", offered=2, wanted=1),
        act("answer-offer", how="cancel", exchange=1),
        act("give", object=2, to="Mara"),
        act("answer-access", how="admit", place="Studio", actor="Mara"),
        act("open-place", name="nook", lifetime_s=60),
        act("speak", text="Good night."),
        act("move", to="nook"),
        act("go-home"),
        act("write", to="Mara", text="From home."),
        act("go-out", place="Market"),
    ]
    for step in steps:
        assert [event.status for event in of(RoutineRan, activate(step, prompted=True))] == ["completed"], step
    assert activate(act("request-access", place="Studio"), prompted=True)[-1].reason == "already_admitted"
    assert {step["action"] for step in steps} | {"request-access", "listener", "travel"} == set(effectors)
    for name in set(effectors) - {"listener"}:
        assert any(case.expected.status == "failed" for case in effectors[name].task.cases)


@pytest.mark.parametrize(
    ("decision", "path"),
    [(act("speak", text="Once."), "/speech"), (act("go-home"), "/session/leave"), (WAIT, "/letters/acknowledge")],
)
def test_a_new_host_finishes_a_recorded_decision_once_without_asking_the_mind(town, activate, decision, path):
    class LosingAnswer(httpx2.ASGITransport):
        async def handle_async_request(self, request):
            response = await super().handle_async_request(request)
            if (request.method, request.url.path) == ("POST", path):
                raise httpx2.ReadError("lost")
            return response

    town.do("Mara", "/letters", to="Ivo", text="Well?")
    with refused("town_failed"):
        activate(decision, transport=LosingAnswer)
    assert not of(Decided | ActionFailed | MindFailed, activate())
    assert town.items("Ivo", "/letters") == []
    assert town.unheard("Mara") == ["Once."] * (path == "/speech")
    assert (town.get("Ivo", "/me")["session"] is None) == (path == "/session/leave")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("throw new Error('private')", "exception at routine.ts:1"),
        ("return {choice: 'private'}", "invalid_decision"),
        ("await host.call('world.speak', {text: 'private'})", "denied"),
        ("return {choice: 'read', source: 'private'}", "unknown_source"),
        ("return {choice: 'read', source: 'recall', query: 'private'}", "second_read"),
        ("return {choice: 'act', action: 'go-out', input: 'private'}", "unknown_action"),
    ],
)
def test_without_a_decision_all_stays_pending_and_nothing_private_is_told(bench, town, activate, body, reason):
    live(bench, body, capabilities=["world.speak"])
    town.post("Mara", "/speech", text="Anyone here?")
    town.do("Mara", "/letters", to="Ivo", text="private")
    events = activate("routine:probe", routines=bench.pin("probe").routines)
    assert of(MindFailed, events)[0].reason.startswith(reason)
    assert "private" not in repr(events)
    assert (town.unheard("Ivo"), town.items("Ivo", "/letters"), town.unheard("Mara")) == (["Anyone here?"], [1], [])
    assert bench.history("probe").runs == []


@pytest.mark.parametrize(
    ("decision", "reason"),
    [
        (act("move", to="Market"), "no_route"),
        (act("move", to="Court"), "not_applicable"),
        (act("move", to=7), "invalid_input"),
        (act("speak", text="x" * 2001), "invalid_input"),
    ],
)
def test_a_refused_action_is_not_tried_again_and_the_mind_is_told(town, activate, decision, reason):
    town.post("Mara", "/speech", text="Go.")
    assert activate(decision)[-1].reason == reason
    assert activate() == []
    activate(WAIT, prompted=True)
    assert reason in activate.seen["last"]


def test_an_unfinished_decision_runs_on_the_version_that_it_was_made_with(bench, town, activate, effectors):
    def crash(app):
        async def until_speech(scope, receive, send):
            if (scope["method"], scope["path"]) == ("POST", "/speech"):
                raise httpx2.ConnectError("down")
            await app(scope, receive, send)

        return httpx2.ASGITransport(until_speech)

    with refused("town_failed"):
        activate(act("speak", text="For Mara."), prompted=True, transport=crash)
    push_shy_speak(bench)
    activate(routines=bench.pin("speak").routines | {effectors["speak"].version.id: effectors["speak"]})
    assert town.unheard("Mara") == ["For Mara."]


@pytest.mark.parametrize("mind", ["routine:probe", {"kind": "script", "steps": [act("fly")]}, act("fly")])
def test_an_action_that_does_not_exist_costs_a_turn_and_does_not_end_the_host(bench, activate, mind):
    live(bench, "return {choice: 'act', action: 'fly', input: {}}")
    events = activate(mind, prompted=True, routines=bench.pin("probe").routines)
    assert events[-1].reason.startswith("unknown_action")


def test_an_appointment_is_made_kept_replaced_and_cancelled(town, activate):
    changes = []
    for decision in carry_on(100), carry_on(90), WAIT, carry_on(500), {"choice": "finish"}:
        changes.append([event.change for event in of(AppointmentChanged, activate(decision, prompted=True))])
        town.wait(10)
    assert changes == [["makes"], ["keeps"], [], ["replaces"], ["cancels"]]
    town.wait(1000)
    assert activate() == []


def test_only_what_the_activity_allows_wakes_it_and_a_return_is_used_once(town, activate):
    activate(carry_on(100, wake_on=["mail"]), prompted=True)
    town.do("Mara", "/speech", text="Ivo!")
    assert activate() == []
    town.do("Mara", "/letters", to="Ivo", text="Ivo!")
    assert activate(carry_on(100, wake_on=[]))[0].why == ["mail"]
    town.do("Mara", "/letters", to="Ivo", text="Again!")
    town.wait(99)
    assert activate() == []
    town.wait(1)
    assert activate(WAIT)[0].why == ["return", "mail"]
    assert (activate.seen["activity"], activate()) == ("whittle", [])


@pytest.mark.parametrize(
    ("decisions", "change", "reason"),
    [
        ([act("speak", text="Yes.")], ("Mara", "/session/move", {"to": "Bridge"}), "person_left"),
        ([act("write", to="Mara", text="Tam is here.")], ("Tam", "/session/move", {"to": "Bridge"}), "person_left"),
        ([act("speak", text="Yes.")], ("Mara", "/speech", {"text": "Never mind."}), "new_speech"),
        ([act("speak", text="Yes.")], ("Tam", "/speech", {"text": "Wait, Ivo!"}), "new_speech"),
        ([act("speak", text="Yes.")], ("Mara", "/letters", {"to": "Ivo", "text": "No."}), "new_letter"),
        ([act("speak", text="Yes.")], ("Ivo", "/session/move", {"to": "Bridge"}), "place_changed"),
        ([read("objects"), act("pick-up", object=1)], ("Tam", "/objects/pick-up", {"object": 1}), "source_changed"),
        ([act("speak", text="Yes.")], ("Tam", "/session/move", {"to": "Bridge"}), None),
        ([act("speak", text="Tamarind?")], ("Tam", "/session/move", {"to": "Bridge"}), None),
        ([act("speak", text="Yes.")], ("Tam", "/speech", {"text": "Fine weather."}), None),
        ([read("objects"), act("speak", text="A cup.")], ("Tam", "/objects/pick-up", {"object": 1}), None),
    ],
)
def test_only_a_change_that_matters_discards_and_then_nothing_is_acknowledged(
    town, activate, decisions, change, reason
):
    town.do("Tam", "/objects/put-down", object=town.do("Tam", "/making", recipe="cup")["id"])
    town.do("Mara", "/letters", to="Ivo", text="May I?")
    town.do("Mara", "/speech", text="Well?")
    who, path, body = change
    events = activate(*decisions, meanwhile=lambda: town.do(who, path, **body))
    assert [event.reason for event in of(Discarded, events)] == ([reason] if reason else [])
    assert (1 in town.items("Ivo", "/letters")) == ("Well?" in town.unheard("Ivo")) == bool(reason)
    assert bool(of(RoutineRan, events)) != bool(reason)


def test_a_talkative_neighbour_cannot_stop_all_action(town, activate):
    def chatter():
        town.do("Mara", "/speech", text="And another thing.")

    chatter()
    rounds = [activate(act("move", to="Bridge"), meanwhile=chatter) for _ in range(3)]
    assert [len(of(Discarded, events)) for events in rounds] == [1, 1, 0]


def test_sources_answer_from_the_town_and_the_hearth(town, activate):
    def reading(source, query):
        activate(read(source, query), WAIT, prompted=True)
        return activate.seen["reading"]["result"]

    town.do("Mara", "/letters", to="Ivo", text="The Pears are ripe.")
    activate(WAIT)
    assert "gifts" not in activate.seen["sources"]
    assert [memory["from"] for memory in reading("recall", "ripe pears")] == ["Mara"]
    assert reading("travel", "studio") == [{"to": "Studio", "first": "Bridge", "hops": 3}]
    assert reading("places", "stud")[0]["access"] == "requestable"
    assert reading("measure", "(12 - 2) / 4") == {"value": 2.5}
    assert all("error" in reading("measure", bad) for bad in ["9**9**9", "1/0", "open('x')", "-" * 499 + "a"])
    leave_gift(HOME, "leaf", "A willow leaf.")
    assert activate() == []
    activate(act("go-home"), prompted=True)
    assert activate(WAIT)[0].why == ["gift"]
    assert (list(activate.seen["sources"]), list(activate.seen["actions"])) == (
        ["recall", "measure", "gifts"],
        ["go-out", "write"],
    )
    assert reading("gifts", "leaf")["text"] == "A willow leaf."
    assert reading("gifts", "../ledger.jsonl") == ["leaf"]
