import gc
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sandboxes.pool import Pool
from workbench import Workbench

# A background job ignores Ctrl-C, and so would every child that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Bytecode is kept, or each of the many starts would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads spin for a while in every process that imports SciPy
WARM = ["workbench", "gym", "python-m"]


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every library that any test imports


@pytest.fixture(scope="session")
def pool():
    with closing(Pool()) as shared:
        yield shared


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every test works in an empty folder, with a store of its own."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("WORKBENCH_STORE", str(tmp_path / "store.db"))
    monkeypatch.delenv("WORKBENCH_PROJECT", raising=False)
    return folder


@pytest.fixture
def bench(project, pool):
    with Workbench.open(pool=pool) as opened:
        opened.init()
        yield opened


@pytest.fixture(scope="session")
def warm_commands(tmp_path_factory):
    """A folder with the commands of WARM. Each run is a process of its own, forked after the slow imports."""
    folder, sources = tmp_path_factory.mktemp("bin"), Path(__file__).with_name("fork_server")
    for name in WARM:
        (folder / name).write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{(sources / 'client.py').read_text()}")
        (folder / name).chmod(0o700)
    line = [sys.executable, "-P", sources / "server.py", folder / "socket"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder) as server:
        assert server.stdout.readline()
        yield folder


@pytest.fixture
def command(warm_commands):
    """Runs an installed command, from cold if `env` is given. With --json, the result has `document` too."""

    def run(name, *arguments, **options):
        if (name, *arguments[:1]) == ("python", "-m") and "env" not in options:
            name, arguments = "python-m", arguments[1:]
        folder = warm_commands if name in WARM and "env" not in options else Path(sys.executable).parent
        line = [folder / name, *map(str, arguments)]
        options = {"input": "", "timeout": 120} | options
        done = subprocess.run(line, capture_output=True, text=True, **options)
        if "--json" in arguments:
            done.document = json.loads(done.stdout)
        return done

    return run


@pytest.fixture(params=["sqlite", "postgresql"])
def each_store(request, project, monkeypatch):
    """Runs a test on SQLite, and on a new database of the server that WORKBENCH_TEST_POSTGRES names."""
    if request.param == "sqlite":
        yield request.param
        return
    if not (server := os.environ.get("WORKBENCH_TEST_POSTGRES")):
        pytest.skip("WORKBENCH_TEST_POSTGRES is not set")
    import psycopg

    # A schema is as private as a database, and a hundred times quicker to make.
    schema = f"test_{os.urandom(8).hex()}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {schema}")
        monkeypatch.setenv(
            "WORKBENCH_STORE", f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
        )
        yield request.param
        admin.execute(f"DROP SCHEMA {schema} CASCADE")
