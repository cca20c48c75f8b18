"""One lifecycle, through every interface, with the same results and refusal codes."""

import json
import sys
from pathlib import Path

import pytest

from tests.builders import case, task
from workbench.interfaces.cli import main

TASK = task(case(1, 2, origin="interpretation"), input_schema={"type": "integer"})


@pytest.fixture(params=["command", "http", "mcp"])
def interface(request, bench, monkeypatch, capsys):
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


def test_the_lifecycle(interface, bench, request):
    remote = request.node.callspec.params["interface"] != "command"

    def refusal(operation, **arguments):
        return interface(operation, **arguments)["error"]["code"]

    def passing(source):
        version = interface("submit", task=frozen, source=source)["version"]
        assert interface("evaluate", version=version)["passed"]
        return version

    assert refusal("prepare", task=TASK | {"cases": []}) == "invalid_task"
    frozen = interface("prepare", task=TASK)["task"]
    assert frozen == bench.prepare(TASK).task
    assert refusal("submit", task=frozen, source="export default (") == "invalid_source"
    wrong = interface("submit", task=frozen, source="export default (n) => n")["version"]
    assert interface("evaluate", version=wrong)["cases"][0]["differences"] == [
        {"path": "output", "expected": "2", "actual": "1"}
    ]
    assert refusal("activate", version=wrong) == "not_passing"

    first, second = passing("export default (n) => n * 2"), passing("export default (n) => n + 1")
    assert refusal("run", name="probe", input=5, expected_version=first) == "not_active"
    assert interface("activate", version=first) == {"name": "probe", "task": frozen, "version": first}
    assert interface("search", query="probe")["routines"][0]["hint"] == interface("show", name="probe")["hint"]
    assert interface("run", name="probe", input=5, expected_version=first)["outcome"] == {
        "status": "completed",
        "output": 10,
    }
    assert refusal("run", name="probe", input="5", expected_version=first) == "invalid_input"
    conflict = interface("activate", version=second)["error"]
    assert conflict["code"] == "version_conflict"
    assert conflict["message"].endswith(f'"expected_version": "{first[:12]}".' if remote else f"--expect {first[:12]}.")
    assert ("`list`" if remote else "`workbench list`") in interface("show", name="other")["error"]["message"]
    assert interface("diff", version=second)["changed_runs"][0]["after"]["outcome"]["output"] == 6
    assert interface("audit", routine=second)["mutants"] == {"total": 2, "killed": 2, "survivors": []}

    interface("activate", version=second, expected_version=first)
    assert refusal("run", name="probe", input=5, expected_version=first) == "stale_hint"
    assert refusal("undo", name="probe", expected_version=first) == "version_conflict"
    assert interface("undo", name="probe", expected_version=second)["version"] == first
    interface("pause", name="probe")
    assert refusal("run", name="probe", input=5, expected_version=first) == "paused"
    assert interface("resume", name="probe") == {"name": "probe", "paused": False}
    assert refusal("show", name="other") == "not_found"
    assert interface("grants") == {"grants": []}
