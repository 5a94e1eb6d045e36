"""Run a listener that is not Hippo's own on a thread, so that one that blocks stalls nothing else.

Only its own code runs there. What it asks of the store, recall or the core is done by its turn's task,
just as for a built-in, so transactions work and a missed deadline rolls them back.
"""

import asyncio
import ctypes
import inspect
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import is_dataclass, replace
from typing import Any

from hippo.loop.events import Event
from hippo.loop.listener import Listener
from hippo.loop.mind import Mind
from hippo.loop.proposals import Thought
from hippo.loop.watchdog import Watchdog

MAX_STUCK_THREADS = 4


def on_own_thread(guest: Listener, watchdog: Watchdog) -> Listener:
    stuck: list[_Visit] = []

    async def listen(event: Event, mind: Mind) -> AsyncIterator[Thought]:
        stuck[:] = [visit for visit in stuck if visit.is_alive()]
        if len(stuck) >= MAX_STUCK_THREADS:
            raise TimeoutError("it is still blocked from earlier turns")
        visit = _Visit(guest, event, mind)
        watchdog.start(visit)
        try:
            async with visit.entered:
                asked = await visit.requests.get()
                while isinstance(asked, tuple):
                    request, answer = asked
                    if not inspect.iscoroutine(request):
                        yield request
                    try:
                        answer.set_result(await request if inspect.iscoroutine(request) else None)
                    except Exception as error:
                        answer.set_exception(error)
                    asked = await visit.requests.get()
                if asked:
                    raise asked
        finally:
            if visit.interrupt():
                stuck.append(visit)

    return replace(guest, listen=listen)


class _Visit(threading.Thread):
    def __init__(self, guest: Listener, event: Event, mind: Mind) -> None:
        super().__init__(name=guest.name, daemon=True)
        self.requests: asyncio.Queue[tuple[Any, Future[Any]] | Exception | None] = asyncio.Queue()
        """Each coroutine to run and each thought to pass on, and at last how the listener ended."""
        self.entered = AsyncExitStack()
        self._host = asyncio.get_running_loop()
        self._task: asyncio.Task[Any] | None = None
        self._is_over = False
        vars(mind).update({name: self.bridged(getattr(mind, name)) for name in ("core", "store", "recall")})
        self._listening = guest.listen(event, mind)

    def run(self) -> None:
        failure = None
        try:
            asyncio.run(self._listen())
        except BaseException as error:
            failure = error if isinstance(error, Exception) else RuntimeError("it exited")
        with suppress(RuntimeError):  # It may have outlived the daemon's event loop.
            self._host.call_soon_threadsafe(self.requests.put_nowait, failure)

    def interrupt(self) -> bool:
        """Cancelling ends one that awaits. Only an exception raised in its thread ends a busy loop."""
        self._is_over = True
        task = self._task
        if not task or task.done():
            return False
        if asyncio.current_task(task.get_loop()) is task:
            raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in_thread(ctypes.c_ulong(self.ident or 0), ctypes.py_object(asyncio.CancelledError))
        else:
            with suppress(RuntimeError):  # Its loop may close at any moment.
                task.get_loop().call_soon_threadsafe(task.cancel)
        return True

    def bridged(self, value: Any) -> Any:
        """`value` as the listener's thread may use it."""
        if inspect.iscoroutine(value):
            return self._ask(value)
        if isinstance(value, AbstractAsyncContextManager):
            return self._enter(value)
        if inspect.ismethod(value):
            return lambda *args, **kwargs: self.bridged(value(*args, **kwargs))
        is_service = type(value).__module__.startswith(("hippo.", "asyncpg.")) and not is_dataclass(value)
        return _Bridge(value, self.bridged) if is_service else value

    async def _listen(self) -> None:
        self._task = asyncio.current_task()
        async for thought in self._listening:
            await self._ask(thought)

    async def _ask(self, request: object) -> Any:
        if self._is_over:
            raise asyncio.CancelledError
        answer: Future[Any] = Future()
        answer.set_running_or_notify_cancel()
        self._host.call_soon_threadsafe(self.requests.put_nowait, (request, answer))
        return await asyncio.wrap_future(answer)

    @asynccontextmanager
    async def _enter(self, manager: AbstractAsyncContextManager[Any]) -> AsyncIterator[Any]:
        # Held by the turn too, which leaves it if the listener never does.
        held = self.entered.push_async_exit(AsyncExitStack())
        async with AsyncExitStack() as leaving:
            value = await self._ask(held.enter_async_context(manager))
            leaving.push_async_exit(lambda *error: self._ask(held.__aexit__(*error)))
            yield self.bridged(value)


class _Bridge:
    def __init__(self, target: object, bridged: Callable[[Any], Any]) -> None:
        self._target = target
        self._bridged = bridged

    def __getattr__(self, name: str) -> Any:
        return self._bridged(getattr(self._target, name))
