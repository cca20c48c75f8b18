import secrets
from dataclasses import replace

import httpx2
import pytest
from http_message_signatures import HTTPMessageSigner, HTTPMessageVerifier, HTTPSignatureKeyResolver, algorithms

from engine.protocol.messages import TownRefusal
from engine.protocol.proofs import Certificate, Message, public_text
from engine.rules import actors, presence
from resident.credentials import Bearer, Signer
from resident.identity import Identity
from tests.engine.towns import SmallTown, refusal
from workbench.base.instants import real_now_ms

PUBLIC = {("GET", "/town"), ("POST", "/actors"), ("GET", "/openapi.json")}


def build(credential, method, path, key="key", **body):
    posted = {"json": body, "headers": {"Idempotency-Key": key}} if method == "POST" else {}
    request = httpx2.Request(method, f"http://town.invalid{path}", **posted)
    if credential:
        raw_path, _, query = path.partition("?")
        request.headers.update(credential.prove(Message(method, raw_path, query, request.headers, request.content)))
    return request


def send(town, *arguments, **body):
    return town.http.send(build(*arguments, **body))


def admitted(town, name, place="Court"):
    signer = Signer(Identity(), town.http.get("/town").json()["audience"])
    with town.world.change() as change:
        actors.admit(change, name, signer.identity.public_key)
    signer.session = send(town, signer, "POST", "/session", "enter", place=place).json()["result"]["session"]
    return signer


@pytest.fixture
def wren(town):
    return admitted(town, "Wren")


def altered(request, **changes):
    parts = {"method": request.method, "url": request.url, "content": request.content}
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    return httpx2.Request(**parts | changes | {"headers": headers | changes.get("headers", {})})


def holding(signer, issuer=None, **claims):
    """A signer whose certificate has other claims, or another issuer."""
    certificate = Certificate.verified(signer.certificate()).model_copy(update=claims)
    copy = replace(signer)
    copy.certificate = lambda: certificate.signed((issuer or signer.identity).key)
    return copy


def test_every_route_but_the_public_ones_refuses_every_bad_proof(town, wren):
    other, now_s = admitted(town, "Finch"), real_now_ms() // 1000
    late = replace(wren, real_clock=lambda: real_now_ms() - 70_000)
    early = holding(replace(wren, real_clock=lambda: real_now_ms() + 70_000), expires=now_s + 100)
    credentials = [
        (None, "unauthorized"),
        (Bearer("wrong"), "unauthorized"),
        (Bearer(""), "unauthorized"),
        (replace(wren, identity=Identity()), "unauthorized"),
        (holding(wren, expires=now_s - 1), "expired"),
        (late, "expired"),
        (early, "expired"),
        (holding(wren, expires=now_s + 10**6), "invalid_certificate"),
        (replace(wren, audience="town:other"), "wrong_audience"),
        # As someone else: naming their identity, and carrying their certificate.
        (holding(wren, identity=other.identity.public_key, session=other.session), "invalid_certificate"),
        (holding(wren, other.identity, **Certificate.verified(other.certificate()).model_dump()), "invalid_signature"),
    ]
    routes = {(method, route.path) for route in town.app.routes for method in route.methods}
    assert routes > PUBLIC
    before = town.dump()
    for method, path in routes - PUBLIC - {("HEAD", path) for _, path in routes}:
        good = build(wren, method, path)
        forged_digest = build(wren, "POST", path, text="other").headers["content-digest"]
        changes = [
            {"content": b'{"text":"other"}'},
            {"content": b'{"text":"other"}', "headers": {"content-digest": forged_digest}},
            {"url": f"{good.url}?after=1"},
            {"headers": {"idempotency-key": "other"}},
            {"headers": {"signature": "town=:AAAA:"}},
            {"headers": {"signature-input": "town=();created=1"}},
            {"headers": {"signature-input": good.headers["signature-input"].replace('nonce="', 'nonce="x')}},
        ]
        attempts = [(build(credential, method, path), code) for credential, code in credentials]
        attempts += [(altered(good, **change), "invalid_signature") for change in changes]
        attempts += [
            (altered(build(wren, method, "/elsewhere"), url=good.url), "invalid_signature"),
            (altered(build(wren, "PUT", path), method=method), "invalid_signature"),
            (altered(good, headers={"resident-certificate": "a.b"}), "invalid_certificate"),
            (altered(good, headers=town.headers("Mara")), "unauthorized"),
        ]
        for number, (request, code) in enumerate(attempts):
            assert refusal(town.http.send(request)) == (401, code), (method, path, number)
        assert town.http.send(good).status_code != 401
        assert refusal(town.http.send(good)) == (401, "replayed"), path
    assert town.dump() == before


def test_a_certificate_for_another_session_is_refused(town, wren):
    for session in None, 1:
        stray = replace(wren, session=session)
        assert refusal(send(town, stray, "POST", "/speech", text="Hi")) == (403, "wrong_session")
        assert refusal(send(town, stray, "GET", "/letters")) == (403, "wrong_session")
        assert send(town, stray, "GET", "/me").json() == {"name": "Wren", "session": wren.session, "place": "Court"}


def test_a_refused_request_cannot_be_replayed_when_it_would_succeed_even_after_a_restart(town, wren):
    request = build(wren, "POST", "/session/move", "far", to="Market")
    assert refusal(town.http.send(request)) == (409, "no_route")
    send(town, wren, "POST", "/session/move", to="Bridge").raise_for_status()
    done = build(wren, "POST", "/speech", "said", text="Hi")
    town.http.send(done).raise_for_status()
    with SmallTown("town.db") as again:
        assert refusal(again.http.send(request)) == refusal(again.http.send(done)) == (401, "replayed")


def test_proofs_follow_real_time_and_old_nonces_are_dropped(town, wren):
    town.wait(10**8)
    assert send(town, wren, "GET", "/scene").is_success
    wren.real_clock = lambda: real_now_ms() + 3_600_000
    with SmallTown("town.db", real_clock=wren.real_clock) as later:
        assert send(later, wren, "GET", "/scene").is_success
        assert later.sql("SELECT count(*) FROM nonces") == [(1,)]


def test_a_retirement_is_repeated_only_for_its_own_actor_generation_session_and_key(town, wren):
    def retire(signer=wren, key="home", session=wren.session):
        return send(town, signer, "POST", "/session/leave", key, session=session)

    other, first = admitted(town, "Finch"), retire().raise_for_status()
    town.wait(60)
    assert retire().content == first.content
    assert refusal(retire(key="again")) == refusal(retire(other)) == (403, "wrong_session")
    assert refusal(retire(session=99)) == (409, "key_reused")
    assert refusal(retire(replace(wren, identity=replace(wren.identity, generation=2)))) == (409, "key_reused")
    assert refusal(retire()) == (401, "stale_generation")
    assert town.sql("SELECT count(*) FROM events WHERE tag = 'town.left/v1'") == [(1,)]


def test_a_key_is_admitted_once_and_only_if_it_is_one(town, wren):
    for key, cause in (wren.identity.public_key, "already has that key"), ("zz", "64 lower-case"):
        with pytest.raises(TownRefusal, match=cause), town.world.change() as change:
            actors.admit(change, "Finch", key)


def test_a_revoked_actor_is_shut_out_until_it_gets_a_new_credential(town, wren):
    with town.world.change() as change:
        presence.shut_out(change, "Wren")
        presence.shut_out(change, "Mara")
        token = actors.register(change, "Mara")
    assert refusal(send(town, wren, "GET", "/me")) == refusal(town.post("Mara", "/speech")) == (401, "unauthorized")
    assert town.get("Ivo", "/scene")["present"] == []
    assert send(town, Bearer(token), "GET", "/me").json()["name"] == "Mara"


def test_registration_is_closed_unless_opened_and_never_gives_a_known_name(town):
    assert town.refuses("Mara", "/actors", name="Pip") == "registration_closed"
    with SmallTown("open.db", open_registration=True) as opened:
        opened.settle(Mara=None).tokens["Pip"] = opened.http.post("/actors", json={"name": "Pip"}).json()["token"]
        assert opened.refuses("Pip", "/actors", name="Ivo") == "name_taken"  # the plan makes him a controller
        assert opened.refuses("Pip", "/actors", name="Wren", certificate="a.b") == "invalid_certificate"
        assert opened.get("Pip", "/me")["name"] == "Pip"


def test_signatures_agree_with_an_independent_rfc_9421_implementation(town, wren):
    class Keys(HTTPSignatureKeyResolver):
        def resolve_private_key(self, key_id):
            return wren.runtime

        def resolve_public_key(self, key_id):
            return wren.runtime.public_key()

    options = {"signature_algorithm": algorithms.ED25519, "key_resolver": Keys()}
    covered = ["@method", "@path", "@query", "content-digest", "resident-certificate"]
    for method, path, more in ("POST", "/speech", ["idempotency-key"]), ("GET", "/objects?by=Mar%61", []):
        ours = build(wren, method, path, text="Grüße")
        assert HTTPMessageVerifier(**options).verify(ours, body=ours.content)
        theirs = build(None, method, path, text="Grüße")
        theirs.headers["resident-certificate"] = wren.certificate()
        HTTPMessageSigner(**options).sign(
            theirs,
            key_id=public_text(wren.runtime),
            nonce=secrets.token_hex(8),
            covered_component_ids=covered + more,
            body=theirs.content,
        )
        assert town.http.send(theirs).status_code == 200
