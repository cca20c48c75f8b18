from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.towns import ROUTES, SmallTown


def test_a_scene_shows_the_others_here_however_long_they_keep_still(town):
    town.clock.advance_to(10**12)
    assert town.get("Mara", "/scene") == {"place": "Court", "present": ["Ivo"], "routes": ["Bridge"]}
    assert town.get("Tam", "/scene") == {"place": "Bridge", "present": [], "routes": ["Court", "Market"]}


def test_speech_is_offered_until_acknowledged_across_sessions_and_restarts(town):
    town.post("Mara", "/speech", text="one")
    page = town.get("Ivo", "/speech")
    assert page["speech"] == [{"from": "Mara", "place": "Court", "text": "one", "at": "1970-01-01T00:16:40.000Z"}]
    town.post("Mara", "/speech", text="two")
    assert town.unheard("Ivo") == ["one", "two"]
    town.post("Ivo", "/speech/cursor", through=page["through"])
    town.do("Ivo", "/session/leave", session=2)
    town.post("Mara", "/speech", text="while away")
    with SmallTown("town.db") as again:
        again.tokens = town.tokens
        assert again.post("Ivo", "/session", "return", place="Court").json()["result"]["session"] == 4
        assert again.post("Ivo", "/speech/cursor", "back", through=0).json()["result"] == {"through": page["through"]}
        assert again.unheard("Ivo") == ["two"]


def test_speech_between_arrival_and_the_first_poll_is_heard_and_none_from_a_time_of_absence(town):
    town.do("Mara", "/speech", text="before")
    session = town.do("Una", "/session", place="Court")["session"]
    town.do("Mara", "/speech", text="just arrived")
    town.do("Una", "/session/move", to="Bridge")
    town.do("Mara", "/speech", text="elsewhere")
    town.do("Una", "/session/leave", session=session)
    town.do("Tam", "/speech", text="gone")
    town.do("Una", "/session", place="Court")
    assert town.unheard("Una") == ["just arrived"]


def test_speech_at_one_instant_arrives_in_the_order_it_was_said(town):
    town.do("Una", "/session", place="Court")
    for name, text in ("Ivo", "c"), ("Mara", "a"), ("Ivo", "b"):
        town.do(name, "/speech", text=text)
    assert town.unheard("Una") == ["c", "a", "b"]


def test_an_actor_never_holds_two_sessions(town):
    assert town.refuses("Mara", "/session", place="Court") == "session_open"
    assert town.get("Ivo", "/scene")["present"] == ["Mara"]


def test_speech_comes_in_pages(town):
    for number in range(101):
        town.post("Mara", "/speech", text=str(number))
    page = town.get("Ivo", "/speech")
    assert ([speech["text"] for speech in page["speech"]], page["more"]) == (list(map(str, range(100))), True)
    town.post("Ivo", "/speech/cursor", through=page["through"])
    assert (town.unheard("Ivo"), town.get("Ivo", "/speech")["more"]) == (["100"], False)


def test_speech_that_the_policy_keeps_back_arrives_past_the_cursor_when_handed_over():
    kept = []

    def keep_the_first(delivery):
        kept.append(delivery)
        return len(kept) > 1

    with SmallTown("town.db", delivery=keep_the_first) as town:
        town.settle(Mara="Court", Ivo="Court")
        town.post("Mara", "/speech", text="late")
        town.post("Mara", "/speech", text="prompt")
        assert town.unheard("Ivo") == ["prompt"]
        town.post("Ivo", "/speech/cursor", through=town.get("Ivo", "/speech")["through"])
        with town.world.change() as change:
            change.hand_over(kept[:1])
        assert town.unheard("Ivo") == ["late"]


FILES = count()
STEPS = st.tuples(
    st.sampled_from(["Mara", "Ivo", "Tam"]),
    st.sampled_from(["speak", "speak", "move", "enter", "leave", "acknowledge"]),
    st.sampled_from(["Court", "Bridge", "Market"]),
)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=10, max_size=30))
def test_each_actor_hears_exactly_what_was_said_in_its_presence_in_order(steps):
    where = {"Mara": "Court", "Ivo": "Court", "Tam": "Bridge"}
    due = {name: [] for name in where}
    with SmallTown(f"town-{next(FILES)}.db") as town:
        town.settle(**where)
        for number, (name, verb, place) in enumerate(steps):
            here = where[name]
            if verb == "speak":
                assert town.post(name, "/speech", text=str(number)).is_success == bool(here)
                for other in where.keys() - {name}:
                    due[other] += [str(number)] if here and where[other] == here else []
            elif verb == "move":
                town.post(name, "/session/move", to=place)
                where[name] = place if [here, place] in ROUTES or [place, here] in ROUTES else here
            elif verb == "enter":
                town.post(name, "/session", place=place)
                where[name] = here or place
            elif verb == "leave":
                town.post(name, "/session/leave", session=town.get(name, "/me")["session"] or 0)
                where[name] = None
            else:
                town.post(name, "/speech/cursor", through=town.get(name, "/speech")["through"])
                due[name] = []
        assert {name: town.unheard(name) for name in where} == due
