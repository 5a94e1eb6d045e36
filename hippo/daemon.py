"""The one place that builds the daemon, runs it, and takes it down again."""

import asyncio
import errno
import gc
import logging
import os
import signal
import socket
import ssl
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from datetime import UTC, tzinfo
from functools import partial
from typing import Any

import asyncpg
import uvicorn
import uvloop
from tzlocal import get_localzone

from hippo.core import Core, upkeep
from hippo.core.projects import ProjectBook
from hippo.core.writer import Writer
from hippo.errors import HippoError, SetupError
from hippo.host import systemd
from hippo.host.control import build_id
from hippo.host.home import ensure_token, keep_shim_out_of, point_shim_at, shim_command
from hippo.host.models import ensure_models
from hippo.host.postgres import EmbeddedPostgres
from hippo.http.app import build_app
from hippo.http.services import Services
from hippo.http.tokens import Tokens
from hippo.loop.reflex import Reflex
from hippo.loop.registry import Registry
from hippo.network import is_loopback
from hippo.recall import Recall
from hippo.recall.model.files import ModelFiles
from hippo.recall.model.thread_pools import tune_for_threads
from hippo.settings import Settings
from hippo.settings_file import told_to_shim
from hippo.store import Store
from hippo.store.changes import Change
from hippo.store.database import Database
from hippo.store.migrate import known_versions, migrate, schema_version
from hippo.transfer.backups import Backups

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT. The caller holds the home's lock."""
    tune_for_threads()
    with _reserved_port(settings) as port:
        registry = Registry(settings)
        token = ensure_token(settings)
        point_shim_at(settings, settings.daemon_url)
        models = ensure_models(settings)
        postgres = None if settings.database_url else EmbeddedPostgres(settings.home)
        if postgres:
            postgres.prepare()
        with suppress(asyncio.CancelledError):
            uvloop.run(_run(settings, port, registry, token, models, postgres))
    log.info("Hippo has stopped")


async def _run(
    settings: Settings,
    port: socket.socket,
    registry: Registry,
    token: str,
    models: ModelFiles,
    postgres: EmbeddedPostgres | None,
) -> None:
    _cancel_on_signals()
    async with AsyncExitStack() as parts_to_close:

        def in_background(work: Coroutine[Any, Any, None]) -> None:
            parts_to_close.callback(asyncio.create_task(work).cancel)

        if postgres:
            parts_to_close.push_async_callback(postgres.stop)
            await postgres.start()
            in_background(postgres.keep_running())
        db = await _connect(postgres.url if postgres else settings.database_url or "")
        parts_to_close.push_async_callback(db.close)
        store = Store(db)
        backups = Backups(store, settings)
        await _bring_up_to_date(db, backups)
        projects_off = told_to_shim(settings.home).get("off", "").split("\t")
        await backups.lost.guard(list(filter(None, projects_off)))
        recall = await Recall.open(store, models)
        parts_to_close.push_async_callback(recall.close)
        core = Core(Writer(store, recall, ProjectBook(store, recall)))
        await core.projects.refresh()
        reflex = Reflex(settings, core, registry)
        parts_to_close.push_async_callback(reflex.settled)
        tokens = Tokens(token, store.devices)
        services = Services(settings, core, registry, reflex, tokens, backups, _zone(), build_id())

        server = await _listen(services, port)
        parts_to_close.push_async_callback(server.shutdown, [port])
        in_background(upkeep.follow_changes(core, reflex.notice, partial(_update_files, services)))
        in_background(upkeep.do_chores(core, backups.write_if_due))
        in_background(systemd.feed_watchdog())
        # What was loaded at start lives for ever: keep it out of the collector's pauses.
        gc.freeze()
        gc.enable()
        systemd.notify("READY=1")
        log.info("Hippo is listening on %s with %d memories", settings.local_url, recall.size)
        await asyncio.Event().wait()


async def _update_files(services: Services, change: Change) -> None:
    """What the home holds must follow the store."""
    home, projects = services.settings.home, services.projects
    with suppress(OSError):
        if change.table in (None, "projects"):
            keep_shim_out_of(home, projects.switched_off())
    with suppress(OSError):
        # What this machine's shim kept during an outage need not wait for the next prompt.
        if change.table is None and any(home.glob("spool/*.hook")):
            shim = await asyncio.create_subprocess_exec(*shim_command(home, installed=False), "--deliver")
            await shim.wait()
    if change.table in (None, "purged"):
        await services.backups.drop_purged()


def _cancel_on_signals() -> None:
    main, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert main
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # Only once: a second signal must not cut the shutdown short.
        loop.add_signal_handler(ending, lambda: main.cancelling() or main.cancel())


@contextmanager
def _reserved_port(settings: Settings) -> Iterator[socket.socket]:
    """Bound but not listening, so that shims are refused at once, not kept waiting, until all is ready."""
    if not (is_loopback(settings.host) or settings.tls_certificate or settings.trusted_network):
        raise SetupError(
            f"Listening on {settings.host} would send tokens and memories over the network in the clear. "
            f"Set tls_certificate and tls_key in {settings.file}, or trusted_network = true."
        )
    with socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET) as port:
        port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            port.bind((settings.host, settings.port))
        except OSError as error:
            raise _cannot_listen(settings, error) from None
        yield port


def _cannot_listen(settings: Settings, error: OSError) -> SetupError:
    if error.errno == errno.EADDRINUSE:
        return SetupError(
            f"Port {settings.port} is already in use. End the program that holds it, "
            f"or choose another with HIPPO_PORT or `port` in {settings.file}."
        )
    return SetupError(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.")


async def _connect(url: str) -> Database:
    try:
        return await Database.open(url)
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error) or type(error).__name__
        raise SetupError(f"Cannot connect to Postgres: {cause}. Check HIPPO_DATABASE_URL.") from None


async def _bring_up_to_date(db: Database, backups: Backups) -> None:
    version, head = await schema_version(db), known_versions()[-1]
    if version == head:
        return
    if version is None:
        backups.lost.found_empty()
    else:
        try:
            await backups.write("migration")
        except HippoError as error:
            raise SetupError(
                f"The database was not migrated, because no backup could be made. {error}"
            ) from None
    log.info("Migrating the database to schema version %s", head)
    await migrate(db.url)


async def _listen(services: Services, port: socket.socket) -> uvicorn.Server:
    settings = services.settings
    config = uvicorn.Config(
        build_app(services),
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        # Longer than clients keep an idle connection, or one may be closed just as it is used again.
        timeout_keep_alive=75,
        ssl_certfile=settings.tls_certificate and os.path.expanduser(settings.tls_certificate),
        ssl_keyfile=settings.tls_key and os.path.expanduser(settings.tls_key),
    )
    try:
        config.load()
    except (OSError, ssl.SSLError) as error:
        raise SetupError(f"Cannot load tls_certificate and tls_key: {error}") from None
    # Started by hand: uvicorn's own main loop wakes ten times a second, and takes over the signals.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    try:
        port.listen(config.backlog)
    except OSError as error:
        raise _cannot_listen(settings, error) from None
    await server.startup([port])
    return server


def _zone() -> tzinfo:
    try:
        return get_localzone()
    except (LookupError, ValueError):
        return UTC
