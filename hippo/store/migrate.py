"""Bring the schema up to date. Alembic runs in a child process, so the daemon never loads it."""

import asyncio
import os
import sys
from importlib.resources import files

from hippo.errors import SetupError
from hippo.store.database import Database


def known_versions() -> list[str]:
    names = (file.name for file in files("hippo.migrations.versions").iterdir())
    return sorted(name[:4] for name in names if name[:4].isdecimal())


async def schema_version(db: Database) -> str | None:
    """None for a database that Hippo has never used. One that is newer than this code is refused."""
    if not await db.value("SELECT to_regclass('hippo.alembic_version') IS NOT NULL"):
        return None
    version: str | None = await db.value("SELECT version_num FROM hippo.alembic_version")
    if version is not None and version not in known_versions():
        raise SetupError(
            f"The database (schema version {version}) is newer than this Hippo, which knows up to "
            f"{known_versions()[-1]}. Upgrade Hippo; nothing was changed."
        )
    return version


async def migrate(url: str, target: str = "head") -> None:
    # The URL may hold a password, and arguments are visible to every user.
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, target),
        env={**os.environ, "HIPPO_DATABASE_URL": url},
        stderr=asyncio.subprocess.PIPE,
    )
    _, complaint = await child.communicate()
    if child.returncode:
        raise SetupError(f"The migration failed and was rolled back: {complaint.decode().strip()}")


def _upgrade(url: str, target: str) -> None:
    import ssl

    import psycopg
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import create_engine

    # For sslrootcert=system: the OpenSSL inside psycopg's wheel looks only where it was built.
    authorities = ssl.get_default_verify_paths().cafile
    if authorities:
        os.environ.setdefault("SSL_CERT_FILE", authorities)
    engine = create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(url))
    with engine.begin() as connection:
        # Daemons that start together on one database take turns.
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('hippo.migrate'))")
        # Even IF NOT EXISTS needs a right on the database that the schema's owner may lack.
        if not connection.exec_driver_sql("SELECT to_regnamespace('hippo')").scalar():
            connection.exec_driver_sql("CREATE SCHEMA hippo")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(files("hippo.migrations")).replace("%", "%%"))
        command.upgrade(config, target)


if __name__ == "__main__":
    try:
        _upgrade(os.environ["HIPPO_DATABASE_URL"], sys.argv[1])
    except Exception as error:
        sys.exit(str(getattr(error, "orig", error)))
