"""http.request against a real server."""

import base64
import gzip
import html
import itertools
import json
import socket
import threading
import time
from urllib.parse import parse_qs, quote, quote_plus, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import live, refused
from tests.http_server import serving
from workbench.capabilities.secrets import Secrets

SECRET = "tok/9f+Zq&7<x=="
REQUEST = "return host.call('http.request', {service: 'api', ...input}).catch((e) => host.fail(e.code, e.message))"


@pytest.fixture
def api(bench, monkeypatch):
    monkeypatch.setenv("API_TOKEN", SECRET)
    with serving(lambda request: server.respond(request)) as server:
        server.respond = lambda _: (200, {}, {})
        bench.grant_http("api", f"{server.url}/v1", write=True, bearer_env="API_TOKEN")
        live(bench, REQUEST, capabilities=["http.request"])
        yield server


def send(bench, path="a", **more):
    return bench.run("probe", {"path": path, **more})


def test_it_walks_a_paged_rate_limited_api_with_a_secret_in_the_query(bench, api):
    def respond(request):
        query = parse_qs(urlsplit(request.path).query)
        assert query["key"] == [SECRET]
        page = int(query["page"][0])
        if len(api.seen) == 2:
            return 429, {"retry-after": "0"}, b""
        link = {"link": f'</v1/items?page={page + 1}&key={quote_plus(SECRET)}>; rel="next"'} if page < 3 else {}
        return 200, link, [page]

    api.respond = respond
    bench.grant_http("api", f"{api.url}/v1/", query_env={"key": "API_TOKEN"})
    body = """
        const all = [];
        for (let path = '/items?page=1'; path; ) {
          const {headers, body} = await host.call('http.request', {service: 'api', path});
          all.push(...body);
          path = /<([^>]+)>; rel="next"/.exec(headers.link ?? '')?.[1];
        }
        return all"""
    live(bench, body, capabilities=["http.request"])
    assert bench.run("probe", 1).outcome.output == [1, 2, 3]


def test_requests_and_responses_keep_their_content(bench, api):
    api.respond = lambda _: (201, {"set-cookie": "session=1", "x-id": "7"}, {"ok": True})
    result = send(bench, "a b/é?x=1", method="post", query={"y": ["&", 2], "z": True}, body={"n": 1}).outcome.output
    assert (result["status"], result["body"], result["headers"]["x-id"]) == (201, {"ok": True}, "7")
    assert send(bench, response="text").outcome.output["body"] == '{"ok": true}'
    first, second = api.seen
    assert (first.command, first.path, first.body) == ("POST", "/v1/a%20b/%C3%A9?x=1&y=%26&y=2&z=true", b'{"n":1}')
    assert first.headers["authorization"] == f"Bearer {SECRET}"
    assert "cookie" not in second.headers
    assert "set-cookie" not in result["headers"]


@pytest.mark.parametrize(
    ("reply", "more", "code"),
    [
        ((404, {}, b"gone"), {}, "http_404"),
        ((429, {"retry-after": "3600"}, b""), {}, "http_429"),
        ((200, {}, b"\xe9"), {}, "not_text"),
        ((200, {"content-type": "application/json"}, b"<html>"), {}, "invalid_json"),
        ((200, {}, {"id": 2**53 + 1}), {}, "invalid_result"),
        ((200, {}, itertools.repeat(bytes(1 << 20))), {}, "too_large"),
        ((200, {"content-encoding": "gzip"}, gzip.compress(bytes(40 << 20), 1)), {}, "too_large"),
        ((200, {}, (time.sleep(0.05) or b"x" for _ in range(200))), {"timeout_ms": 300}, "timed_out"),
        ((302, {"location": "/v1/a"}, b""), {}, "http_302"),
        ((200, {}, b""), {"headers": {"Host": "other"}}, "invalid_input"),
        ((200, {}, b""), {"headers": {"X-HTTP-Method-Override": "DELETE"}}, "invalid_input"),
        ((200, {}, b""), {"headers": {"a": "1\r\nb: 2"}}, "invalid_input"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failures_reject_with_a_code(bench, api, reply, more, code):
    api.respond = lambda _: reply
    outcome = send(bench, **more).outcome
    assert (outcome.status, outcome.code) == ("failed", code)


def test_a_status_can_be_asked_for_and_only_reads_are_retried(bench, api):
    api.respond = lambda _: (429, {"retry-after": "0"}, b"slow down")
    assert send(bench, allow_status=[429]).outcome.output["body"] == "slow down"
    assert len(api.seen) == 4
    assert send(bench, method="POST").outcome.code == "http_429"
    assert len(api.seen) == 5


def test_no_path_or_redirect_leaves_the_granted_url(bench, api):
    with serving(lambda _: (200, {}, b"")) as other:
        host = other.url.removeprefix("http://")
        outside = [
            "/../x",
            "a/../../x",
            "%2e%2e/x",
            "%252e%252e%252fx",
            "..;/x",
            "..\\x",
            f"{api.url}/v10",
            f"{other.url}/v1/a",
            f"//{host}/v1",
        ]
        for path in [*outside, f"{api.url}@{host}/v1"]:
            assert send(bench, path).outcome.code == "denied", path
        assert api.seen == []
        for location in f"{other.url}/v1/a", "/admin":
            api.respond = lambda _, location=location: (307, {"location": location}, b"")
            assert send(bench).outcome.code == "denied"
        assert (len(api.seen), other.seen) == (2, [])
    api.respond = lambda request: (200, {}, b"here") if "b" in request.path else (301, {"location": "b"}, b"")
    assert send(bench).outcome.output["body"] == "here"


def test_writing_needs_its_own_grant_and_revoking_holds_at_once(bench, api):
    bench.grant_http("api", api.url)
    assert "--write" in send(bench, method="DELETE").outcome.message
    api.respond = lambda _: bench.revoke("http", "api") and (200, {}, b"")
    live(bench, "for (;;) await host.call('http.request', {service: 'api', path: ''})", capabilities=["http.request"])
    assert bench.run("probe", 1).outcome.code == "denied"
    assert (len(api.seen), bench.grants().grants) == (1, [])


def test_an_echoed_secret_reaches_neither_the_routine_nor_the_store(bench, api, tmp_path):
    def echo(request):
        sent = request.headers["authorization"]
        return (500 if "fail" in request.path else 200), {"x-echo": sent}, {sent: [sent, quote(sent, safe="")]}

    api.respond = echo
    results = [
        send(bench),
        send(bench, "fail"),
        send(bench, response="text"),
        send(bench, response="text", encoding="cp500"),
    ]
    assert results[0].outcome.output["body"] == {"Bearer [secret]": ["Bearer [secret]", "Bearer%20[secret]"]}
    assert "[secret]" in results[1].outcome.message
    assert b"9f" + b"+Zq" not in results[3].outcome.output["body"].encode("cp500")
    for text in [repr(results).encode(), *(file.read_bytes() for file in tmp_path.glob("store.db*"))]:
        assert b"Zq&7" not in text


DISGUISES = [
    json.dumps,
    lambda text: json.dumps(json.dumps(text).replace("/", "\\/").replace("+", "\\u002B")),
    quote_plus,
    lambda text: quote(quote(text, safe=""), safe=""),
    html.escape,
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.urlsafe_b64encode(text.encode()).decode(),
]


@settings(max_examples=200)
@given(
    st.text("abcXYZ019+/=&<\"'%_-.\\", min_size=8, max_size=30), st.text("no", max_size=3), st.sampled_from(DISGUISES)
)
def test_a_secret_is_found_under_the_usual_escapes(secret, before, disguise):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("API_TOKEN", secret)
        assert "[secret]" in Secrets(["API_TOKEN"], "api").scrub(disguise(f"{before}{secret}!"))


def test_an_unset_secret_fails_by_name_before_anything_is_sent(bench, api, monkeypatch):
    monkeypatch.delenv("API_TOKEN")
    assert "API_TOKEN, which is not set" in send(bench).outcome.message
    assert api.seen == []


def test_a_secret_cannot_be_granted_by_value(bench):
    for url, variable in (
        ("https://a.test", "ghp_hunter2"),
        ("https://me:hunter2@a.test", None),
        ("https://a.test?key=hunter2", None),
    ):
        with refused("invalid_input") as caught:
            bench.grant_http("api", url, bearer_env=variable)
        assert "hunter2" not in caught.value.message


def test_a_run_that_ends_badly_lists_what_it_wrote_or_may_have(bench, api):
    api.respond = lambda request: (500 if "b" in request.path else 200, {}, b"")
    bench.grant_files("data", ".", write=True)
    body = """
        const post = (service, path) => host.call('http.request', {service, path, method: 'POST'}).catch(() => 0);
        await host.call('files.write', {root: 'data', path: 'a.txt', text: ''});
        await host.call('files.write', {root: 'data', path: '.', text: ''}).catch(() => 0);
        await host.call('http.request', {service: 'api', path: 'a'});
        await Promise.all([post('api', 'a'), post('api', 'b'), post('closed', 'a')]);
        while (input === 2);
        return 0"""
    live(bench, body, capabilities=["http.request", "files.write"], limits={"cpu_ms": 100})
    with socket.socket() as closed:  # bound, so that the port is ours, and not listening
        closed.bind(("127.0.0.1", 0))
        bench.grant_http("closed", f"http://127.0.0.1:{closed.getsockname()[1]}", write=True)
        assert bench.run("probe", 1).writes == ()
        writes = [(write.target, write.state) for write in bench.run("probe", 2).writes]
    assert writes == [("data:a.txt", "made"), ("POST api /v1/a", "made"), ("POST api /v1/b", "maybe")]


def test_reads_made_together_overlap_and_are_answered_in_order(bench, api):
    everyone = threading.Barrier(4, timeout=20)
    api.respond = lambda request: (everyone.wait(), (200, {}, request.path.encode()))[1]
    body = (
        "return Promise.all(input.map(async (path) => (await host.call('http.request', {service: 'api', path})).body))"
    )
    live(bench, body, capabilities=["http.request"])
    assert bench.run("probe", list("abcd")).outcome.output == [f"/v1/{path}" for path in "abcd"]


@pytest.mark.parametrize(("login", "secret"), [("sk_live_ABCDEF:", "sk_live_ABCDEF"), ("bob:hunter2", "hunter2")])
def test_the_secret_half_of_a_login_is_hidden(bench, api, monkeypatch, login, secret):
    monkeypatch.setenv("API_TOKEN", login)
    bench.grant_http("api", api.url, basic_env="API_TOKEN")
    api.respond = lambda _: (401, {}, f"bob gave {secret}".encode())
    assert send(bench).outcome.message.endswith("bob gave [secret]")
