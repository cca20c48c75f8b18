"""Every bundled effector and mind is held to the audit."""

from gym import list_episodes
from workbench.routines.bundled import bundled_routines


def test_the_cases_kill_nine_mutants_in_ten_and_fresh_inputs_break_nothing(bench):
    episodes = {one.name for one in list_episodes(bench)}
    audits = [bench.audit(folder, inputs=200) for name, folder in bundled_routines().items() if name not in episodes]
    assert {"speak", "listener", "competent"} < {one.name for one in audits}
    assert {one.name: one.mutants.survivors for one in audits if one.score < 0.9} == {}
    assert {one.name: one.fuzz.failures for one in audits if not one.passed} == {}
