import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import distributed

from gym import play
from gym.batches.dispatch import run_batch

# It tells the test that a member is in flight, and holds it there until the worker has been killed.
MIND = """
import os, time
from pathlib import Path

def mind(seen):
    if gate := os.environ.get("GATE"):
        Path(gate).touch()
        time.sleep(60)
    time.sleep(0.1)
    return {"choice": "act", "action": "speak", "input": {"text": str(seen["seed"])}}
"""


def test_a_worker_killed_midway_loses_no_member_and_the_digests_are_the_local_ones(lab, tmp_path):
    Path("mind.py").write_text(MIND)
    gate, workers, seen = tmp_path / "gate", [], []
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as scope:
        cluster = scope.enter_context(distributed.LocalCluster(n_workers=0, protocol="tcp", processes=False, **local))

        def add_worker(name, **env):
            (home := tmp_path / name).mkdir()
            line = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
            line += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
            env = os.environ | env | {"TMPDIR": str(home), "WORKBENCH_STORE": str(home / "none.db")}
            workers.append(scope.enter_context(subprocess.Popen(line, cwd=home, env=env)))
            scope.callback(workers[-1].kill)
            cluster.wait_for_workers(len(workers), timeout=60)

        def replace_the_first():
            """The second joins late, or the scheduler might give the first no member at all."""
            deadline = time.monotonic() + 60
            while not gate.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            add_worker("spared")
            workers[0].kill()

        add_worker("doomed", GATE=str(gate))
        scope.enter_context(ThreadPoolExecutor(1)).submit(replace_the_first)
        arms = [{"name": "a", "mind": "python:mind.py:mind"}]
        batch = run_batch(
            lab,
            arms=arms,
            seeds=5,
            concurrency=2,
            scheduler=cluster.scheduler_address,
            watch=lambda now: seen.append(now.done),
        )
    members = json.loads(Path(batch.folder, "aggregate.json").read_text())["members"]
    assert gate.exists()
    assert (seen, batch.completed, batch.errored) == ([0, 1, 2, 3, 4, 5], 5, 0)
    here = [play(lab, "resident-model", seed, minds={"*": arms[0]["mind"]}).digest for seed in range(5)]
    assert [member["digest"] for member in members] == here
    assert len(set(here)) == 5
    assert all(Path(batch.folder, one["report"]).is_file() and one["infrastructure"] == "cluster" for one in members)
