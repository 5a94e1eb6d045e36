"""The connection pool. Postgres's failures leave here as Hippo's errors."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar
from weakref import WeakSet

import asyncpg

from hippo.errors import ConflictError, DryRunError, InvalidError, PostgresAwayError
from hippo.store.connecting import CONNECT_SECONDS, arguments_for, refuse_if_unfit
from hippo.store.records import Page, columns

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]

Record = TypeVar("Record")

# Connections are opened only as a burst needs them. With fewer, 50 busy sessions wait too long for one.
POOL_SIZE = 16
AWAY = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.TransactionRollbackError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.ObjectNotInPrerequisiteStateError,
)


class Database:
    def __init__(self, url: str, pool: "asyncpg.Pool[Any]", links: "WeakSet[Connection]") -> None:
        self.url = url
        self._pool = pool
        self._links = links
        self._transactions: dict[asyncio.Task[Any] | None, Connection] = {}
        self._cancelled: WeakSet[Any] = WeakSet()

    @classmethod
    async def open(cls, url: str) -> "Database":
        links: WeakSet[Connection] = WeakSet()

        async def take_in(connection: "Connection") -> None:
            links.add(connection)
            encode = partial(json.dumps, default=str, ensure_ascii=False)
            await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=encode, decoder=json.loads)

        await refuse_if_unfit(url)
        pool = await asyncpg.create_pool(
            **arguments_for(url, "hippo"),
            min_size=1,
            max_size=POOL_SIZE,
            init=take_in,
            reset=_keep_session,
            max_inactive_connection_lifetime=0,
        )
        return cls(url, pool, links)

    def read_only(self) -> "Database":
        """The same database, on which a change raises DryRunError."""
        return _ReadOnly(self.url, self._pool, self._links)

    async def close(self) -> None:
        try:
            await asyncio.wait_for(self._pool.close(), 2)
        except AWAY:
            self._pool.terminate()

    def was_waiting(self) -> bool:
        """Whether this task was last cancelled while it waited for Postgres. It answers once."""
        task = asyncio.current_task()
        was_waiting = task in self._cancelled
        self._cancelled.discard(task)
        return was_waiting

    def hang_up(self) -> None:
        """End every connection, in use or not. The pool makes new ones as they are needed."""
        for link in list(self._links):
            link.terminate()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator["Connection"]:
        try:
            shared = self._transactions.get(asyncio.current_task())
            if shared is not None:
                yield shared
            else:
                connection = await self._pool.acquire()
                try:
                    yield connection
                finally:
                    # On a dead link a cancelled query is never acknowledged, and would keep its place.
                    with suppress(*AWAY):
                        await self._pool.release(connection, timeout=CONNECT_SECONDS)
        except asyncio.CancelledError:
            self._cancelled.add(asyncio.current_task())
            raise
        except (asyncpg.DataError, asyncpg.ProgramLimitExceededError) as error:
            raise InvalidError(f"Postgres cannot hold that value: {error}") from error
        except asyncpg.IntegrityConstraintViolationError as error:
            raise ConflictError(f"That clashes with what is stored: {error}") from error
        except AWAY as error:
            raise PostgresAwayError(f"Postgres is away: {error or type(error).__name__}") from error

    @asynccontextmanager
    async def transaction(
        self, isolation: Literal["repeatable_read"] | None = None
    ) -> AsyncIterator["Connection"]:
        """Every store call that this task makes inside the block commits together, or not at all."""
        task = asyncio.current_task()
        outermost = task not in self._transactions
        async with self.connection() as connection, connection.transaction(isolation=isolation):
            self._transactions[task] = connection
            try:
                yield connection
            finally:
                if outermost:
                    del self._transactions[task]

    async def rows(self, sql: str, *arguments: object) -> list[Any]:
        async with self.connection() as connection:
            return await connection.fetch(sql, *arguments)

    async def value(self, sql: str, *arguments: object) -> Any:
        async with self.connection() as connection:
            return await connection.fetchval(sql, *arguments)

    async def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in await self.rows(sql, *arguments)]

    async def lock(self, name: str) -> None:
        """Until this transaction ends, whoever else locks that name waits."""
        await self.rows("SELECT pg_advisory_xact_lock(hashtext($1))", name)

    async def all(self, record: Callable[..., Record], sql: str, *arguments: object) -> list[Record]:
        return [record(**row) for row in await self.rows(sql, *arguments)]

    async def one(self, record: Callable[..., Record], sql: str, *arguments: object) -> Record | None:
        return next(iter(await self.all(record, sql, *arguments)), None)

    async def page(
        self, record: type[Record], source: str, order: str, *arguments: object, limit: int, offset: int
    ) -> Page[Record]:
        """One page of `source`, which is a table and its WHERE clause."""
        window = f"LIMIT ${len(arguments) + 1} OFFSET ${len(arguments) + 2}"
        listing = f"SELECT {columns(record)} FROM {source} ORDER BY {order} {window}"
        items = await self.all(record, listing, *arguments, limit, offset)
        return Page(items, await self.value(f"SELECT count(*) FROM {source}", *arguments))


class _ReadOnly(Database):
    @asynccontextmanager
    async def connection(self) -> AsyncIterator["Connection"]:
        async with super().connection() as connection, connection.transaction(readonly=True):
            try:
                yield connection
            except asyncpg.ReadOnlySQLTransactionError:
                raise DryRunError("a dry run: it would change what is stored") from None


async def _keep_session(connection: "Connection") -> None:
    """Hippo leaves no state on a connection, so asyncpg's reset would be a wasted round trip."""
