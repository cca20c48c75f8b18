import re
from pathlib import Path

import pytest
from pydantic import ValidationError

import engine
from engine import tables
from engine.protocol.messages import TownRefusal
from engine.protocol.plan import Plan
from engine.rules import layout
from tests.engine.towns import PLAN, ROUTES, SmallTown, refusal


def cup(town, name):
    return town.do(name, "/making", recipe="cup")["id"]


def test_a_letter_outlives_sessions_and_is_pending_until_acknowledged(town):
    letter = town.do("Mara", "/letters", to="Una", text="a secret")["letter"]
    assert town.items("Una", "/letters", "text") == ["a secret"]
    town.do("Una", "/session", place="Market")
    assert (town.items("Una", "/letters", "from"), town.items("Ivo", "/letters")) == (["Mara"], [])
    assert town.refuses("Ivo", "/letters/acknowledge", letters=[letter]) == "unknown_letter"
    assert town.refuses("Una", "/letters/acknowledge", letters=[letter, 99]) == "unknown_letter"
    assert town.refuses("Una", "/letters", to="Nobody", text="Hi") == "unknown_actor"
    assert town.refuses("Una", "/letters", to="Mara", text="x" * 4001) == "invalid_input"
    for _ in range(2):
        town.do("Una", "/letters/acknowledge", letters=[letter])
    assert town.items("Una", "/letters") == []
    assert [name for name, rows in town.dump().items() if "a secret" in repr(rows)] == ["letters"]


def test_letters_come_in_pages_and_pass_the_delivery_seam():
    kept = []
    with SmallTown("town.db", delivery=lambda delivery: delivery.message > 1 or kept.append(delivery)) as town:
        town.settle(Mara=None, Ivo=None)
        for _ in range(101):
            town.do("Mara", "/letters", to="Ivo", text="Hi")
        assert town.refuses("Ivo", "/letters/acknowledge", letters=[1]) == "unknown_letter"
        with town.world.change() as change:
            change.hand_over(kept)
        page = town.get("Ivo", "/letters")
        assert ([letter["id"] for letter in page["items"]], page["more"]) == (list(range(2, 102)), True)
        assert town.items("Ivo", "/letters", after=page["through"]) == [1]


def test_an_expired_sub_place_cannot_be_seen_or_entered_and_loses_nothing(town):
    made = cup(town, "Mara")
    town.do("Mara", "/places", name="Bench", lifetime_s=100)
    assert town.refuses("Ivo", "/places", name="Bench", lifetime_s=1) == "name_taken"
    town.do("Mara", "/session/move", to="Bench")
    assert town.refuses("Mara", "/places", name="Nook", lifetime_s=1) == "nested_place"
    town.do("Mara", "/objects/put-down", object=made)
    town.do("Mara", "/speech", text="Only here")
    town.do("Mara", "/access/admit", place="Bench", actor="Tam")
    town.wait(99.999)
    assert town.get("Ivo", "/scene") == {"place": "Court", "present": [], "routes": ["Bench", "Bridge"]}
    town.wait(0.001)
    assert town.refuses("Ivo", "/session/move", to="Bench") == "unknown_place"
    assert town.refuses("Una", "/session", place="Bench") == "unknown_place"
    assert town.get("Ivo", "/scene") == {"place": "Court", "present": ["Mara"], "routes": ["Bridge"]}
    assert town.items("Ivo", "/places", "name") == ["Court", "Bridge", "Market", "Studio"]
    assert (town.items("Ivo", "/objects/here"), town.unheard("Ivo")) == ([made], [])
    assert town.do("Ivo", "/places", name="Bench", lifetime_s=1)["controller"] == "Ivo"
    assert town.items("Tam", "/access") == []


def test_a_place_holds_twenty_sub_places(town):
    for number in range(20):
        town.do("Mara", "/places", name=f"Nook {number}", lifetime_s=1)
    assert town.refuses("Mara", "/places", name="One more", lifetime_s=1) == "place_full"


def test_a_controller_admits_denies_revokes_and_closes(town):
    def entry():
        return town.refuses("Una", "/session/move", to="Studio")

    una = {"place": "Studio", "actor": "Una"}
    assert town.refuses("Una", "/session", place="Studio") == "space_access_required"
    town.do("Una", "/session", place="Market")
    assert town.refuses("Ivo", "/access/deny", **una) == "no_request"
    town.do("Una", "/access/request", place="Studio")
    assert town.refuses("Una", "/access/request", place="Studio") == "already_requested"
    assert town.refuses("Una", "/access/admit", **una) == "not_controller"
    assert town.refuses("Una", "/access/mode", place="Studio", mode="public") == "not_controller"
    assert [town.items(name, "/access", "status") for name in ("Ivo", "Una", "Tam")] == [["requested"]] * 2 + [[]]
    town.do("Ivo", "/access/deny", **una)
    assert refusal(town.post("Una", "/session/move", to="Studio")) == (403, "space_access_required")
    assert town.refuses("Ivo", "/access/revoke", **una) == "not_admitted"
    town.do("Ivo", "/access/mode", place="Studio", mode="private")
    assert town.refuses("Una", "/access/request", place="Studio") == "not_requestable"
    town.do("Ivo", "/access/admit", **una)
    assert town.refuses("Ivo", "/access/admit", **una) == "already_admitted"
    town.do("Ivo", "/access/mode", place="Studio", mode="closed")
    assert entry() == "place_closed"
    town.do("Ivo", "/access/mode", place="Studio", mode="private")
    town.do("Una", "/session/move", to="Studio")
    town.do("Una", "/places", name="Loft", lifetime_s=60)
    town.do("Una", "/session/move", to="Loft")
    town.do("Ivo", "/access/revoke", **una)
    town.do("Una", "/session/move", to="Studio")
    town.do("Una", "/session/move", to="Market")
    assert entry() == "space_access_required"
    town.do("Tam", "/session/leave", session=3)
    assert town.refuses("Tam", "/session", place="Loft") == "space_access_required"


def test_making_takes_all_its_materials_or_none_and_pools_refill_in_whole_periods(town):
    def clay_after(seconds):
        town.wait(seconds)
        return town.get("Mara", "/making")["pools"][0]["amount"]

    assert town.do("Mara", "/making", recipe="lamp", name="Glow")["name"] == "Glow"
    assert town.refuses("Mara", "/making", recipe="lamp") == "not_enough_material"
    assert town.refuses("Tam", "/making", recipe="cup") == "not_enough_material"
    assert town.refuses("Mara", "/making", recipe="boat") == "unknown_recipe"
    for _ in range(4):
        cup(town, "Mara")
    assert [clay_after(59), clay_after(31)] == [1, 3]
    cup(town, "Mara")
    assert [clay_after(29), clay_after(1), clay_after(10**6)] == [1, 3, 10]


def test_an_object_changes_hands_only_at_one_place(town):
    made = cup(town, "Mara")
    for to, code in ("Tam", "not_together"), ("Una", "not_together"), ("Mara", "same_actor"), ("X", "unknown_actor"):
        assert town.refuses("Mara", "/objects/give", object=made, to=to) == code
    assert town.refuses("Ivo", "/objects/give", object=made, to="Mara") == "not_custodian"
    assert town.refuses("Ivo", "/objects/pick-up", object=made) == "not_here"
    assert town.refuses("Ivo", "/objects/pick-up", object=99) == "unknown_object"
    assert town.do("Mara", "/objects/give", object=made, to="Ivo")["revision"] == 2
    assert (town.items("Mara", "/objects"), town.items("Mara", "/objects", by="Ivo")) == ([], [made])
    assert refusal(town.http.get("/objects?by=Ivo", headers=town.headers("Tam"))) == (409, "not_together")


def test_an_exchange_checks_custody_and_presence_again_on_acceptance(town):
    terms = {"to": "Ivo", "offered": cup(town, "Mara"), "wanted": cup(town, "Ivo")}
    first, second, third = (town.do("Mara", "/exchanges", **terms)["id"] for _ in range(3))
    assert town.refuses("Mara", "/exchanges/accept", exchange=first) == "wrong_party"
    assert town.refuses("Ivo", "/exchanges/cancel", exchange=first) == "wrong_party"
    assert town.refuses("Tam", "/exchanges/accept", exchange=first) == "unknown_exchange"
    town.do("Mara", "/session/move", to="Bridge")
    assert town.refuses("Ivo", "/exchanges/accept", exchange=first) == "not_together"
    town.do("Mara", "/session/move", to="Court")
    assert town.do("Ivo", "/exchanges/accept", exchange=first)["status"] == "completed"
    assert (town.items("Mara", "/objects"), town.items("Ivo", "/objects")) == ([terms["wanted"]], [terms["offered"]])
    assert town.refuses("Mara", "/exchanges/cancel", exchange=first) == "exchange_closed"
    assert town.refuses("Ivo", "/exchanges/accept", exchange=second) == "not_custodian"
    assert town.items("Ivo", "/exchanges") == [second, third]
    town.do("Ivo", "/exchanges/decline", exchange=second)
    town.do("Mara", "/exchanges/cancel", exchange=third)
    assert [town.items("Mara", "/exchanges", status=end) for end in ("declined", "cancelled")] == [[second], [third]]


def test_a_stoop_has_a_capacity_and_its_entries_are_taken_or_withdrawn(town):
    one, two = cup(town, "Mara"), cup(town, "Mara")
    entry = town.do("Mara", "/stoops/leave", stoop="Step", object=one)
    assert town.get("Ivo", "/stoops") == {"stoops": [{"name": "Step", "capacity": 1, "entries": [entry]}]}
    assert town.refuses("Mara", "/stoops/leave", stoop="Step", object=two) == "stoop_full"
    assert town.refuses("Mara", "/stoops/leave", stoop="Sill", object=two) == "unknown_stoop"
    assert town.refuses("Tam", "/stoops/take", entry=1) == "not_here"
    assert town.refuses("Ivo", "/stoops/take", entry=9) == "unknown_entry"
    assert town.refuses("Ivo", "/stoops/withdraw", entry=1) == town.refuses("Mara", "/stoops/take", entry=1)
    assert town.do("Ivo", "/stoops/take", entry=1)["object"]["custodian"] == "Ivo"
    assert town.refuses("Mara", "/stoops/withdraw", entry=1) == "entry_gone"
    town.do("Mara", "/stoops/leave", stoop="Step", object=two)
    assert town.do("Mara", "/stoops/withdraw", entry=2)["status"] == "withdrawn"


def test_a_second_write_at_one_instant_takes_no_wall_time(town):
    made = cup(town, "Mara")
    cup(town, "Mara")
    town.do("Mara", "/objects/give", object=made, to="Ivo")
    town.do("Ivo", "/objects/give", object=made, to="Mara")
    town.do("Mara", "/session/move", to="Bridge")
    town.do("Mara", "/session/move", to="Court")
    with town.world.view() as view:
        assert set(tables.stamps(view.connection)) == {town.clock()}


def test_a_town_publishes_its_capabilities_and_refuses_the_rest():
    with SmallTown("town.db") as town:
        town.settle({"routes": ROUTES}, Mara="Court")
        assert town.get("Mara", "/town")["capabilities"] == ["letters", "places", "sessions", "speech", "sub-places"]
        assert town.refuses("Mara", "/making", recipe="cup") == "not_offered"
        assert town.refuses("Mara", "/objects/pick-up", object=1) == "not_offered"
        assert town.refuses("Mara", "/access/request", place="Court") == "not_offered"
        assert town.refuses("Mara", "/exchanges/accept", exchange=1) == "not_offered"


def test_a_later_plan_may_add_but_not_change(town):
    def lay_out(**changes):
        with town.world.change() as change:
            layout.lay_out(change, Plan.model_validate(PLAN | changes))

    cup(town, "Mara")
    before = town.dump()
    lay_out()
    for changes in {"stoops": []}, {"access": {}}, {"recipes": PLAN["recipes"] | {"cup": {"clay": 2, "wood": 1}}}:
        with pytest.raises(TownRefusal, match="can only add"):
            lay_out(**changes)
    assert town.dump() == before
    lay_out(routes=[*PLAN["routes"], ["Court", "Quay"]])
    assert town.do("Mara", "/session/move", to="Quay")["place"] == "Quay"


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"capabilities": ["access", "making", "stoops"]}, "needs `objects`"),
        ({"recipes": {"boat": {"tar": 1}}}, "no pool holds"),
        ({"stoops": PLAN["stoops"] * 2}, "at most 1 stoop named 'Step'"),
        ({"routes": ROUTES}, "'Studio' is in neither"),
    ],
)
def test_a_plan_that_does_not_hold_together_is_refused(changes, problem):
    with pytest.raises(ValidationError, match=problem):
        Plan.model_validate(PLAN | changes)


def test_the_manual_lists_every_route_and_refusal(town):
    source = Path(engine.__file__).parent
    manual = "".join((source.parent / "docs" / page).read_text() for page in ("town.md", "trust.md"))
    codes = {code for file in source.rglob("*.py") for code in re.findall(r'Refusal\(\s*"(\w+)"', file.read_text())}
    routes = {f"{method} {route.path}" for route in town.app.routes for method in route.methods - {"HEAD"}}
    assert {name for name in codes | routes if f"`{name}`" not in manual} == set()
