"""Sharing the cores: all of them on one document, or one on each of many."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_READ_AHEAD = 4  # items a worker, so that one slow item does not idle the rest


def usable_cores() -> int:
    """The cores that this process may run on, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text().split() if limit.exists() else ("max", "")
    return min(cores or 1, math.ceil(int(quota) / int(period))) if quota != "max" else cores or 1


def map_on_cores(
    work: Callable[[Item, int], Result], items: Iterable[Item], *, cores: int
) -> Iterator[Result]:
    """`work(item, threads)` for each item, lazily and in order."""
    remaining = iter(items)
    first = list(islice(remaining, max(2, cores // 2)))
    if cores == 1 or len(first) < max(2, cores // 2):
        for item in chain(first, remaining):
            yield work(item, cores)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for item in chain(first, remaining):
            pending.append(pool.submit(work, item, 1))
            if len(pending) >= _READ_AHEAD * cores:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
