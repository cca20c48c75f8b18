"""Reading a PostgreSQL location, as a URL or as libpq's `host=... dbname=...`, with its secrets kept separate."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from sqlalchemy import URL

from workbench.errors import Refusal, missing_extra

SCHEME = re.compile(r"\s*postgres(ql)?(\+psycopg)?:", re.IGNORECASE)
KEYWORDS = re.compile(r"\s*(\w+\s*=.*\s)?(host|hostaddr|port|dbname|user|password|service)\s*=", re.DOTALL)
SECRET_OPTION = re.compile(r"password|secret|scram_\w+_key", re.IGNORECASE)


class PostgresLocation(NamedTuple):
    url: URL  # safe to print
    secrets: dict[str, str]  # the other options of a connection


def names_postgres(location: str) -> bool:
    return bool(SCHEME.match(location) or KEYWORDS.match(location))


def parse_postgres(location: str) -> PostgresLocation:
    """Split a location into a URL and its secrets.

    Raises Refusal. Its message quotes nothing, because any part of a mistyped location may be the password.
    """
    pairs = _url_options(location.strip()) if SCHEME.match(location) else _libpq_options(location)
    secrets = {name: value for name, value in pairs if SECRET_OPTION.search(name)}
    options: dict[str, list[str]] = {}
    for name, value in pairs:
        if name not in secrets:
            options.setdefault(name, []).append(value)
    if not all(re.fullmatch(r"[0-9,]*", port) for port in options.get("port", [])):
        raise _not_understood()
    user = options.pop("user", [""])[-1] or None
    database = options.pop("dbname", [""])[-1] or None
    query = {name: values if len(values) > 1 else values[0] for name, values in options.items()}
    return PostgresLocation(URL.create("postgresql+psycopg", username=user, database=database, query=query), secrets)


def _url_options(url: str) -> list[tuple[str, str]]:
    """The options in a URL.

    We parse the login and the query ourselves, because libpq reads a password with a bare @ or / as a host's name.
    """
    scheme, slashes, rest = url.partition("://")
    if not (slashes and SCHEME.fullmatch(f"{scheme}:")):
        raise _not_understood()
    address, *query = re.split(r"\?(?=\w+=)", rest, maxsplit=1)
    login, _, place = address.rpartition("@")
    user, _, password = login.partition(":")
    stated = [("user", unquote(user)), ("password", unquote(password)), *_libpq_options(f"postgresql://{place}")]
    in_query = parse_qsl("".join(query))
    return [(name, value) for name, value in stated if value and name not in dict(in_query)] + in_query


def _libpq_options(text: str) -> list[tuple[str, str]]:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ModuleNotFoundError:
        raise missing_extra("PostgreSQL", "postgres") from None
    try:
        return [(name, str(value)) for name, value in conninfo_to_dict(text).items()]
    except (ProgrammingError, UnicodeError):
        raise _not_understood() from None


def _not_understood() -> Refusal:
    forms = "postgresql://USER:PASSWORD@HOST:PORT/NAME with special characters %-encoded, or as host=HOST dbname=NAME"
    return Refusal("invalid_input", f"The PostgreSQL location is not understood. Write it as {forms}.")
