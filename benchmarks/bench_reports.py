"""Writing a run's page, beside reading its ledger once and beside playing the run."""

from collections.abc import Iterator
from functools import partial

from figures import Figure, in_turn

from gym import play
from gym.episodes.events import CATALOG
from gym.kernel.ledger import Ledger
from gym.reports.page import write_report
from workbench import Workbench


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db") as bench:
        playing = partial(play, bench, "resident-model")
        result = playing()
        ledger = Ledger(result.ledger, CATALOG)
        write, read, whole = in_turn(partial(write_report, result, ledger), partial(list, ledger), playing, rounds=21)
    yield Figure("Writing the report of `resident-model`", write, "Reading its ledger", read)
    yield Figure("The same", write, "Playing it, report included", whole, faster=10)
