"""Errors whose message is meant for the user: what happened, and what to do next."""


class HippoError(Exception):
    status = 500


class InvalidError(HippoError):
    status = 422


class NotFoundError(HippoError):
    status = 404


class ConflictError(HippoError):
    status = 409


class UnavailableError(HippoError):
    """Postgres or the daemon cannot serve now. Trying again later is safe."""

    status = 503


class PostgresAwayError(UnavailableError):
    pass


class SetupError(HippoError):
    """Something on this machine keeps Hippo from starting."""


class DryRunError(Exception):
    """Raised in place of a change."""
