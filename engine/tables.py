"""A town's schema. Every column named `at` holds world time, and none has a default."""

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    bindparam,
    inspect,
    select,
)

from workbench.database import Database, Statement
from workbench.errors import Refusal

FORMAT = 1
metadata = MetaData()


def _counted(name: str, *parts: Column[int] | Column[str] | Index) -> Table:
    """A table whose IDs count up and are never used again."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_autoincrement=True)


def _at() -> Column[int]:
    return Column("at", BigInteger, nullable=False)


def _actor(name: str, primary_key: bool = False, unique: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey("actors.id"), nullable=False, primary_key=primary_key, unique=unique)


def _place(name: str, primary_key: bool = False) -> Column[str]:
    return Column(name, Text, ForeignKey("places.name"), nullable=False, primary_key=primary_key)


def _text(name: str, unique: bool = False) -> Column[str]:
    return Column(name, Text, nullable=False, unique=unique)


town = Table("town", metadata, Column("format", Integer, nullable=False))
places = Table("places", metadata, Column("name", Text, primary_key=True))
routes = Table("routes", metadata, _place("origin", primary_key=True), _place("destination", primary_key=True))
actors = _counted("actors", _text("name", unique=True), _text("token_digest", unique=True), _at())
sessions = _counted("sessions", _actor("actor", unique=True), _place("place"), _at(), Index("by_place", "place"))
speech = _counted("speech", _actor("speaker"), _place("place"), _text("text"), _at())
speech_cursors = Table(
    "speech_cursors", metadata, _actor("actor", primary_key=True), Column("through", Integer, nullable=False)
)
# `message` is an ID in the table that `kind` names. A row's own ID is its position for cursors.
inbox = _counted(
    "inbox",
    _actor("recipient"),
    _text("kind"),
    Column("message", Integer, nullable=False),
    _at(),
    Index("by_recipient", "recipient", "kind", "id"),
)
events = _counted("events", _text("tag"), _text("body"), _at())
receipts = Table(
    "receipts",
    metadata,
    _actor("actor", primary_key=True),
    Column("key", Text, primary_key=True),
    _text("request_digest"),
    _text("body"),
    _at(),
)


def inserting(table: Table, returning_id: bool = False) -> Statement:
    """An insert of every column but the counted ID."""
    insert = table.insert().values({name: bindparam(name) for name in table.c.keys() if name != "id"})  # noqa: SIM118
    return Statement(insert.returning(table.c.id) if returning_id else insert.inline())


def set_up(database: Database) -> None:
    """Create the tables in an empty database. Raises Refusal for one that holds anything but a town of this format."""
    with database.write(durable=False) as connection:
        found = inspect(connection).get_table_names()
        if not found:
            metadata.create_all(connection, checkfirst=False)
            connection.execute(town.insert().values(format=FORMAT))
        elif town.name not in found or connection.scalar(select(town)) != FORMAT:
            advice = "Name another file, or upgrade routine-workbench."
            raise Refusal("unknown_format", f"{database.name} is not a town that this release knows. {advice}")


def stamps(connection: Connection) -> list[int]:
    """The world time of every row that has one."""
    return [at for table in metadata.sorted_tables if "at" in table.c for at in connection.scalars(select(table.c.at))]
