"""One lifecycle, through every face, with the same results and refusal codes."""

import json
import sys
from pathlib import Path

import pytest

from tests.builders import case, task
from workbench.interfaces.cli import main

TASK = task(case(1, 2, origin="interpretation"), input_schema={"type": "integer"})


@pytest.fixture(params=["command", "http", "mcp"])
def face(request, bench, monkeypatch, capsys):
    """A function of an operation and its arguments, which gives the JSON document."""
    if request.param == "mcp":
        with capsys.disabled():  # the SDK needs a real standard error to hand on
            return request.getfixturevalue("agent")
    if request.param == "http":
        http = request.getfixturevalue("http")
        return lambda operation, **arguments: http.post(f"/api/{operation}", json=arguments).json()

    def command(operation, **arguments):
        words = []
        for key, value in arguments.items():
            if key == "source" or isinstance(value, dict):
                file = Path("routine.ts" if key == "source" else "task.json")
                file.write_text(value if key == "source" else json.dumps(value))
                value = file.name
            words += {"expected_version": ["--expect", value], "input": ["--input", json.dumps(value)]}.get(
                key, [value]
            )
        monkeypatch.setattr(sys, "argv", ["workbench", operation, *words, "--json"])
        with pytest.raises(SystemExit):
            main()
        return json.loads(capsys.readouterr().out)

    return command


def test_the_lifecycle(face, bench, request):
    remote = request.node.callspec.params["face"] != "command"

    def refusal(operation, **arguments):
        return face(operation, **arguments)["error"]["code"]

    def passing(source):
        version = face("submit", task=frozen, source=source)["version"]
        assert face("evaluate", version=version)["passed"]
        return version

    assert refusal("prepare", task=TASK | {"cases": []}) == "invalid_task"
    frozen = face("prepare", task=TASK)["task"]
    assert frozen == bench.prepare(TASK).task
    assert refusal("submit", task=frozen, source="export default (") == "invalid_source"
    wrong = face("submit", task=frozen, source="export default (n) => n")["version"]
    assert face("evaluate", version=wrong)["cases"][0]["differences"] == [
        {"path": "output", "expected": "2", "actual": "1"}
    ]
    assert refusal("activate", version=wrong) == "not_passing"

    first, second = passing("export default (n) => n * 2"), passing("export default (n) => n + 1")
    assert refusal("run", name="probe", input=5, expected_version=first) == "not_active"
    assert face("activate", version=first) == {"name": "probe", "task": frozen, "version": first}
    assert face("search", query="probe")["routines"][0]["hint"] == face("show", name="probe")["hint"]
    assert face("run", name="probe", input=5, expected_version=first)["outcome"] == {
        "status": "completed",
        "output": 10,
    }
    assert refusal("run", name="probe", input="5", expected_version=first) == "invalid_input"
    conflict = face("activate", version=second)["error"]
    assert conflict["code"] == "version_conflict"
    assert conflict["message"].endswith(f'"expected_version": "{first[:12]}".' if remote else f"--expect {first[:12]}.")
    assert ("`list`" if remote else "`workbench list`") in face("show", name="other")["error"]["message"]
    assert face("diff", version=second)["changed_runs"][0]["after"]["outcome"]["output"] == 6
    assert face("audit", routine=second)["mutants"] == {"total": 2, "killed": 2, "survivors": []}

    face("activate", version=second, expected_version=first)
    assert refusal("run", name="probe", input=5, expected_version=first) == "stale_hint"
    assert refusal("undo", name="probe", expected_version=first) == "version_conflict"
    assert face("undo", name="probe", expected_version=second)["version"] == first
    face("pause", name="probe")
    assert refusal("run", name="probe", input=5, expected_version=first) == "paused"
    assert face("resume", name="probe") == {"name": "probe", "paused": False}
    assert refusal("show", name="other") == "not_found"
    assert face("grants") == {"grants": []}
