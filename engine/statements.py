"""Builders for common SQL statements. Columns are named in one string, and a parameter has the name of its column."""

from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, bindparam, select

from engine.protocol.messages import PAGE
from workbench.database import Statement


def matching(table: Table, names: str) -> list[ColumnElement[bool]]:
    return [table.c[name] == bindparam(name) for name in names.split()]


def columns(table: Table, names: str) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[name] for name in names.split()))


def selecting(table: Table, names: str, by: str = "") -> Statement:
    return Statement(columns(table, names).where(*matching(table, by)).order_by(*table.primary_key))


def paging(query: Select[*tuple[Any, ...]], position: ColumnElement[int]) -> Statement:
    """The rows after the position `after`, for View.page. `position` must be the first column."""
    return Statement(query.where(position > bindparam("after")).order_by(position).limit(PAGE + 1))


@cache
def inserting(table: Table, returning_id: bool = False) -> Statement:
    """An insert of every column except the automatic ID."""
    insert = table.insert().values({one.name: bindparam(one.name) for one in table.c if one.name != "id"})
    return Statement(insert.returning(table.c.id) if returning_id else insert.inline())


def updating(table: Table, names: str, by: str) -> Statement:
    values: dict[str, Any] = {name: bindparam(name) for name in names.split()}
    return Statement(table.update().where(*matching(table, by)).values(values))


def deleting(table: Table, by: str) -> Statement:
    return Statement(table.delete().where(*matching(table, by)))
