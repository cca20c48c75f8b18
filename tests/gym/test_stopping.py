"""Stopping or killing `gym` while a mind is thinking."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from gym.episodes.events import CATALOG
from gym.kernel.ledger import Ledger
from tests.processes import announced, eventually, has_ended

MINDS = """
import os, time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

def block(seen):
    Path("pid").write_text(str(os.getpid()))
    time.sleep(600)

def block_in_a_pool(seen):
    ThreadPoolExecutor().submit(block, seen).result()

async def block_the_loop(seen):
    block(seen)
"""
PROCESS = "process:sh -c 'echo $$ > pid; exec sleep 600'"
SINGLE = ["--episode", "resident-model", "--mind"]


@contextmanager
def thinking(*arguments):
    """Yields the command and its mind's process. Afterwards the mind and every temporary file must go."""
    Path("minds.py").write_text(MINDS)
    (temporary := Path("tmp").absolute()).mkdir()
    line, env = [Path(sys.executable).with_name("gym"), *arguments], os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(line, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as gym:
        try:
            mind = announced()
            assert list(temporary.rglob("host.key"))
            yield gym, mind
        finally:
            gym.kill()
    eventually(lambda: has_ended(mind) and not list(temporary.iterdir()))


@pytest.mark.parametrize(("how", "function"), [(signal.SIGINT, "block_in_a_pool"), (signal.SIGTERM, "block_the_loop")])
def test_one_signal_ends_a_blocked_python_mind_and_the_ledger_is_sealed(how, function):
    with thinking(*SINGLE, f"*=python:minds.py:{function}") as (gym, _):
        gym.send_signal(how)
        assert (gym.wait(60), gym.stderr.read()) == (130, "")
    [folder] = Path(".runs/gym").iterdir()
    assert Ledger(folder, CATALOG).completion


def test_killing_a_batch_ends_its_worker_and_the_workers_host_and_the_hosts_mind():
    with thinking("batch", "--arm", f"a={PROCESS}", "--seeds", "1", "--transport-mode", "stdio") as (gym, mind):
        host, worker, owner = mind.parents()[:3]
        assert owner.pid == gym.pid
    eventually(lambda: has_ended(host) and has_ended(worker))
