"""What is particular to agents."""

import json
import queue
import re
from pathlib import Path

import jsonschema_rs
import pytest

from tests.builders import activated, case, live, task

ECHO = "export default (input) => input"


def code(reply):
    return reply["error"]["code"]


def authored(agent, source, **preparing):
    version = agent("submit", task=agent("prepare", **preparing)["task"], source=source)["version"]
    return version, agent("evaluate", version=version)


def test_an_agent_records_prepares_runs_and_freezes(bench, agent):
    Path("a.txt").write_text("[1]")
    bench.grant_files("data", ".", write=True)
    read = {"name": "files.read", "input": {"root": "data", "path": "a.txt"}}
    calls = agent("record", calls=[read])["calls"]
    assert code(agent("record", calls=[{"name": "files.write", "input": read["input"] | {"text": ""}}])) == "denied"
    assert agent.last.is_error
    source = "export default async (tail, h) => (await h.call('files.read', {root: 'data', path: 'a.txt'})).text + tail"
    version, _ = authored(agent, source, task=task(case("", "[1]", calls=calls, origin="recorded")))
    agent("activate", version=version)
    run = agent("run_probe", input='{"a": 1}', expected_version=version[:12])
    assert run["outcome"]["output"] == '[1]{"a": 1}'
    assert code(agent("run_probe", input="")) == "invalid_input"
    grown = agent("submit", task=agent("freeze", run=run["run"])["task"], source=source)["version"]
    agent("evaluate", version=grown)
    agent("activate", version=grown, expected_version=version)
    shown = bench.show("probe")
    assert ([one.evidence for one in shown.cases], shown.activated_by) == (["interpretation"] * 2, "agent")
    assert 150 < len(agent.client.instructions.split()) < 500


def test_an_agent_widens_nothing_and_never_sees_a_withheld_case(bench, agent):
    first = activated(bench, ECHO, task(case(1, 1), case("SECRET", "SECRET", name="SECRET name", withheld=True)))
    assert not {"grant", "apply"} & agent.tools().keys()
    chatty, evaluation = authored(
        agent, "export default (x) => { console.log(x); return 1 }", extend="probe", cases=[{"input": 2, "output": 1}]
    )
    assert [one["passed"] for one in evaluation["cases"]] == [True, True, False]
    dropping, _ = authored(agent, ECHO, task=task(case(1, 1)))
    refusals = [
        agent("activate", version=dropping, expected_version=first, accept_changed_cases=True),
        agent("prepare", extend="probe", contract={"input_schema": {"type": "integer"}}),
    ]
    assert list(map(code, refusals)) == ["cases_changed", "invalid_task"]
    looks = [
        agent("show", name="probe"),
        agent("inspect", routine=chatty),
        agent("diff", version=dropping),
        agent("audit", routine="probe"),
    ]
    assert "SECRET" not in json.dumps([evaluation, refusals, looks])
    assert not any("error" in look for look in looks)

    for capability in "files.write", "http.request", "mcp.notes.look":
        gaining, _ = authored(agent, ECHO, extend="probe", contract={"capabilities": [capability]})
        assert code(agent("activate", version=gaining, expected_version=first)) == "needs_person"
    bench.activate(gaining, first)
    bench.activate(first, gaining)
    assert code(agent("undo", name="probe", expected_version=first)) == "needs_person"
    staged = bench.revise("probe", contract={"description": "New."}).version
    assert "workbench apply" in agent("activate", version=staged, expected_version=first)["error"]["message"]
    agent("pause", name="probe")
    bench.pause("probe")
    agent("pause", name="probe")
    assert code(agent("resume", name="probe")) == "needs_person"
    bench.grant_files("data", ".", routines=["probe"])
    assert (
        code(agent("record", calls=[{"name": "files.list", "input": {"root": "data", "path": "."}}], routine="probe"))
        == "denied"
    )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_routine_that_another_process_activates_becomes_a_tool(bench, connect, mode):
    told = queue.Queue()

    async def notice(message):
        told.put(message)

    async def listen(client, task_status):
        async with client.listen(tools_list_changed=True) as events:
            task_status.started()
            told.put(await anext(aiter(events)))

    with connect(mode=mode, message_handler=notice if mode == "legacy" else None) as agent:
        before = agent.tools()
        if mode == "auto":
            agent.portal.start_task(listen, agent.client)
        schema = {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/n"}], "$defs": {"n": {"type": "integer"}}}
        version = live(bench, "return input", name="my.probe", input_schema=schema)
        assert "ListChanged" in repr(told.get(timeout=20))
        [(name, tool)] = [item for item in agent.tools().items() if item[0] not in before]
        fits = jsonschema_rs.validator_for(tool.input_schema).is_valid
        assert [fits({"input": value, "expected_version": ""}) for value in (1, "1")] == [True, False]
        assert version[:12] in json.dumps(tool.input_schema)
        assert agent(name, input=3, expected_version=version)["outcome"]["output"] == 3


def test_a_long_result_is_paged_without_running_again(bench, agent):
    version = live(bench, "return 'é'.repeat(50000)")
    parts, texts = [], agent.texts("run", name="probe", input=1, expected_version=version)
    while len(texts) == 2:
        parts.append(texts[0])
        texts = agent.texts("more", cursor=re.search('cursor "(.*)"', texts[1])[1])
    assert json.loads("".join([*parts, *texts]))["outcome"]["output"] == "é" * 50000
    assert (len(parts), len(bench.history("probe").runs)) == (2, 1)


def test_an_agent_leaves_a_persons_cases_and_undoing_as_they_are(bench, agent):
    first = activated(bench, ECHO, task(case(1, 1)))
    assert code(agent("undo", name="probe", expected_version=first)) == "needs_person"
    cases = agent("inspect", routine="probe")["cases"]
    second, _ = authored(agent, ECHO, task=task(*cases, case(2, 2)))
    agent("activate", version=second, expected_version=first)
    assert [one.get("origin", "user") for one in bench.inspect("probe").cases] == ["user", "interpretation"]
    bench.undo("probe", second)
    assert code(agent("activate", version=second, expected_version=first)) == "needs_person"
