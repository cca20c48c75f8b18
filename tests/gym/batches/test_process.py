"""The process in which a batch's members play."""

import pytest

from gym.batches.process import RUNS, head_start


@pytest.mark.parametrize("has_run", [True, False])
def test_a_worker_that_ends_itself_removes_its_folder_unless_a_run_is_still_in_it(has_run):
    with head_start(1) as [worker]:
        if has_run:
            (worker.scratch / RUNS / "run").mkdir()
        worker.child.stdin.close()  # the worker treats this like a long silence
        assert worker.child.wait(60) == 0
        assert worker.scratch.exists() == has_run
    assert not worker.scratch.exists()
