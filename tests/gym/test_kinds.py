"""A routine's kind, and what a user or an agent of the workbench sees of the gym's own routines."""

import pytest

from gym import list_episodes, play
from tests.builders import activated, folder, refused, task
from tests.gym.episodes import edited
from workbench.interfaces.mcp import routine_tool, runnable


def test_bundled_routines_stay_out_of_a_users_list_search_and_export(bench):
    bench.pin("footbridge")
    activated(bench, "export default () => null", task(name="speak-up"))
    assert [one.name for one in bench.list().routines] == ["speak-up"]
    assert [one.name for one in bench.search("speak", 1).routines] == ["speak-up"]
    assert bench.export("out.json").routines == ["speak-up"]
    bundled = {one.name for one in bench.list(excluded=True).routines if one.bundled}
    assert bundled == {"footbridge", "listener", "move", "speak"}


def test_a_users_own_effector_is_listed_but_is_no_tool(bench):
    bench.push(edited("speak", "nothing to say", "no word"), bench.pin("speak").routines["speak"].version.id)
    activated(bench, "export default () => null")
    assert {name: bool(routine_tool(bench, one)) for name, one in runnable(bench).items()} == {
        "run_probe": True,
        "run_speak": False,
    }


def test_the_declared_kind_decides_what_is_an_episode(bench):
    source = "export default () => ({checks: [{name: 'holds', passed: true}]})"
    case = {"input": {}, "expected": {"output": {"checks": [{"name": "holds", "passed": True}]}}}
    for kind in "episode", "mind":
        activated(bench, source, task(case, name=f"own-{kind}", kind=kind))
    assert [one.name for one in list_episodes(bench) if not one.bundled] == ["own-episode"]
    assert play(bench, "own-episode").verdict == "passed"
    with refused("invalid_input", "not an episode"):
        play(bench, "own-mind")


def test_the_default_kind_leaves_a_tasks_id_as_it_was(bench):
    assert bench.prepare(task(kind="routine")).task == bench.prepare(task()).task
    with refused("invalid_task", "It takes routine, episode, mind, effector"):
        bench.prepare(task(kind="scene"))


@pytest.mark.parametrize("name", ["place-travel-held-out", "borrower"])
def test_an_agent_cannot_read_or_run_held_out_material(bench, name):
    bench.pin("place-travel", "place-travel-held-out")
    source = 'import { heldOut } from "family-held-out"; export default (x: unknown) => x && heldOut'
    bench.push(folder(source, task(name="borrower")))
    agent, version = bench.for_remote("agent"), bench.show(name).version
    for attempt, reference in [
        (agent.inspect, name),
        (agent.inspect, version),
        (agent.audit, name),
        (agent.diff, version),
        (agent.evaluate, version),
        (agent.extend, name),
        (agent.run, name),
        (agent.show, name),
        (agent.trace, bench.run(name, {}).run),
    ]:
        with refused("needs_person", "held out"):
            attempt(reference)
    assert bench.inspect(name).sources
    assert agent.inspect("place-travel").sources


def test_source_sent_as_text_cannot_import_a_held_out_module(bench):
    prepared, source = bench.prepare(task()).task, 'import * as all from "{}"; export default () => all'
    assert bench.submit(prepared, source=source.format("family-training")).version
    with refused("invalid_source", "family-held-out"):
        bench.submit(prepared, source=source.format("family-held-out"))
