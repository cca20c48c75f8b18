import jsonschema_rs
import pytest

from engine import tables
from engine.protocol.messages import TownRefusal
from engine.rules import actors
from tests.builders import refused
from tests.engine.towns import SmallTown, refusal


def test_a_repeated_key_gets_the_first_receipt_and_changes_nothing(town):
    first = town.post("Mara", "/session/move", "walk", to="Bridge")
    before = town.dump()
    town.clock.advance_to(2_000_000)
    assert town.post("Mara", "/session/move", "walk", to="Bridge").content == first.content
    assert first.json() == {
        "key": "walk",
        "at": "1970-01-01T00:16:40.000Z",
        "result": {"session": 1, "place": "Bridge"},
    }
    assert refusal(town.post("Mara", "/session/move", "walk", to="Market")) == (409, "key_reused")
    assert town.dump() == before


def test_a_key_belongs_to_its_actor(town):
    town.post("Mara", "/speech", "same", text="Hello")
    town.post("Ivo", "/speech", "same", text="Hello")
    assert town.unheard("Mara") == town.unheard("Ivo") == ["Hello"]


@pytest.mark.parametrize(
    ("name", "path", "body", "expected"),
    [
        ("Mara", "/session", {"place": "Bridge"}, (409, "session_open")),
        ("Una", "/session", {"place": "Atlantis"}, (404, "unknown_place")),
        ("Una", "/session/leave", {"session": 1}, (409, "no_session")),
        ("Una", "/speech", {"text": "Hello"}, (409, "no_session")),
        ("Mara", "/session/move", {"to": "Market"}, (409, "no_route")),
        ("Mara", "/session/move", {"to": "Court"}, (409, "already_there")),
        ("Mara", "/session/move", {"to": "Atlantis"}, (404, "unknown_place")),
        ("Mara", "/speech", {"text": " "}, (422, "invalid_input")),
        ("Mara", "/speech", {"text": "x" * 2001}, (422, "invalid_input")),
        ("Mara", "/speech", {"text": "Hello", "actor": "Ivo"}, (422, "invalid_input")),
        ("Mara", "/speech", {"text": "x" * 70_000}, (413, "too_large")),
        ("Mara", "/speech/cursor", {"through": 1}, (409, "invalid_cursor")),
        ("Mara", "/speech/cursor", {"through": 2**70}, (422, "invalid_input")),
        ("Mara", "/session/leave", {"session": 2}, (403, "wrong_session")),
        ("Mara", "/nowhere", {}, (404, "not_found")),
    ],
)
def test_a_refusal_has_a_code_and_changes_nothing(town, name, path, body, expected):
    before = town.dump()
    assert refusal(town.post(name, path, **body)) == expected
    assert town.dump() == before


@pytest.mark.parametrize("body", [b"{", b"\xff", b"[]", rb'{"text": "\ud800"}'])
def test_a_malformed_body_is_refused(town, body):
    assert refusal(town.http.post("/speech", content=body, headers=town.headers("Mara"))) == (422, "invalid_input")


def test_the_openapi_document_has_every_route_and_fits_real_traffic(town):
    assert "/openapi.json" in town.http.get("/nowhere").json()["error"]["message"]
    document = town.http.get("/openapi.json").json()
    routes = {(route.path, method.lower()) for route in town.app.routes for method in route.methods - {"HEAD"}}
    listed = {(path, method) for path, methods in document["paths"].items() for method in methods}
    assert routes - listed == {("/openapi.json", "get")}

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"]
        return jsonschema_rs.is_valid(schema | {"components": document["components"]}, value)

    speak, hear = (document["paths"]["/speech"][method] for method in ("post", "get"))
    assert [fits(body, speak["requestBody"]) for body in ({"text": "Hi"}, {"words": "Hi"})] == [True, False]
    assert fits(town.post("Mara", "/speech", text="Hi").json(), speak["responses"]["200"])
    assert fits(town.post("Una", "/speech", text="Hi").json(), speak["responses"]["default"])
    assert fits(town.get("Ivo", "/speech"), hear["responses"]["200"])
    assert [one["name"] for one in speak["parameters"]] == ["Idempotency-Key"]
    assert [one["name"] for one in document["paths"]["/objects"]["get"]["parameters"]] == ["by", "after"]


def test_a_change_needs_a_key(town):
    headers = town.headers("Mara") | {"Idempotency-Key": ""}
    assert refusal(town.http.post("/speech", json={"text": "Hello"}, headers=headers)) == (400, "invalid_key")


def test_a_change_that_fails_halfway_leaves_nothing():
    def broken(delivery):
        raise OSError("no delivery")

    seen = []
    with SmallTown("town.db", delivery=broken, observer=seen.append) as town:
        before, changes = town.settle(Mara="Court", Ivo="Court").dump(), len(seen)
        with pytest.raises(OSError, match="no delivery"):
            town.post("Mara", "/speech", text="Hello")
        assert (town.dump(), len(seen)) == (before, changes)


def test_every_row_is_stamped_by_the_clock_which_never_goes_back(town):
    town.clock.advance_to(5_000_000)
    town.post("Mara", "/speech", text="Hello")
    town.post("Mara", "/session/move", to="Bridge")
    town.post("Mara", "/session/move", to="Market")
    with town.world.view() as view:
        assert set(tables.stamps(view.connection)) == {1_000_000, 5_000_000}
    with pytest.raises(ValueError, match="cannot go back"):
        town.clock.advance_to(4_999_999)


def test_a_name_is_registered_once_and_its_token_is_not_stored(town):
    with pytest.raises(TownRefusal, match="already has"), town.world.change() as change:
        actors.register(change, "Mara")
    assert town.tokens["Mara"] not in repr(town.dump())


def test_towns_in_one_process_share_nothing(town):
    with SmallTown("other.db") as other:
        other.settle(Mara="Market")
        assert refusal(other.http.get("/scene", headers=town.headers("Mara"))) == (401, "unauthorized")
        assert (town.get("Mara", "/scene")["place"], other.get("Mara", "/scene")["place"]) == ("Court", "Market")


def test_a_database_that_is_not_a_town_is_left_alone(bench):
    with refused("unknown_format", "not a town"):
        SmallTown(bench.location)
