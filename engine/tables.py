"""A town's schema. Every column named `at` or `..._at` holds world time, and none has a default."""

import secrets
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    Connection,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    event,
    inspect,
    select,
    union_all,
)
from sqlalchemy.schema import CreateIndex, CreateTable, SchemaItem

from workbench.database import Database, Statement
from workbench.errors import Refusal

FORMAT = 1
metadata = MetaData()


def _counted(name: str, *parts: SchemaItem) -> Table:
    """A table whose IDs count up. Its rows are never deleted."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts)


def _deletable(name: str, *parts: SchemaItem) -> Table:
    """A table whose rows may be deleted, and whose IDs are still never used again."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_autoincrement=True)


def _keyed(name: str, *parts: SchemaItem) -> Table:
    return Table(name, metadata, *parts, sqlite_with_rowid=False)


def _text(name: str, target: str | None = None, nullable: bool = False, **options: Any) -> Column[str]:
    references = [ForeignKey(target)] if target else []
    return Column(name, Text, *references, nullable=nullable, **options)


def _number(name: str, target: str | None = None, nullable: bool = False, **options: Any) -> Column[int]:
    references = [ForeignKey(target)] if target else []
    return Column(name, BigInteger, *references, nullable=nullable, **options)


ACTOR_ID = "actors.id"
ACTOR = "actors.name"
PLACE = "places.name"

# `plan` is the JSON of the plan that was last laid out.
town = Table("town", metadata, _number("format"), _text("audience"), _text("name"), _text("plan", nullable=True))
capabilities = _keyed("capabilities", _text("name", primary_key=True))

# An actor with neither credential cannot send requests: the plan only reserved its name, or it was revoked.
actors = _counted(
    "actors",
    _text("name", unique=True),
    _text("token_digest", nullable=True, unique=True),
    _text("public_key", nullable=True, unique=True),
    _number("generation"),
    _number("at"),
)
# `created` is real time, and comes first so that old rows are dropped from one end.
nonces = _keyed(
    "nonces", _number("created", primary_key=True), _number("actor", primary_key=True), _text("nonce", primary_key=True)
)
events = _counted("events", _text("tag"), _text("body"), _number("at"))
receipts = _counted(
    "receipts",
    _number("actor", ACTOR_ID),
    _text("key"),
    _text("request_digest"),
    _text("body"),
    _number("at"),
    UniqueConstraint("actor", "key"),
)

places = _deletable(
    "places",
    _text("name", unique=True),
    _text("parent", PLACE, nullable=True, index=True),
    _number("expires", nullable=True, index=True),
    _text("access"),
    _text("controller", ACTOR, nullable=True, index=True),
    _number("at"),
)
routes = _keyed("routes", _text("origin", PLACE, primary_key=True), _text("destination", PLACE, primary_key=True))
admissions = _deletable(
    "admissions",
    _text("place", PLACE),
    _text("actor", ACTOR, index=True),
    _text("status"),
    _number("at"),
    UniqueConstraint("place", "actor"),
)
sessions = _deletable(
    "sessions", _number("actor", ACTOR_ID, unique=True), _text("place", PLACE, index=True), _number("at")
)

# `message` is an ID in the table that `kind` names. A row's own ID is its position for cursors.
# This is the busiest table. It has no foreign keys, because they would be checked for every hearer.
inbox = _counted(
    "inbox",
    _number("recipient"),
    _text("kind"),
    _number("message"),
    _number("at"),
    Index("by_recipient", "recipient", "kind", "id"),
)
speech = _counted("speech", _number("speaker", ACTOR_ID), _text("place"), _text("text"), _number("at"))
speech_cursors = _keyed("speech_cursors", _number("actor", ACTOR_ID, primary_key=True), _number("through"))
letters = _counted(
    "letters",
    _text("sender", ACTOR),
    _text("recipient", ACTOR),
    _text("text"),
    _number("at"),
    _number("acknowledged_at", nullable=True),
)
conversations = _counted("conversations", _text("opener", ACTOR), _number("at"))
members = _keyed(
    "members",
    _number("conversation", "conversations.id", primary_key=True),
    _number("actor", ACTOR_ID, primary_key=True),
)
messages = _counted(
    "messages", _number("conversation", "conversations.id"), _text("sender", ACTOR), _text("parts"), _number("at")
)

recipes = _keyed("recipes", _text("name", primary_key=True), _text("material", primary_key=True), _number("amount"))
# `amount` is the amount at `since`, the start of a period. `supplied` is all that the pool has ever been given.
pools = _keyed(
    "pools",
    _text("place", PLACE, primary_key=True),
    _text("material", primary_key=True),
    *map(_number, ["capacity", "refill", "every_s", "amount", "supplied", "since", "at"]),
    CheckConstraint("amount BETWEEN 0 AND capacity"),
)
stoops = _keyed("stoops", _text("name", primary_key=True), _text("place", PLACE, index=True), _number("capacity"))
objects = _counted(
    "objects",
    _text("name"),
    _text("recipe"),
    _text("maker", ACTOR),
    _text("custodian", ACTOR, nullable=True, index=True),
    _text("place", PLACE, nullable=True, index=True),
    _text("stoop", "stoops.name", nullable=True),
    _number("revision"),
    _number("made_at"),
    _number("at"),
    CheckConstraint(
        "CAST(custodian IS NULL AS INTEGER) + CAST(place IS NULL AS INTEGER) + CAST(stoop IS NULL AS INTEGER) = 2",
        name="one_attachment",
    ),
)
exchanges = _counted(
    "exchanges",
    _text("proposer", ACTOR),
    _text("recipient", ACTOR),
    _number("offered", "objects.id"),
    _number("wanted", "objects.id"),
    _text("status"),
    _number("at"),
    Index("by_proposer", "proposer", "status"),
    Index("by_offeree", "recipient", "status"),
)
stoop_entries = _counted(
    "stoop_entries",
    _text("stoop", "stoops.name"),
    _text("left_by", ACTOR),
    _text("status"),
    _number("object", "objects.id"),
    _number("at"),
    Index("by_stoop", "stoop", "status"),
)


def tune(driver: Any, _: object = None) -> None:
    """Keep pages small and in memory, and checkpoint them seldom, because speech writes one for each hearer."""
    driver.execute("PRAGMA page_size=1024")
    driver.execute("PRAGMA cache_size=-32000")
    driver.execute("PRAGMA wal_autocheckpoint=20000")


# Every run makes a town, and compiling its statements again would cost several times more than running them.
_CREATE_TOWN = Statement(town.insert().values(format=FORMAT, audience=bindparam("audience"), name=""))
_STAMPED = [one for table in metadata.sorted_tables for one in table.c if one.name.split("_")[-1] == "at"]
_STAMPS = Statement(union_all(*(select(one).where(one.is_not(None)) for one in _STAMPED)))


@cache
def _schema(dialect: type[Dialect]) -> list[str]:
    parts: list[CreateTable | CreateIndex] = []
    for table in metadata.sorted_tables:
        parts += [CreateTable(table), *map(CreateIndex, sorted(table.indexes, key=lambda index: str(index.name)))]
    return [str(part.compile(dialect=dialect())) for part in parts]


def set_up(database: Database) -> str:
    """Create the tables in an empty database, and return the town's audience.

    Raises Refusal for a database that holds anything but a town of this format.
    """
    if database.file:
        event.listen(database.engine, "connect", tune, insert=True)  # the page size must be set before WAL mode
    with database.write(durable=False) as connection:
        found = inspect(connection).get_table_names()
        if not found:
            for statement in _schema(type(connection.dialect)):  # type: ignore[arg-type]
                connection.exec_driver_sql(statement)
            # Random, so that a proof for one town is not valid in another that is made from the same plan.
            audience = f"town:{secrets.token_hex(16)}"
            _CREATE_TOWN.rows(connection, {"audience": audience})
            return audience
        if town.name not in found or connection.scalar(select(town.c.format)) != FORMAT:
            advice = "Name another file, or upgrade routine-workbench."
            raise Refusal("unknown_format", f"{database.name} is not a town that this release knows. {advice}")
        return str(connection.scalar(select(town.c.audience)))


def stamps(connection: Connection) -> list[int]:
    """Every world time that a row was stamped with."""
    return [at for (at,) in _STAMPS.rows(connection, {})]
