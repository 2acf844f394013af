"""The signals that ask a run to save and stop."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

STOPPED = 128 + signal.SIGTERM  # the exit status
# Forked workers share the trainer's memory. By Python's default, each would import torch and copy the data.
WORKER_START = "fork" if sys.platform == "linux" else None
# How submitit is told of a time limit. Its handler queues the job again and exits.
_REQUEUE = [signal.SIGUSR2] if hasattr(signal, "SIGUSR2") else []


class StopRequest:
    """While it listens, a signal only sets `is_made`. The training loop then saves, and calls `obey`."""

    def __init__(self) -> None:
        self.is_made = False
        self._requeue: Callable[[], Any] | None = None
        self._replaced: dict[int, Any] = {}

    def listen(self) -> None:
        """Call this once training has started. Lightning puts the process's own handlers back when it ends."""
        if threading.current_thread() is not threading.main_thread():  # signals belong to the program around us
            return
        # SIGTERM too, in place of Lightning's handler, which stops inside a step and exits with status 0.
        for number in (signal.SIGTERM, *(n for n in _REQUEUE if callable(signal.getsignal(n)))):
            self._replaced[number] = signal.signal(number, self._note)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """For use outside Lightning."""
        self.listen()
        try:
            yield
        finally:
            for number, handler in self._replaced.items():
                signal.signal(number, handler)

    def obey(self) -> NoReturn:
        if self._requeue:
            self._requeue()
        raise SystemExit(STOPPED)

    def _note(self, number: int, frame: Any) -> None:
        self.is_made = True
        if number in _REQUEUE:
            self._requeue = partial(self._replaced[number], number, frame)


@contextmanager
def shielding_children() -> Iterator[None]:
    """Processes that are started inside never get the signal to requeue, which would kill them unsaved."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _REQUEUE)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def prepare_worker(worker: int) -> None:
    """The first thing that a data-loading worker does."""
    gc.freeze()  # a collection would write to every object that it shares with its parent, and so copy them all
    # A fork has the tokenizers' thread pool without its threads, and would wait for them for ever.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    # A scheduler signals every process of a job. The trainer needs its workers until it has saved.
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(60))
    for number in _REQUEUE:
        signal.signal(number, signal.SIG_IGN)
