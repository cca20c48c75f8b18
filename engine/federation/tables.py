"""What federation adds to a node's database."""

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text

from engine import tables
from workbench.database import Database

metadata = MetaData()


def _texts(names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names.split()]


# At a town. `status` is traveling for one who left, and arrived for one who came.
handoffs = Table(
    "handoffs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("travel", Text, nullable=False, unique=True),
    Column("actor", Text, nullable=False, index=True),
    *_texts("status"),
    Column("at", BigInteger, nullable=False),
)
# At the directory, whose actors are the towns.
nodes = Table("nodes", metadata, Column("name", Text, primary_key=True), *_texts("url"))
travels = Table(
    "travels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("travel", Text, nullable=False, unique=True),
    Column("identity", Text, nullable=False, index=True),
    *_texts("traveller source destination status"),
    Column("at", BigInteger, nullable=False),
)


def set_up(database: Database) -> None:
    tables.set_up(database)
    with database.write(durable=False) as connection:
        metadata.create_all(connection)
