"""Batches whose arms share each seed's story as far as a fork."""

from pathlib import Path

from gym import Ledger, Say, fork, replay, run_batch
from gym.episodes.events import CATALOG, Forked
from resident.events import Decided
from tests.gym.batches.samples import members
from tests.gym.episodes import staged

ARMS = [
    {"name": "own"},
    {"name": "idle", "mind": "routine:always-wait"},
    {"name": "mute", "mind": "python:minds.py:mute"},
]


def test_the_arms_share_a_past_and_are_judged_only_on_what_follows(lab):
    Path("minds.py").write_text("def mute(seen):\n    return 'no decision'\n")
    batch = run_batch(lab, episodes=["willow-week"], arms=ARMS, seeds=1, fork_at=8)
    own, idle, mute = found = members(batch)
    assert own["prefix"] == idle["prefix"] == mute["prefix"] is not None
    assert len({one["digest"] for one in found}) == 3
    assert (own["verdict"], mute["cause"]) == ("passed", "unusable_output")
    assert not mute["checks"]["Every mind that was cast gives a usable decision"]
    assert [one.passes.pairs for one in batch.comparisons] == [1, 1, 1]

    run = Path(batch.folder, idle["report"]).parent
    told = [getattr(r.event, "mind", "fork") for r in Ledger(run, CATALOG) if isinstance(r.event, Decided | Forked)]
    assert list(dict.fromkeys(told)) == [own["minds"]["Mara"], "fork", "routine:always-wait"]
    assert replay(lab, run).same
    for step in 6, 12:  # a checkpoint on either side of the fork
        assert fork(lab, run, Say("Ivo", "Hm."), at=step).control.digest == idle["digest"]


def test_a_fork_that_is_never_reached_scores_nobody(lab):
    late = run_batch(lab, seeds=1, fork_at="never")
    assert (late.scored, members(late)[0]["cause"]) == (0, "no_such_step")


def test_only_a_turn_of_the_arms_own_mind_after_the_fork_scores_it(bench):
    story = """await gym.town({ routes: [["A", "B"]] });
    const part = (name: string) => gym.resident(name, { at: "A", script: [], recast: true });
    const [ivo, nell] = [await part("Ivo"), await part("Nell")];
    await gym.wake([ivo]);
    await gym.mark("fork");
    await part("Bystander");
    await gym.wake([nell]);
    gym.check("It ends", true);"""
    arms = [{"name": "own"}, *({"name": who, "minds": {who: "routine:listener"}} for who in ("Ivo", "Nell"))]
    batch = run_batch(bench, episodes=[staged(bench, story)], arms=arms, seeds=1, fork_at="fork")
    assert [one["cause"] for one in members(batch)] == [None, "no_such_step", None]
