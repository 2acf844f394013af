"""Sharing files out over processes, or over the jobs of a cluster."""

import heapq
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import Any

from tqdm import tqdm

from ud_research.batch.results import Result
from ud_research.batch.work import Failures, Work
from ud_research.errors import InputError
from ud_research.extras import needing_extra

_SHARES = 16  # for each process, so that none idles long at the end
_MINUTES, _REQUEUES = 120, 50  # a job that runs out of time is queued again, and loses only the file that it was in
Share = list[Result]


@dataclass
class Jobs:
    count: int = 1
    cluster: str | None = None  # one of submitit's; by default plain processes
    settings: Mapping[str, int | str] = field(default_factory=dict)  # submitit's parameters

    @property
    def are_this_process(self) -> bool:
        return self.count == 1 and not self.cluster

    def run(self, work: Work, results: Sequence[Result], sizes: Sequence[int], logs: Path) -> Failures:
        if self.are_this_process:
            return work(tqdm(results, unit=" files", leave=False, disable=None))
        work.open("cpu")  # a wrong option is refused here and once. This machine need not have the jobs' device.
        shares = dealt(results, sizes, self.count * (1 if self.cluster else _SHARES))
        failures: Failures = {}
        with self._submitted(work, shares, logs) if self.cluster else self._started(work, shares) as jobs:
            for share, job in zip(tqdm(shares, unit=" shares", leave=False, disable=None), jobs, strict=True):
                if error := job.exception():
                    failures |= work.unfinished(share, self._cause(error, logs))
                else:
                    failures |= job.result()
        return failures

    def _cause(self, error: BaseException, logs: Path) -> InputError:
        return InputError(f"its job failed. See {logs}" if self.cluster else f"its process failed: {error}")

    @contextmanager
    def _started(self, work: Work, shares: Sequence[Share]) -> Iterator[list[Any]]:
        others = set(active_children())
        with ProcessPoolExecutor(min(self.count, len(shares)), get_context("spawn"), _end_with_parent) as pool:
            try:
                yield [pool.submit(work, share) for share in shares]
            except BaseException:  # or Ctrl-C would wait for the shares that are handed out
                for process in set(active_children()) - others:
                    process.terminate()
                raise

    @contextmanager
    def _submitted(self, work: Work, shares: Sequence[Share], logs: Path) -> Iterator[list[Any]]:
        with needing_extra("sweeps"):
            import submitit

        usual = {"name": "ud-research-parse", "timeout_min": _MINUTES, "cpus_per_task": work.threads}
        try:
            executor = submitit.AutoExecutor(logs, self.cluster, slurm_max_num_timeout=_REQUEUES)
            executor.update_parameters(**{**usual, "gpus_per_node": int(work.device != "cpu") or None, **self.settings})
            jobs = executor.map_array(work, shares)
        except (AssertionError, NameError, RuntimeError, ValueError) as error:  # that library's errors for a user
            raise InputError(f"Cannot submit the jobs: {error}") from error
        print(f"Waiting for {len(jobs)} job(s). Their messages are in {logs}", file=sys.stderr)
        try:
            yield jobs
        except BaseException:
            for job in jobs:
                job.cancel(check=False)
            raise


def _end_with_parent() -> None:
    """A pool's processes would outlive a command that is killed."""

    def watch() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def dealt(results: Sequence[Result], sizes: Sequence[int], count: int) -> list[Share]:
    """Up to `count` shares of about one size: each file, from the largest down, joins the smallest."""
    shares: list[Share] = [[] for _ in range(min(count, len(results)))]
    loads = [(0, number) for number in range(len(shares))]
    for size, result in sorted(zip(sizes, results, strict=True), key=lambda pair: -pair[0]):
        load, number = loads[0]
        shares[number].append(result)
        heapq.heapreplace(loads, (load + size + 1, number))
    return shares
