"""The signals that ask a run to save and stop."""

import signal
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn


class StopRequest:
    """While it listens, a signal only sets `is_made`. The training loop then saves, and calls `obey`."""

    def __init__(self) -> None:
        self.is_made = False
        self._requeue: Callable[[], Any] | None = None

    def listen(self) -> None:
        """Call this once training has started. Lightning puts the process's own handlers back when it ends."""
        # In place of Lightning's handler, which stops inside a step and exits with status 0.
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "is_made", True))
        # submitit is told of a time limit by SIGUSR2, and its handler queues the job again and exits.
        if hasattr(signal, "SIGUSR2") and callable(requeue := signal.getsignal(signal.SIGUSR2)):

            def save_first(number: int, frame: Any) -> None:
                self.is_made, self._requeue = True, partial(requeue, number, frame)

            signal.signal(signal.SIGUSR2, save_first)

    def obey(self) -> NoReturn:
        if self._requeue:
            self._requeue()
        raise SystemExit(128 + signal.SIGTERM)


def prepare_worker(worker: int) -> None:
    """A scheduler signals every process of a job. The trainer needs its data-loading workers until it has saved."""
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(60))
