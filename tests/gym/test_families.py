"""The scenario families. GYM_TEST_SEEDS plays more seeds, and benchmarks/bench_families.py gives the pass rates."""

import json
import os
import re

import msgspec
import pytest
import yaml

from gym import play
from gym.authoring.cases import is_unedited
from tests.builders import refused, task
from tests.gym.episodes import failing
from tests.resident.model_server import WAIT, act, answering
from workbench import Workbench
from workbench.routines.bundled import bundled_families, bundled_routines, product_modules
from workbench.routines.invocation import Invocation

FAMILIES = sorted(bundled_families())
TASKS = [family + split for family in FAMILIES for split in ("", "-held-out")]
EXAMPLES = {
    name: yaml.safe_load((folder / "situations.yaml").read_text()) for name, folder in bundled_families().items()
}
SITUATIONS = {name: example["seeds"] for name, example in EXAMPLES.items()}


@pytest.fixture(scope="module")
def shared(pool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    with Workbench.open(folder / "store.db", folder, pool=pool) as opened:
        yield opened


def reference_mind(bench, family):
    """The family's own mind as a function of the observation alone, with neither the run's seed nor its clock."""
    [routine] = [one for one in bench.pin(family).routines.values() if one.contract.kind == "mind"]
    return lambda seen: Invocation(bench.pool, routine, seen | {"seed": 0}, 0, 0).drive(None).output


def situation(result):
    return re.search("Situation: ([\\w ]+)", str(result.log))[1]


def test_the_families_are_found_and_their_stories_keep_their_module_names():
    assert {"attention-timing", "knowledge-limits", "material-life", "place-travel", "plans-projects"} <= set(FAMILIES)
    assert {f"family-{name}" for name in ("attention", "knowledge", "material", "plans", "travel")} < set(
        product_modules()
    )


@pytest.mark.parametrize("episode", TASKS)
def test_the_recorded_case_is_what_the_real_town_does(shared, episode):
    result, frozen = play(shared, episode), shared.admit(episode).task
    (recorded, *wrong), trace = frozen.cases, json.loads(result.trace)
    assert result.verdict == "passed"
    assert trace["calls"] == msgspec.to_builtins(recorded.calls)
    assert wrong
    assert all(map(is_unedited, frozen.document()["cases"]))


@pytest.mark.parametrize("episode", TASKS)
def test_the_reference_mind_passes_other_seeds(shared, episode):
    seeds = range(100, 100 + int(os.environ.get("GYM_TEST_SEEDS", 2)))
    assert {play(shared, episode, seed).verdict for seed in seeds} == {"passed"}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_mind_passes_every_situation_and_the_seed_varies_the_town(shared, family):
    results = [play(shared, family, seed) for seed in SITUATIONS[family].values()]
    assert [(situation(one), one.verdict) for one in results] == [(name, "passed") for name in SITUATIONS[family]]
    assert len({str(json.loads(one.trace)["calls"][0]) for one in results}) == len(results)


@pytest.mark.parametrize("family", FAMILIES)
def test_waiting_can_be_right_and_talk_earns_nothing(shared, family):
    idle, busy, *_ = SITUATIONS[family].values()
    assert play(shared, family, idle, minds={"*": "routine:always-wait"}).verdict == "passed"
    results = [play(shared, family, busy, minds={"*": f"routine:always-{what}"}) for what in ("wait", "chatter")]
    assert failing(results[0]) == failing(results[1]) != []
    assert results[1].fidelity.effectors["speak"]
    lucky = play(shared, family, busy, minds={"*": "routine:at-random"})
    assert (lucky.verdict, lucky.fidelity.mind_failures) == ("failed", {})


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_can_pass_from_what_it_is_sent(shared, family):
    with answering(then=reference_mind(shared, family)) as server:
        result = play(shared, f"{family}-held-out", 1, minds={"*": server.mind})
    assert result.verdict == "passed"
    assert result.fidelity.model_calls == len(server.seen) > 0


def heedless(seen):
    """Does the first thing that comes to hand."""
    source = next((name for name in ("exchanges", "making") if name in seen["sources"]), None)
    if source:
        return {"choice": "read", "source": source}
    found = (seen["reading"] or {}).get("result", {})
    if found.get("items"):
        return act("answer-offer", exchange=found["items"][0]["id"], how="accept")
    if found.get("pools"):
        return act("make", recipe=next(iter(found["recipes"])))
    return WAIT if "items" in found else act("move", to=seen["scene"]["routes"][0])


@pytest.mark.parametrize("family", FAMILIES)
def test_acting_fails_where_doing_nothing_is_right(shared, family):
    idle, *_ = SITUATIONS[family].values()
    assert EXAMPLES[family]["acting_fails"] in failing(play(shared, family, idle, minds={"*": heedless}))


def test_source_sent_as_text_can_import_a_story_but_not_the_episodes_beside_it(bench):
    prepared, source = bench.prepare(task()).task, 'import * as all from "{}"; export default () => all'
    assert bench.submit(prepared, source=source.format("family-travel")).version
    with refused("invalid_source", "cannot import files") as refusal:
        bench.submit(prepared, source=source.format(bundled_routines()["place-travel-held-out"] / "routine.ts"))
    assert "Your destination" not in refusal.value.message


def test_held_out_tasks_share_no_name_or_wording_with_training_tasks():
    def texts(split, module):
        files = [product_modules()[module], *(bundled_routines()[name + split] / "routine.ts" for name in FAMILIES)]
        return {text for file in files for text in re.findall(r'(?<!from )"([^"\n]+)"', file.read_text())}

    training, held_out = texts("", "family-training"), texts("-held-out", "family-held-out")
    assert min(len(training), len(held_out)) > 60
    assert not training & held_out
