"""Secrets stay out of logs, listings and messages, and go only to the service that they are for."""

import json
import logging
import shlex
import sys
from pathlib import Path

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import live, refused
from tests.http_server import serving
from workbench.acceptance.authors import command_author, model_author
from workbench.base.redaction import credentials_in, redacted

SECRET = "Zq7hunter2222Xw9hunter2222Kp4hunter2222Vb6hunter2222Jm"
NOISY_SERVER = [sys.executable, str(Path(__file__).with_name("noisy_server.py"))]
REPLY = {"choices": [{"message": {"content": "done"}}]}


@pytest.fixture
def tool_caller(bench, monkeypatch):
    monkeypatch.setenv("NOTES_KEY", SECRET)
    body = "return host.call(`mcp.notes.${input}`).catch((e) => host.fail(e.code, e.message))"
    live(bench, body, capabilities=["mcp.notes.chatter", "mcp.notes.garble"])
    bench.grant_mcp("notes", NOISY_SERVER, read_tools=["chatter", "garble"], secret_env=["NOTES_KEY"])


@pytest.mark.usefixtures("tool_caller")
def test_a_tool_servers_stray_output_is_not_printed(command):
    done = command("workbench", "run", "probe", "--input", '"chatter"')
    assert (done.returncode, json.loads(done.stdout), done.stderr) == (0, {"text": "ok"}, "")


@pytest.mark.usefixtures("tool_caller")
def test_a_tool_servers_output_is_not_logged_nor_quoted_in_part(bench, caplog):
    caplog.set_level(logging.DEBUG)
    assert bench.run("probe", "chatter").outcome.output == {"text": "ok"}
    message = bench.run("probe", "garble").outcome.message
    assert "validation error" in message
    assert "hunter" not in message + caplog.text


@pytest.mark.usefixtures("tool_caller")
def test_a_server_that_repeats_its_command_line_does_not_show_its_key(bench):
    words = [sys.executable, "-c", "import sys; sys.exit(f'bad usage: {sys.argv}')", "--api-key", SECRET]
    bench.grant_mcp("notes", words, read_tools=["chatter"])
    assert "bad usage: ['-c', '--api-key', '[secret]']" in bench.run("probe", "chatter").outcome.message


def test_a_routines_requests_are_not_logged_and_the_programs_own_are(bench, caplog, monkeypatch):
    monkeypatch.setenv("API_KEY", SECRET)
    live(
        bench,
        "return (await host.call('http.request', {service: 'api', path: 'a'})).status",
        capabilities=["http.request"],
    )
    caplog.set_level(logging.DEBUG)
    with serving(lambda _: (200, {"x-echo": SECRET}, b"")) as server:
        bench.grant_http("api", server.url, query_env={"key": "API_KEY"})
        assert bench.run("probe", 1).outcome.output == 200
        assert SECRET not in caplog.text
        httpx2.get(f"{server.url}/mine")
    assert "/mine" in caplog.text


def test_a_secret_that_is_not_utf8_is_denied_by_name(bench, monkeypatch):
    monkeypatch.setenv("API_LOGIN", f"ada:{SECRET}\udce9")
    live(bench, "return host.call('http.request', {service: 'api', path: 'a'})", capabilities=["http.request"])
    with serving(lambda _: (200, {}, b"")) as server:
        bench.grant_http("api", server.url, basic_env="API_LOGIN")
        assert "API_LOGIN, which is not UTF-8" in bench.run("probe", 1).outcome.message


@pytest.mark.parametrize(
    "word",
    [
        "postgresql://ada:{}@db.example.com/notes",
        "https://{}@example.com/notes.git",
        "https://example.com/sse?api_key={}&page=1",
        "https://example.com/hooks/T01/{}/mcp",
        "--access-token={}",
        "Authorization: Bearer {}",
        "host=db password={} user=ada",
        '{{"apiKey": "{}"}}',
        "exec server --token {} --quiet",
    ],
)
def test_a_credential_in_a_command_is_not_shown(bench, word):
    granted = bench.grant_mcp("notes", ["server", word.format(SECRET)], tools=["look"])
    for grant in granted, *bench.grants().grants, bench.revoke("mcp", "notes").revoked:
        assert grant.command == ["server", word.format("[secret]")]


def test_the_listing_shows_all_but_the_credentials_and_the_grant_keeps_them(bench, command):
    live(
        bench,
        "return (await host.call('http.request', {service: 'hook', path: ''})).status",
        capabilities=["http.request"],
    )
    words = ["npx", "-y", "@acme/server@1.2.3", "--password", "two words", "--key-file", "/etc/notes.pem"]
    bench.grant_mcp("notes", words, tools=["look"], env={"NOTES_TOKEN": SECRET, "MODE": "quiet"})
    with serving(lambda _: (200, {}, b"")) as server:
        bench.grant_http("hook", f"{server.url}/services/{SECRET}")
        bench.run("probe", 1)
    assert server.seen[0].path == f"/services/{SECRET}"
    hook, notes = command("workbench", "grants", "--json").document["grants"]
    assert hook["url"] == f"{server.url}/services/[secret]"
    assert notes["command"] == [*words[:4], "[secret]", *words[5:]]
    assert notes["env"] == {"NOTES_TOKEN": "[secret]", "MODE": "quiet"}


def test_an_agent_is_not_told_how_a_tool_server_is_reached(bench):
    bench.grant_mcp("notes", ["server", "unmarked"], tools=["look"], env={"OTHER": "unmarked"})
    bench.grant_mcp("wiki", url="https://unmarked.example.com/mcp", tools=["page"])
    grants = bench.for_remote("agent").grants().grants
    assert [grant.tools for grant in grants] == [["look"], ["page"]]
    assert "unmarked" not in repr(grants)


@given(st.text("abcXYZ0189+/=.*\\$ ", min_size=4).filter(lambda text: text == text.strip()))
def test_an_options_value_is_hidden_whatever_it_holds(value):
    assert redacted(f"<{value}>", credentials_in(["server", "--token", value])) == "<[secret]>"


def test_an_authors_errors_do_not_show_its_keys(monkeypatch):
    monkeypatch.setenv("AUTHOR_API_KEY", SECRET)
    script = "import os, sys; sys.exit(os.environ['AUTHOR_API_KEY'] + ' ' * 970 + sys.argv[2])"
    with refused("author_failed", "[secret]") as failure:
        command_author(shlex.join([sys.executable, "-c", script, "--token", "hunter3333"]))("prompt")
    with refused("invalid_input", "no-such-author") as refusal:
        command_author("no-such-author --token hunter3333")("prompt")
    assert "hunter" not in failure.value.message + refusal.value.message


@pytest.fixture
def gateway_settings(monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {SECRET}")
    for variable in "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY":
        monkeypatch.setenv(variable, "only-for-openai")
    monkeypatch.setenv("OPENAI_API_KEY", "gateway-key")


@pytest.mark.usefixtures("gateway_settings")
def test_another_provider_gets_its_own_headers_and_none_of_openais(monkeypatch):
    with serving(lambda _: (200, {}, REPLY)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert model_author("small")("prompt") == "done"
    headers = server.seen[0].headers
    assert (headers["authorization"], headers["x-gateway-key"]) == ("Bearer gateway-key", SECRET)
    assert "only-for-openai" not in str(headers)


@pytest.mark.usefixtures("gateway_settings")
def test_a_redirect_takes_nothing_to_another_provider(monkeypatch):
    with serving(lambda _: (200, {}, REPLY)) as other, serving(lambda _: (307, {"location": other.url}, b"")) as first:
        monkeypatch.setenv("OPENAI_BASE_URL", first.url)
        with refused("author_failed", "redirect"):
            model_author("small")("prompt")
    assert other.seen == []


@pytest.mark.usefixtures("gateway_settings")
def test_a_models_error_does_not_show_a_custom_header(monkeypatch):
    with serving(lambda _: (401, {}, {"error": {"message": f"bad gateway key {SECRET}"}})) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        with refused("author_failed", "bad gateway key [secret]"):
            model_author("small")("prompt")


def test_a_failed_write_does_not_show_the_key_in_a_webhooks_address(bench):
    body = "return host.call('http.request', {service: 'hook', path: '', method: 'POST'})"
    live(bench, body, capabilities=["http.request"])
    with serving(lambda request: (404, {}, f"Cannot POST {request.path}".encode())) as server:
        bench.grant_http("hook", f"{server.url}/services/{SECRET}", write=True)
        result = bench.run("probe", 1)
    assert [write.target for write in result.writes] == ["POST hook /services/[secret]"]
    assert "Cannot POST /services/[secret]" in result.outcome.message
