"""Read a Postgres URL as libpq would, and refuse a database on which Hippo would lose things."""

import asyncio
import secrets
import ssl
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

import asyncpg

from hippo.errors import SetupError

CONNECT_SECONDS = 5
OLDEST_POSTGRES = 14
NOTIFY_SECONDS = 5
# These tune libpq. asyncpg would send them to the server, which refuses what it does not know.
LIBPQ_ONLY = (
    "client_encoding",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "sslcompression",
    "sslsni",
    "tcp_user_timeout",
)


def arguments_for(url: str, application: str) -> dict[str, Any]:
    """asyncpg reads the rest of the URL itself, but none of these options."""
    address, _, query = url.partition("?")
    given = {name: value for name, value in parse_qsl(query) if name not in LIBPQ_ONLY}
    arguments: dict[str, Any] = {"server_settings": {"application_name": application}}
    try:
        seconds = int(given.pop("connect_timeout", 0))
    except ValueError:
        raise SetupError("connect_timeout in the database URL must be a whole number of seconds.") from None
    if given.pop("gssencmode", "") == "require":
        raise SetupError("Hippo cannot do gssencmode=require. Use sslmode=verify-full in the database URL.")
    # asyncpg has no channel binding. Checking the certificate keeps out the same impostor.
    if given.pop("channel_binding", "") == "require" and given.get("sslmode") != "verify-ca":
        given = {"sslrootcert": "system", **given, "sslmode": "verify-full"}
    if given.get("sslrootcert") == "system":
        del given["sslrootcert"]
        arguments["ssl"] = trust = ssl.create_default_context()
        if "sslcert" in given:
            trust.load_cert_chain(given["sslcert"], given.get("sslkey"), given.get("sslpassword"))
    dsn = f"{address}?{urlencode(given, quote_via=quote)}".removesuffix("?")
    return {**arguments, "dsn": dsn, "timeout": seconds if seconds > 0 else CONNECT_SECONDS}


async def refuse_if_unfit(url: str) -> None:
    connection = await _plain_connection(url)
    try:
        major, encoding = connection.get_server_version().major, connection.get_settings().server_encoding
        if major < OLDEST_POSTGRES:
            raise SetupError(f"That is Postgres {major}. Hippo needs {OLDEST_POSTGRES} or later.")
        if encoding != "UTF8":
            raise SetupError(
                f"The database's encoding is {encoding}, which cannot hold all that people write. Use one "
                "made with `createdb --encoding UTF8 --locale C --template template0`. "
                "`pg_dump --schema hippo` carries over what Hippo has stored."
            )
        if not await _hears_others(connection, url):
            raise SetupError(
                "The database URL leads to a pooler, such as PgBouncer, in transaction or statement mode. "
                "Hippo needs LISTEN and prepared statements: use the direct address, or session mode."
            )
    finally:
        connection.terminate()


async def _plain_connection(url: str) -> "asyncpg.Connection[Any]":
    try:
        arguments = arguments_for(url, "hippo")
        connection: asyncpg.Connection[Any] = await asyncpg.connect(**arguments, statement_cache_size=0)
    except OSError as error:
        if "channel_binding=require" in url and (isinstance(error, ssl.SSLError) or "SSL" in str(error)):
            raise SetupError(
                f"For channel_binding=require, Hippo could not check the server's certificate: {error}. "
                "Name its authority with sslrootcert=FILE, or take channel_binding out of the database URL."
            ) from None
        raise
    return connection


async def _hears_others(connection: "asyncpg.Connection[Any]", url: str) -> bool:
    channel, heard = f"hippo_{secrets.token_hex(8)}", asyncio.Event()
    other = await _plain_connection(url)
    try:
        with suppress(TimeoutError, asyncpg.InvalidSQLStatementNameError, asyncpg.ProtocolViolationError):
            async with asyncio.timeout(NOTIFY_SECONDS):
                await connection.add_listener(channel, lambda *_: heard.set())
                await other.execute(f"NOTIFY {channel}")
                await heard.wait()
    finally:
        other.terminate()
    return heard.is_set()
