"""What release 0.1.0 stored was judged by other rules. Whatever repeats or continues it says so."""

import shutil
from pathlib import Path

import pytest

from gym import Recast, fork, play, replay, resume, run_batch

SAID = "under other rules"


@pytest.fixture(autouse=True)
def samples(project):
    shutil.unpack_archive(Path(__file__).parents[1] / "release/0.1.0.tar.xz", project, filter="data")


def test_a_replay_says_so_and_a_replay_of_a_present_run_does_not(bench, command):
    assert SAID in command("gym", "replay", "run").stdout
    again = replay(bench, "run")
    assert (again.document()["rules_changed"], SAID in Path(again.result.report).read_text()) == (True, True)
    for present in again.result, play(bench):
        assert not replay(bench, present.ledger).rules_changed


def test_a_resume_says_so_also_after_another_stop(bench, command):
    stopped = resume(bench, "checkpoint", stop_at=13)
    assert stopped.rules_changed
    assert SAID in command("gym", "resume", stopped.ledger).stdout


def test_a_fork_of_a_finished_run_says_so(bench):
    done = fork(bench, "run", Recast("Mara", "routine:always-wait"), at=3)
    assert (done.control.rules_changed, replay(bench, done.control.ledger).rules_changed) == (True, False)


def test_a_resumed_batch_counts_the_members_that_were_judged_before(bench):
    shutil.rmtree("batch/members/resident-model.2-still.1")
    bundle = Path("batch/bundle.json").read_bytes()
    resumed = run_batch(bench, resume="batch", bundle="batch/bundle.json", trust=True)
    assert (resumed.other_rules, resumed.completed, Path("batch/bundle.json").read_bytes()) == (3, 4, bundle)
    assert "rules have changed since 3 of these members" in Path(resumed.report).read_text().replace("&#39;", "'")


def test_a_bundle_says_so_and_a_new_batch_does_not(bench):
    repeated = run_batch(bench, bundle="bundle.json", trust=True)
    assert (repeated.other_rules, "since this bundle was made" in repeated.notes[0]) == (0, True)
    assert not any("rules" in note for note in run_batch(bench, seeds=1).notes)
