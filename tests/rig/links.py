"""A way to Postgres that can die as a network does: without a word to either end."""

import socket
import threading
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit


class FrailLink:
    def __init__(self, database_url):
        address = urlsplit(database_url)
        self._postgres = f"{parse_qs(address.query)['host'][0]}/.s.PGSQL.5432"
        self._door = socket.create_server(("127.0.0.1", 0))
        self._ends, self._dead = [], set()
        self.url = f"postgresql://hippo@127.0.0.1:{self._door.getsockname()[1]}{address.path}"
        threading.Thread(target=self._accept, daemon=True).start()

    def go_silent(self):
        """The connections made so far carry nothing more. New ones work."""
        self._dead.update(self._ends)

    def close(self):
        for end in (self._door, *self._ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._door.accept()[0], socket.socket(socket.AF_UNIX)
                self._ends += [near, far]
                far.connect(self._postgres)
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and source not in self._dead:
                target.sendall(data)
            if source not in self._dead:
                target.shutdown(socket.SHUT_RDWR)
