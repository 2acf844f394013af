"""What the benchmarks share: timing a call or a whole process, and printing a line."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

OUR_COMMAND = str(Path(sys.executable).with_name("ud-research"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def median_seconds(
    calls: Sequence[Callable[[], object]], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each call's median time when warm. The calls take turns, so a busy spell falls on all of them."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats + 1):
        for call, own in zip(calls, times, strict=True):
            start = clock()
            call()
            own.append(clock() - start)
    return [median(own[1:]) for own in times]


def process_cost(*command: object) -> Cost:
    """Measured from a small process in between, because a child inherits its parent's peak memory."""
    return Cost(*map(float, subprocess.check_output([sys.executable, "-S", __file__, *map(str, command)]).split()))


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)
