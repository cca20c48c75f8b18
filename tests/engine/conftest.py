import pytest

from tests.engine.towns import SmallTown


@pytest.fixture
def town():
    with SmallTown("town.db") as opened:
        yield opened.settle(Mara="Court", Ivo="Court", Tam="Bridge", Una=None)
