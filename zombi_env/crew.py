"""The threads that help one batch with its steps."""

import os
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from zombi_env.engine import sharing
from zombi_env.engine.jit import INTERPRETED

_work: Callable[..., bool] = sharing.work


def usable(threads: int) -> int:
    """No more threads than this process has cores."""
    return 1 if INTERPRETED else min(threads, int(numba.config.NUMBA_NUM_THREADS))


def _help(
    arguments: tuple[Any, ...], thread: int, called: threading.Event, dismissed: threading.Event
) -> None:
    while not dismissed.is_set():
        called.wait()
        _work(*arguments, thread)
        called.clear()


def _dismiss(helpers: dict[threading.Thread, threading.Event], dismissed: threading.Event) -> None:
    dismissed.set()
    for helper, called in helpers.items():
        if helper.is_alive() and helper is not threading.current_thread():
            called.set()
            helper.join()


class Crew:
    """It runs `kernels.run(*arguments)` on several threads, which end when it is dropped."""

    def __init__(self, threads: int, arguments: tuple[Any, ...]) -> None:
        self.process = os.getpid()  # threads do not survive a fork
        self._games = len(arguments[0])
        self._counters = np.full((threads + 1, sharing.COUNTER_WIDTH), self._games, np.int64)
        self._arguments = (*arguments, self._counters)
        self._calls = [threading.Event() for _ in range(threads - 1)]
        dismissed = threading.Event()
        helpers: dict[threading.Thread, threading.Event] = {}
        weakref.finalize(self, _dismiss, helpers, dismissed)
        _work(*self._arguments, 1)  # compile before a step is open
        for thread, called in enumerate(self._calls, 1):
            job = (self._arguments, thread, called, dismissed)
            helper = threading.Thread(target=_help, args=job, name="zombi-batch", daemon=True)
            helper.start()
            helpers[helper] = called

    def run(self) -> None:
        for called in self._calls:
            if not called.is_set():
                called.set()
        try:
            if not _work(*self._arguments, 0):
                self._wait()
        except KeyboardInterrupt:
            self._wait()  # the arrays are not the caller's again until every share is played
            raise

    def _wait(self) -> None:
        """A helper lost its core in the middle of a share: offer it ours."""
        while sharing.finished(self._counters) < self._games:
            time.sleep(1e-5)
