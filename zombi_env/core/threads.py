"""The thread pool that shares one batch's steps."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from zombi_env.engine import sharing
from zombi_env.engine.jit.decorators import INTERPRETED

_work: Callable[..., bool] = sharing.work


def usable(threads: int) -> int:
    """Cap a thread count at Numba's limit, which by default is the number of cores."""
    return 1 if INTERPRETED else min(threads, int(numba.config.NUMBA_NUM_THREADS))


class ThreadPool:
    """It runs `kernels.run(*arguments)` on several threads, which end when it is dropped."""

    def __init__(self, threads: int, arguments: tuple[Any, ...]) -> None:
        self.process = os.getpid()  # threads do not survive a fork
        self._games = len(arguments[0])
        self._counters = np.full((threads + 1, sharing.COUNTER_WIDTH), self._games, np.int64)
        self._arguments = (*arguments, self._counters)
        _work(*self._arguments, 1)  # compile before a step is open
        self._pool = ThreadPoolExecutor(threads - 1, "zombi-batch")
        self._helpers = {thread: self._start_helper(thread) for thread in range(1, threads)}

    def run(self) -> None:
        # A helper spins between steps, and is submitted again only if it has timed out.
        for thread, helper in self._helpers.items():
            if helper.done():
                self._helpers[thread] = self._start_helper(thread)
        try:
            if not _work(*self._arguments, 0):
                self._wait_for_helpers()
        except KeyboardInterrupt:
            self._wait_for_helpers()  # they write to the caller's arrays until they finish
            raise

    def _start_helper(self, thread: int) -> Future[bool]:
        return self._pool.submit(_work, *self._arguments, thread)

    def _wait_for_helpers(self) -> None:
        """Sleep until the helpers have finished, so that a descheduled one can use this core."""
        while sharing.games_finished(self._counters) < self._games:
            time.sleep(1e-5)


def all_cores() -> int:
    """Count the cores that this process may use, by its affinity and a container's CPU quota."""
    import joblib  # slow to import, and a batch does not need it

    return int(joblib.cpu_count())
