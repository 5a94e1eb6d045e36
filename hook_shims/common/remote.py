"""Reach a daemon by name or over TLS. Loaded only then: these imports cost more than the rest of the shim."""

from __future__ import annotations

import _socket
import _thread
import time


def connect(host: str, port: int, seconds: float, secure: bool, trusted: str | None) -> _socket.socket:
    until = time.monotonic() + seconds
    failure: OSError = ConnectionError(f"{host} has no address")
    # IPv4 first: that is where the daemon listens unless told otherwise.
    for family, address in sorted(_resolve(host, port, seconds)):
        try:
            connection = _socket.socket(family)
            connection.settimeout(max(until - time.monotonic(), 0.001))
            connection.connect(address)
        except OSError as error:
            failure = error
        else:
            return _secured(connection, host, trusted, until) if secure else connection
    raise failure


def _resolve(host: str, port: int, seconds: float) -> list[tuple[int, tuple[object, ...]]]:
    """On a thread, because a name look-up takes no timeout and a missing Pi's can take many seconds."""
    found: list[tuple[int, tuple[object, ...]]] = []
    done = _thread.allocate_lock()
    done.acquire()

    def look_up() -> None:
        try:
            answers = _socket.getaddrinfo(host.encode(), port, 0, _socket.SOCK_STREAM)
            found.extend((answer[0], answer[4]) for answer in answers)
        except OSError:
            pass
        done.release()

    _thread.start_new_thread(look_up, ())
    if not done.acquire(timeout=seconds):
        raise TimeoutError
    return found


def _secured(connection: _socket.socket, host: str, trusted: str | None, until: float) -> _socket.socket:
    import socket
    import ssl

    context = ssl.create_default_context(cafile=trusted)
    plain = socket.socket(fileno=connection.detach())
    plain.settimeout(max(until - time.monotonic(), 0.001))
    return context.wrap_socket(plain, server_hostname=host)
