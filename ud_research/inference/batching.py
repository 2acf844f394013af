"""Working through a stream in batches, on several threads, in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice


def batched[T](items: Iterable[T], size_of: Callable[[T], int], least: int) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= least:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def in_parallel[T, R](work: Callable[[T], list[R]], batches: Iterator[T], threads: int) -> Iterator[R]:
    """The results of all batches, reading only a few ahead. The network and decoders release the GIL."""
    first = list(islice(batches, 2 if threads > 1 else 0))
    if len(first) < 2:
        for batch in chain(first, batches):
            yield from work(batch)
        return
    with ThreadPoolExecutor(threads) as pool:
        running = deque(pool.submit(work, batch) for batch in first)
        for batch in batches:
            running.append(pool.submit(work, batch))
            if len(running) > threads + 1:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
