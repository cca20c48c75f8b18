"""What is particular to HTTP."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from tests.builders import activated, case, live, task
from workbench import Workbench
from workbench.interfaces.http import LIFETIME_MS, real_now_ms
from workbench.interfaces.remote import OPERATIONS
from workbench.interfaces.web.pages import ROUTES


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_every_route_needs_a_token_of_this_project_with_its_scope(bench, http, tmp_path):
    with Workbench.open(project=tmp_path) as other:
        other.init()
        foreign = other.create_token("theirs", "admin").token
    tokens = {scope: bench.create_token(scope, scope).token for scope in ("run", "author", "admin")}
    revoked = bench.create_token("old", "admin").token
    bench.revoke_token("old")
    for name, operation in OPERATIONS.items():
        for wrong in "x", foreign, revoked:
            assert http.post(f"/api/{name}", headers=bearer(wrong)).status_code == 401
        allowed = [
            scope
            for scope, token in tokens.items()
            if http.post(f"/api/{name}", headers=bearer(token)).status_code != 403
        ]
        assert allowed[0] == operation.scope
    origin = {"origin": str(http.base_url).rstrip("/")}
    for method, path, _ in [*ROUTES, ("GET", "/openapi.json", None)]:
        assert http.request(method, path, headers=origin | bearer("x")).status_code == 401
    assert http.get("/sign-in", params={"token": tokens["author"]}).status_code == 403
    assert tokens["run"].encode() not in b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))


def test_an_author_has_an_agents_limits_and_an_admin_a_persons(bench, http):
    version = bench.submit(
        bench.prepare(task(capabilities=["http.request"])).task, source="export default () => null"
    ).version
    bench.evaluate(version)
    author = bearer(bench.create_token("ci", "author").token)
    assert (
        http.post("/api/activate", json={"version": version}, headers=author).json()["error"]["code"] == "needs_person"
    )
    assert http.post("/api/activate", json={"version": version}).status_code == 200
    assert http.post("/api/undo", json={"name": "probe", "expected_version": "f"}).status_code == 409


def test_another_host_or_origin_is_refused(bench, http):
    live(bench, "return 1")
    assert http.post("/api/list", headers={"host": "rebound.test"}).status_code == 421
    assert http.post("/api/list", headers={"origin": "http://127.0.0.1:1"}).status_code == 403
    http.get("/sign-in", params={"token": http.token})
    for origin in {}, {"origin": "http://127.0.0.1:1"}, {"origin": "null"}:
        assert http.post("/routines/probe/pause", headers=origin).status_code == 403
    assert not bench.show("probe").paused


def test_bodies_are_limited_lists_are_paged_and_names_are_not_paths(bench, http):
    for name in "abc":
        activated(bench, "export default () => null", task(name=name))
    first = http.post("/api/list", json={"limit": 2}).json()
    rest = http.post("/api/list", json={"offset": first["next_offset"]}).json()
    assert ([one["name"] for one in first["items"] + rest["items"]], rest["next_offset"]) == (list("abc"), None)
    assert http.post("/api/run", content=(b" " * (1 << 20) for _ in range(33))).status_code == 413
    bench.new("secret")
    assert http.post("/api/inspect", json={"routine": "secret"}).status_code == 404


def test_the_pages_of_a_history_join_up_newest_first(bench, http):
    activated(bench, "export default () => null")
    for _ in range(2):
        bench.pause("probe")
        bench.resume("probe")
    pages = [http.post("/api/history", json={"name": "probe", "limit": 2, "offset": n}).json() for n in (0, 2, 4, 9)]
    assert [one["action"] for page in pages for one in page["items"]] == ["resume", "pause"] * 2 + ["activate"]
    assert [(page["total"], page["next_offset"]) for page in pages] == [(5, 2), (5, 4), (5, None), (5, None)]


def test_busy_runs_delay_nothing_else_and_one_too_many_is_refused_at_once(bench, serve):
    arrived, release = threading.Semaphore(0), threading.Event()
    bench.bind("a.wait", lambda _: arrived.release() or release.wait(30))
    live(bench, "return input ? host.call('a.wait') : 0", capabilities=["a.wait"])
    with serve(bench, at_once=2) as http, ThreadPoolExecutor(2) as threads:

        def run(value):
            return http.post("/api/run", json={"name": "probe", "input": value})

        waiting = [threads.submit(run, 1)]
        arrived.acquire()
        assert run(0).status_code == 200
        waiting.append(threads.submit(run, 1))
        arrived.acquire()
        assert (run(0).status_code, http.post("/api/show", json={"name": "probe"}).status_code) == (503, 200)
        release.set()
        assert [one.result().status_code for one in waiting] == [200, 200]


def test_while_versions_are_swapped_each_reply_names_the_one_that_made_it(bench, http):
    versions = [live(bench, f"return {number}") for number in range(2)]

    def client(_):
        replies = [
            http.post("/api/run", json={"name": "probe", "input": 1, "expected_version": version}).json()
            for version in versions * 15
        ]
        return {
            reply["error"]["code"] if "error" in reply else versions[reply["outcome"]["output"]] == reply["version"]
            for reply in replies
        }

    with ThreadPoolExecutor(4) as threads:
        seen = threads.map(client, range(4))
        for number in range(30):
            bench.activate(versions[number % 2], versions[1 - number % 2])
        assert set().union(*seen) == {True, "stale_hint"}


def test_schemathesis_finds_no_server_error_or_undocumented_answer(bench, http):
    activated(bench, "export default () => null", task(case(), name="0"))
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    options = [
        "--checks",
        checks,
        "--phases",
        "fuzzing",
        "--max-examples",
        "10",
        "--seed",
        "1",
        "--generation-database",
        "none",
    ]
    line = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{http.base_url}/openapi.json",
        "--header",
        f"Authorization: Bearer {http.token}",
        *options,
    ]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
    assert f"Tested: {len(OPERATIONS)}" in done.stdout


@pytest.mark.usefixtures("bench")
def test_the_command_serves_on_loopback(command):
    token = command("workbench", "token", "create", "ci", "--json").document["token"]
    with subprocess.Popen(
        [Path(sys.executable).with_name("workbench"), "serve", "--port", "0", "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.post(f"{url}/api/list", headers=bearer(token), trust_env=False).json()["total"] == 0
        finally:
            server.terminate()


def test_an_unknown_address_is_a_page_for_a_browser_and_json_for_a_program(http):
    as_browser = {"accept": "text/html,*/*;q=0.8"}
    shown = http.get("/nowhere", headers=as_browser)
    assert (shown.status_code, "<h1>Not found</h1>" in shown.text) == (404, True)
    for reply in http.get("/nowhere"), http.post("/api/nothing", headers=as_browser):
        assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")


@pytest.mark.parametrize("ending", ["sign out", "sign in again", "revoke", "time"])
def test_the_cookie_is_good_only_for_the_pages_and_only_until_the_session_ends(bench, http, monkeypatch, ending):
    token = bench.create_token("mine", "admin").token
    http.get("/sign-in", params={"token": token})
    [(name, session)] = http.cookies.items()

    def page_status(value):
        return http.get("/", headers={"cookie": f"{name}={value}"}).status_code

    assert (page_status(session), page_status(token)) == (200, 401)
    assert http.post("/api/list", headers=bearer(session)).status_code == 401
    assert http.get("/sign-in", params={"token": session}).status_code == 401
    if ending == "sign out":
        http.post("/sign-out", headers={"origin": str(http.base_url).rstrip("/")})
    elif ending == "sign in again":
        http.get("/sign-in", params={"token": token})
    elif ending == "revoke":
        bench.revoke_token("mine")
    else:
        later = real_now_ms() + LIFETIME_MS
        monkeypatch.setattr("workbench.interfaces.http.real_now_ms", lambda: later)
    assert page_status(session) == 401


def test_the_routines_page_shows_an_agents_probes_and_allows_more(bench, http):
    version = activated(bench, "export default (n) => n", task(case(1, 1), case(2, 2, withheld=True)))
    bench.accept("probe", probes=1)
    agent = bench.for_remote("agent")
    agent.evaluate(agent.submit(bench.show("probe").task, source="export default () => 1").version)
    http.get("/sign-in", params={"token": http.token})
    shown = http.get("/routines/probe").text
    assert "Agents have used 1 of 1 probes" in shown
    assert 'action="/routines/probe/allow-probes"' in shown
    origin = {"origin": str(http.base_url).rstrip("/")}
    http.post("/routines/probe/allow-probes", data={"expect": version}, headers=origin)
    assert "Agents have used 1 of 9 probes" in http.get("/routines/probe").text
