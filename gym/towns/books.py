"""What is counted from any town's database, alone or in a federation."""

from sqlalchemy import select

from engine import tables
from engine.change import View
from gym.kernel.run import Run
from gym.towns.events import TownClosed
from workbench.database import Statement

_PRESENT = Statement(select(tables.actors.c.name).join(tables.sessions).order_by(tables.actors.c.name))


def present(view: View) -> list[str]:
    return [name for (name,) in view.rows(_PRESENT)]


def off_clock(run: Run, stamps: list[int]) -> int:
    """How many are instants at which the run's clock never stood."""
    return sum(stamp not in run.instants for stamp in stamps)


def closed(run: Run, view: View, stamps: list[int]) -> TownClosed:
    database = view.connection.dialect.name
    return TownClosed(database=database, stamped_rows=len(stamps), off_clock_rows=off_clock(run, stamps))
