"""One thread for each model, which parses all the requests that are waiting as one batch."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

from ud_research.corpus.sentence import Sentence
from ud_research.inference.parser import BATCH, Parser
from ud_research.serving.udpipe import Job

Finish = Callable[[Sequence[Sentence]], str]
_PATIENCE = 0.002  # seconds
_LEAST = 100  # characters that a request counts for besides its data, which bounds the wait


class _Waiting(NamedTuple):
    job: Job
    finish: Finish
    answer: Future[str]


class Worker:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._waiting: deque[_Waiting] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._last_size = 1  # requests

    async def __call__(self, job: Job, finish: Finish | None = None) -> str:
        """`finish` takes the place of the job's own output, for input other than CoNLL-U."""
        if job.kind == "conllu":
            return await asyncio.wrap_future(self._thread.submit(job.answer_conllu, self._parser))
        answer: Future[str] = Future()
        self._waiting.append(_Waiting(job, finish or job.answer, answer))
        self._thread.submit(self._answer_all)
        return await asyncio.wrap_future(answer)

    def _gathered(self) -> list[_Waiting]:
        """A batch has a fixed cost, so while several clients are at work, it waits as long as short requests come."""
        taken: list[_Waiting] = []
        while self._waiting:
            taken += [self._waiting.popleft() for _ in range(len(self._waiting))]
            if max(len(taken), self._last_size) == 1 or sum(len(one.job.data) + _LEAST for one in taken) >= BATCH:
                break
            time.sleep(_PATIENCE)
        self._last_size = len(taken) or self._last_size
        return taken

    def _answer_all(self) -> None:
        taken = self._gathered()
        wanted = [one for one in taken if one.answer.set_running_or_notify_cancel()]
        wanted.sort(key=lambda one: (one.job.kind, len(one.job.data)))  # short texts do not wait for long ones
        for _, batch in groupby(wanted, lambda one: one.job.kind):
            self._answer(list(batch))

    def _answer(self, batch: list[_Waiting]) -> None:
        try:
            documents = self._parser.pipe((one.job.text() for one in batch), batch[0].job.kind)
            for one, document in zip(batch, documents, strict=False):
                one.answer.set_result(one.finish(document.sentences))
        except Exception as error:  # it goes to the request that caused it, and to no other
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
            for one in batch:
                if not one.answer.done():
                    self._answer([one])
