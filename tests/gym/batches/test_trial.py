from gym.batches.text import trial_lines
from gym.batches.trial import run_trial
from tests.builders import refused
from tests.gym.episodes import edited

SHY = "if (!text)", 'if (!text || text.includes("Mara"))'


def test_a_candidate_that_passes_its_cases_and_breaks_an_episode_is_a_regression(bench, command):
    active = bench.pin("speak").routines["speak"].version.id
    folder = edited("speak", *SHY)
    candidate = bench.submit(bench.prepare(folder).task, folder / "routine.ts").version
    assert bench.evaluate(candidate).passed
    history = bench.history("speak")
    done = command("gym", "trial", candidate[:12], "--episode", "footbridge", "--seeds", 1, "--json")
    [change] = done.document["changes"]
    assert (done.returncode, done.document["regressions"], change["candidate"]) == (1, 1, "failed")
    assert {(check["active"], check["candidate"]) for check in change["checks"]} == {("passed", "failed")}
    assert change["first_difference"]["before"]["tag"].startswith("town.")
    assert change["first_difference"]["after"]["tag"] == "resident.action-failed/v1"
    assert (bench.show("speak").version, bench.history("speak")) == (active, history)


def test_a_harmless_mind_passes_in_a_part_that_it_is_cast_in(lab, shared_store):
    folder = edited("listener", "export default", "// Reworded.\nexport default", to=shared_store / "own")
    trial = run_trial(lab, folder, ["resident-model"], seeds=1)
    assert (trial.passed, trial.pairs, trial.differing) == (True, 1, 0)
    assert "shows no regression" in next(trial_lines(trial))


def test_a_candidate_that_fails_its_cases_or_is_already_active_is_refused(lab, shared_store):
    with refused("not_passing", "workbench test"):
        run_trial(lab, edited("speak", "if (!text)", "if (text)", to=shared_store / "broken"), ["resident-model"])
    with refused("invalid_input", "already the active"):
        run_trial(lab, lab.pin("speak").routines["speak"].version.id)


def test_a_trial_says_why_it_shows_nothing_and_holds_both_sides_to_one_limit(lab, shared_store):
    folder = edited("listener", "export default", "// Again.\nexport default", to=shared_store / "again")
    with refused("invalid_input", "a trial of its own"):
        run_trial(lab, folder, ["resident-model", "footbridge"])
    with refused("too_large", "--max-runs-per-model 120"):
        run_trial(lab, folder, ["footbridge"], seeds=60, minds={"Ivo": {"kind": "model", "model": "m"}})
    trial = run_trial(lab, folder, ["footbridge"], seeds=1, minds={"Nobody": "routine:listener"})
    assert (trial.passed, trial.unjudged) == (False, 1)
    assert "1 no_such_part" in trial.notes[0]
