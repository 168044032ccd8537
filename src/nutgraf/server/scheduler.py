"""Sharing one loaded model among requests."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from nutgraf.runtime.cores import enough_to_share
from nutgraf.runtime.supervision import supervisor

Result = TypeVar("Result")

_LONG = 15_000  # characters


class Abandoned(Exception):
    """Stops work that nobody waits for."""


class Scheduler:
    """A request alone has all the cores, and among many it has one. That can change at any pass.

    Long texts may hold only half the workers, so that short ones always get through.
    """

    def __init__(self, cores: int) -> None:
        workers = max(2, cores)
        self._cores = cores
        self._pool = ThreadPoolExecutor(workers)
        self._long_lane = asyncio.Semaphore(workers // 2)
        self._running: set[threading.Event] = set()

    @property
    def running(self) -> int:
        return len(self._running)

    async def run(self, work: Callable[[int], Result], characters: int) -> Result:
        """`work` takes a number of threads. Cancelling this stops it."""
        abandoned, loop, lane = threading.Event(), asyncio.get_running_loop(), self._long_lane
        if is_long := characters > _LONG:
            await lane.acquire()
        future = self._pool.submit(copy_context().run, self._supervised, work, abandoned)
        if is_long:  # the lane is free when the worker is, which may be after its client has left
            future.add_done_callback(lambda _: loop.call_soon_threadsafe(lane.release))
        try:
            return await asyncio.wrap_future(future)
        finally:
            abandoned.set()

    def _supervised(self, work: Callable[[int], Result], abandoned: threading.Event) -> Result:
        def cores_now() -> int:
            if abandoned.is_set():
                raise Abandoned
            return 1 if enough_to_share(self._cores) <= self.running else self._cores

        supervisor.set(cores_now)
        self._running.add(abandoned)
        try:
            return work(self._cores)
        finally:
            self._running.remove(abandoned)

    def close(self) -> None:
        self._pool.shutdown()
