"""Read someone's Pond or Cortex database. Only the command line uses this, and it writes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from hippo.errors import InvalidError

CONNECT_SECONDS = 10


def tenants_in(pond: psycopg.Connection[Any]) -> list[str]:
    """The schemas that hold a table of Pond's shape."""
    found = pond.execute(
        """SELECT nspname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
           JOIN pg_namespace ON pg_namespace.oid = relnamespace
           WHERE relname = 'memories' AND relkind IN ('r', 'p') AND attname IN ('id', 'content', 'metadata')
           GROUP BY nspname HAVING count(*) = 3 ORDER BY nspname"""
    )
    return [name for (name,) in found]


def memories_in(pond: psycopg.Connection[Any], tenant: str) -> Iterator[dict[str, Any]]:
    """Every column but the two that are derived from the text."""
    query = "SELECT to_jsonb(it) - '{{embedding,content_tsv}}'::text[] FROM {}.memories AS it ORDER BY id"
    with pond.cursor("memories") as cursor:
        for (row,) in cursor.execute(sql.SQL(query).format(sql.Identifier(tenant))):
            yield row


def pond_name(url: str) -> str:
    """Where the URL leads, without who goes there or their password."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:
        raise InvalidError("That is no Postgres URL. Write postgresql://USER@HOST:PORT/DATABASE.") from None
    port = f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


@contextmanager
def open_pond(url: str) -> Iterator[psycopg.Connection[Any]]:
    try:
        with psycopg.connect(url, connect_timeout=CONNECT_SECONDS, client_encoding="utf8") as connection:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            yield connection
    except psycopg.Error as error:
        cause = " ".join(str(error).split())
        raise InvalidError(f"Cannot read {pond_name(url)}: {cause}") from None
