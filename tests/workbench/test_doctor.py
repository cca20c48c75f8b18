"""`doctor` as a check for cron."""

import pytest

from tests.builders import activated, call, case, live, task


def test_doctor_fails_until_the_active_routines_have_their_grants(bench, command):
    read = call("files.list", {"root": "data", "path": "."}, {"entries": []})
    source = "export default (_, host) => host.call('files.list', {root: 'data', path: '.'})"
    activated(bench, source, task(case(None, {"entries": []}, calls=[read])))
    done = command("workbench", "doctor")
    assert (done.returncode, "workbench grant files data" in done.stdout) == (1, True)
    bench.grant_files("data", ".")
    done = command("workbench", "doctor", "--json")
    assert (done.returncode, done.document["passed"]) == (0, True)


@pytest.mark.parametrize("unfit", [{"write": False}, {"write": True, "routines": ["other"]}])
def test_a_call_that_no_case_shows_needs_a_grant_that_would_allow_it(bench, unfit):
    live(bench, "", capabilities=["files.write"])
    bench.grant_files("first", ".", **unfit)
    assert not bench.doctor().passed
    bench.grant_files("second", ".", write=True)
    assert bench.doctor().passed


def test_a_call_that_no_case_shows_needs_its_secret(bench, monkeypatch):
    live(bench, "", capabilities=["http.request"])
    bench.grant_http("api", "https://api.example.com", bearer_env="PROBE_TOKEN")
    [need] = bench.doctor().missing_grants["probe"]
    assert "PROBE_TOKEN" in need
    monkeypatch.setenv("PROBE_TOKEN", "hunter2222")
    assert bench.doctor().passed
