"""Credentials stay out of task files, and the store's password stays out of all that is printed."""

import json
import os
import re
import traceback
from base64 import b64encode
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandboxes.outcomes import Completed
from tests.builders import folder, refused, task
from workbench import Workbench
from workbench.base.postgres_location import parse_postgres
from workbench.capabilities.credentials import mask_credentials
from workbench.database import Database
from workbench.fixtures.calls import Call
from workbench.fixtures.trace import Trace

TOKEN = "t0k/77731+a=="
RANDOM = "a1b2c3d477731e5f"
UUID = "3f2b8c1e-5d4a-4b6f-9a7e-1c2d3e477731"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2lnbmVk77731"


def job(bench, answer, request, output="5"):
    """It logs in, and then makes `request`, which can use the `login` and the `input`."""
    bench.bind("http.request", lambda asked: {"body": answer if asked["path"] == "login" else 5})
    source = f"""export default async (input: any, host: any) => {{
      if (!input) return null;
      const login = (await host.call("http.request", {{path: "login"}})).body;
      await host.call("http.request", {{path: "count", ...{request}}});
      return {output};
    }}"""
    return bench.push(folder(source, task(capabilities=["http.request"]))).version


@pytest.mark.parametrize(
    ("answer", "sent", "output"),
    [
        (
            {"access_token": TOKEN, "refresh_token": "r-77731"},
            "{headers: {Authorization: `Bearer ${login.access_token}`}}",
            "login",
        ),
        ({"value": TOKEN}, "{headers: {'X-Api-Key': login.value}}", "5"),
        ({"id": TOKEN}, "{headers: {cookie: `lang=en; sid=${login.id}`}}", "5"),
        ({"id": TOKEN}, "{path: `count?api_key=${encodeURIComponent(login.id)}`}", "5"),
        (json.dumps({"refresh_token": TOKEN}).replace("/", "\\/"), "{}", "5"),
        ({"jwt": JWT}, "{headers: {authorization: login.jwt}}", "login.jwt.split('.')[1]"),
        ({"pin": "77731x"}, "{headers: {authorization: `Basic ${btoa('ann:' + login.pin)}`}}", "5"),
        ({"refresh": JWT}, "{}", "5"),
        (f"Welcome. Keep {JWT} safe.", "{}", "5"),
        ({"token": {"value": TOKEN, "expires": "2026-03-01T09:00:00Z"}}, "{}", "Date.parse(login.token.expires)"),
        (json.dumps({"tokens": {"read": RANDOM}}), "{}", "5"),
        (f"<r><a:token kind='x'>{TOKEN}</a:token></r>", "{}", "login"),
        (f"<r><token>\n<value><![CDATA[{TOKEN}]]></value></token></r>", "{}", "login"),
        (f'<r token="{TOKEN}"/>', "{}", "login"),
        (f"<r token='{TOKEN}'/>", "{}", "login"),
        ({"sid": RANDOM}, "{path: `count/${login.sid}`}", "5"),
        ({"id": RANDOM}, "{query: {key: login.id}}", "5"),
        ({"accessToken": TOKEN, "key": RANDOM}, "{}", "5"),
        ({"pagerduty_token": TOKEN}, "{}", "5"),
        ({"nextcloud_token": TOKEN}, "{}", "5"),
        ({"page_access_token": TOKEN}, "{}", "5"),
        ({"token": TOKEN}, "{}", "{[login.token]: 1}"),
        ({"token": TOKEN, "password": "password"}, "{}", "login.password"),
    ],
)
def test_a_frozen_run_holds_no_credential_and_passes(bench, answer, sent, output):
    version = job(bench, answer, sent, output)
    run = bench.run("probe", 1).run
    frozen = bench.freeze(run)
    text = Path("probe/task.json").read_text()
    assert frozen.replaced
    assert "77731" not in text + repr(frozen)
    assert b64encode(b"ann:77731x").decode() not in text
    assert bench.push("probe", version).passed
    assert (frozen.evidence, bench.replay(run).same) == ("authenticated trace", True)


def test_every_way_to_make_a_case_replaces_them(bench):
    job(bench, {"token": TOKEN}, "{body: {password: input.password}}", "login.token")
    run = bench.run("probe", {"password": "pw77731"}).run
    extended = bench.extend_with_run(run, expected={"output": TOKEN}).task
    assert "77731" not in repr(bench.inspect(bench.submit(extended, "probe/routine.ts").version))
    bench.record("probe", {"password": "pw77731"}, allow_effects=True)
    assert "77731" not in Path("probe/task.json").read_text()
    assert bench.test("probe").passed


def test_ordinary_data_and_a_value_from_the_source_stay(bench):
    answer = {"next_page_token": "page-77731", "token": "keyword", "token_type": "Bearer", "author": "ann-77731"}
    job(bench, answer, "{headers: {'x-api-key': 'in-the-source-1'}}", "login")
    frozen = bench.freeze(bench.run("probe", 1).run)
    assert (frozen.replaced, frozen.expected.output, bench.test("probe").passed) == ([], answer, True)


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        ([{"session": "2025-spring"}, {"session": "2025-autumn"}], "{query: {session: login[0].session}}"),
        ({"session_id": UUID, "key": RANDOM}, "{}"),
        ({"key": "PROJECT-1234", "address_id": UUID}, "{query: login}"),
        ({"key": f"reports/{RANDOM}.pdf"}, "{query: login}"),
        ({"nextPageToken": RANDOM, "NextContinuationToken": RANDOM, "pagetoken": RANDOM}, "{query: login}"),
    ],
)
def test_what_only_resembles_a_credential_stays(bench, answer, sent):
    job(bench, answer, sent, "login")
    frozen = bench.freeze(bench.run("probe", 1).run)
    assert (frozen.replaced, frozen.expected.output) == ([], answer)


@pytest.mark.parametrize(
    ("token", "schema"),
    [
        (UUID, {"format": "uuid"}),
        (RANDOM, {"pattern": "^[0-9a-f]{16}$"}),
        ("80077731", {"pattern": "^[1-9][0-9]{7}$"}),
        ("ab_77731.cd-ef", {"pattern": "^[a-z0-9]{2}_[a-z0-9]{5}[.][a-z0-9]{2}-[a-z0-9]{2}$"}),
    ],
)
def test_a_made_up_value_fits_the_schema_that_the_real_one_fits(bench, token, schema):
    bench.bind("auth.login", lambda _: {"token": token}, read_only=True)
    source = "export default async (_, host) => (await host.call('auth.login')).token"
    bench.record(folder(source, task(capabilities=["auth.login"], output_schema=schema) | {"cases": []}))
    assert "77731" not in Path("probe/task.json").read_text()
    assert bench.test("probe").passed


def test_a_listings_keys_stay_beside_a_token(bench):
    items = [{"key": RANDOM}, {"key": UUID}]
    job(bench, {"token": TOKEN, "items": items}, "{}", "login.items")
    frozen = bench.freeze(bench.run("probe", 1).run)
    assert (frozen.replaced, frozen.expected.output) == (["token"], items)


@given(st.lists(st.text("01aF-_.=/+ é", min_size=6), min_size=1, max_size=12, unique=True))
def test_different_credentials_get_different_made_up_values(passwords):
    answer = [{"password": password} for password in passwords]
    trace = Trace(1, None, "", 0, [Call("auth.login", {}, answer)], Completed(None), [])
    masked = [one["password"] for one in mask_credentials(trace).trace.calls[0].result]
    assert len(set(masked)) == len(passwords)
    assert all(re.fullmatch(r"[\w.-]+", one, re.ASCII) for one in masked)


# Each host is a folder of the test's own with no socket in it, so nothing is connected to.
@pytest.mark.parametrize(
    ("location", "code"),
    [
        ("postgresql://ann:77731@{host}/db", "store_failed"),
        ("postgresql://ann:a@77731/77731@{host}:1,{host}:2/db", "store_failed"),
        ("postgres:///db?host={host}&password=a@77731&sslpassword=77731", "store_failed"),
        ("host={folder} dbname=db password='a:// 77731'", "store_failed"),
        ("password = 77731 host = {folder}", "store_failed"),
        ("host={folder} password=a 77731", "invalid_input"),
        ("postgresql://ann:x77731?a=b@{host}/db", "invalid_input"),
        ("postgresql:/ann:77731@{host}/db", "invalid_input"),
        ("mysql://ann:77731@{host}/db", "invalid_input"),
    ],
)
def test_no_error_shows_the_stores_password(project, location, code):
    location = location.format(folder=project, host=quote(str(project), safe=""))
    with refused(code) as caught, Workbench.open(location) as bench:
        bench.init()
    assert "77731" not in "".join(traceback.format_exception(caught.value)) + json.dumps(caught.value.document())
    assert list(project.iterdir()) == []


@given(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1))
def test_any_password_reaches_the_driver_and_not_the_name(password):
    quoted = password.replace("\\", "\\\\").replace("'", "\\'")
    for location in (
        f"postgresql://ann:{quote(password, safe='')}@db.test:5/main",
        f"postgresql://ann@db.test:5/main?password={quote(password, safe='')}",
        f"user=ann host=db.test port=5 dbname=main password='{quoted}'",
    ):
        url, secrets = parse_postgres(location)
        assert (str(url), secrets) == ("postgresql+psycopg://ann@/main?host=db.test&port=5", {"password": password})


@pytest.mark.parametrize("form", ["url", "keywords"])
def test_a_store_with_a_password_opens_and_doctor_does_not_show_it(each_store, command, monkeypatch, form):
    if each_store == "sqlite":
        pytest.skip("a file has no password")
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    options = {"password": "pw77731"} | conninfo_to_dict(os.environ["WORKBENCH_STORE"])
    location = f"postgresql://?{urlencode(options)}" if form == "url" else make_conninfo(**options)
    with closing(Database(location)) as database, database.read() as connection:
        assert connection.connection.driver_connection.info.password == options["password"]
    monkeypatch.setenv("WORKBENCH_STORE", location)
    shown = command("workbench", "doctor", "--json").document["store"]
    assert (shown.startswith("postgresql"), "password" in shown) == (True, False)
