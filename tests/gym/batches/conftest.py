import pytest

from workbench import Workbench


@pytest.fixture(scope="session")
def shared_store(tmp_path_factory):
    return tmp_path_factory.mktemp("batches")


@pytest.fixture
def lab(shared_store, pool):
    """One store for the tests that only read it, since activating the bundled routines takes a second."""
    with Workbench.open(shared_store / "store.db", shared_store, pool=pool) as opened:
        yield opened
