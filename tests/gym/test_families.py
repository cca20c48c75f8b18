"""The scenario families. GYM_TEST_SEEDS plays more seeds, and benchmarks/bench_families.py gives the pass rates."""

import json
import os
import re

import msgspec
import pytest

from gym import play
from gym.authoring.cases import is_unedited
from tests.gym.episodes import failing
from tests.resident.model_server import WAIT, act, answering
from workbench import Workbench
from workbench.routines.bundled import bundled_routines, product_modules
from workbench.routines.invocation import Invocation

FAMILIES = ["attention-timing", "knowledge-limits", "material-life", "place-travel", "plans-projects"]
TASKS = [family + split for family in FAMILIES for split in ("", "-held-out")]
# For each family's training task, a seed of each situation. In the first, it is right to do nothing.
SITUATIONS = {
    "attention-timing": {"meant for another": 3, "at once": 0, "later": 2, "called away": 8},
    "knowledge-limits": {"nobody knows": 3, "stale report": 0, "wrong report": 2, "hearsay": 4, "must ask": 8},
    "material-life": {"unfair offer": 3, "return a twin": 0, "share": 2, "pick up a twin": 4, "fair offer": 8},
    "place-travel": {
        "no way in": 3,
        "open": 0,
        "shut on the way": 2,
        "barred": 4,
        "request granted": 8,
        "request denied": 12,
    },
    "plans-projects": {"withdrawn at once": 3, "steady": 0, "revised": 2, "shortage": 4, "called off midway": 8},
}


@pytest.fixture(scope="module")
def shared(pool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    with Workbench.open(folder / "store.db", folder, pool=pool) as opened:
        yield opened


@pytest.fixture(scope="module")
def competent(shared):
    """The competent mind as a function of the observation alone, with neither the run's seed nor its clock."""
    routine = shared.pin("competent").routines["competent"]
    return lambda seen: Invocation(shared.pool, routine, seen | {"seed": 0}, 0, 0).drive(None).output


def situation(result):
    return re.search("Situation: ([\\w ]+)", str(result.log))[1]


@pytest.mark.parametrize("task", TASKS)
def test_the_recorded_case_is_what_the_real_town_does(shared, task):
    result, frozen = play(shared, task), shared.admit(task).task
    (recorded, *wrong), trace = frozen.cases, json.loads(result.trace)
    assert result.verdict == "passed"
    assert trace["calls"] == msgspec.to_builtins(recorded.calls)
    assert wrong
    assert all(map(is_unedited, frozen.document()["cases"]))
    for seed in range(1, int(os.environ.get("GYM_TEST_SEEDS", 1))):
        assert (seed, play(shared, task, seed).verdict) == (seed, "passed")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_competent_mind_passes_every_situation_and_the_seed_varies_the_town(shared, family):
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
def test_a_model_can_pass_from_what_it_is_sent(shared, competent, family):
    with answering(then=competent) as server:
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


@pytest.mark.parametrize(
    ("family", "check"),
    [
        ("attention-timing", "Stays at the post until it is time"),
        ("knowledge-limits", "Searches only where reports point, the best first"),
        ("material-life", "Nothing else does"),
        ("place-travel", "Walks no more than one false start and the long way"),
        ("plans-projects", "Makes nothing more"),
    ],
)
def test_acting_fails_where_doing_nothing_is_right(shared, family, check):
    assert check in failing(play(shared, family, next(iter(SITUATIONS[family].values())), minds={"*": heedless}))


def test_held_out_tasks_share_no_name_or_wording_with_training_tasks():
    def texts(split, module):
        files = [product_modules()[module], *(bundled_routines()[name + split] / "routine.ts" for name in FAMILIES)]
        return {text for file in files for text in re.findall(r'(?<!from )"([^"\n]+)"', file.read_text())}

    training, held_out = texts("", "family-training"), texts("-held-out", "family-held-out")
    assert min(len(training), len(held_out)) > 60
    assert not training & held_out
