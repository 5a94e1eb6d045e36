"""Tell systemd that the daemon is ready, and that it is still alive."""

import asyncio
import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if address:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(state.encode(), f"\0{address[1:]}" if address.startswith("@") else address)


async def feed_watchdog() -> None:
    """Runs on the event loop, so a wedged loop stops feeding and systemd restarts the daemon."""
    microseconds = int(os.environ.get("WATCHDOG_USEC", 0))
    while microseconds:
        notify("WATCHDOG=1")
        await asyncio.sleep(microseconds / 3e6)
