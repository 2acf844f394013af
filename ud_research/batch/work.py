"""What each job does with its share of a folder's files."""

import gc
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from ud_research.batch.files import FileOptions, formatted, parse_files
from ud_research.batch.results import Result
from ud_research.errors import InputError, failure_cause
from ud_research.files import display_name, file_hash, folder_hash, value_hash
from ud_research.hub.names import find_model
from ud_research.inference.parser import Parser
from ud_research.inference.saved import read_description
from ud_research.loading import load_parser
from ud_research.training.provenance import code_hash

Failures = dict[Path, str]  # the cause, by source


class Work:
    """It is sent to other processes, and each of them opens the model once."""

    def __init__(
        self, model: str, device: str, threads: int | None, parser_options: dict[str, Any], options: FileOptions
    ) -> None:
        self.model, self.device, self.threads = find_model(model).absolute(), device, threads
        self.parser_options, self.options = parser_options, options
        self._fingerprint = self.fingerprint()
        read = asdict(options) | {"input": options.input or "text"}
        self._key = value_hash([self._fingerprint, device, parser_options, read])

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Work) and (other._key, other.threads) == (self._key, self.threads)

    def fingerprint(self) -> list[str]:
        """Of the model, less its card, and of the code that parses with it."""
        tasks = read_description(self.model).tasks.values()
        modules = [module for task in tasks for module in task.modules()]
        return [folder_hash(self.model, (".*", "README.md")), code_hash(parse_files, load_parser, *modules)]

    def open(self, device: str) -> Parser:
        return load_parser(self.model, device, self.threads, **self.parser_options)

    def key(self, source: Path) -> str:
        self.options.check_name(str(source))
        if not source.is_file():  # a pipe would be waited on for ever
            raise InputError("it is a broken link, or no ordinary file.")
        return value_hash([self._key, file_hash(source), self.options.source and str(source)])

    def __call__(self, results: Iterable[Result]) -> Failures:
        parser, failures = _opened(self), {}
        for result in results:
            try:
                # A job that ran out of time starts its share again.
                if not result.is_made_from(key := self.key(result.source)):
                    sentences = parse_files(parser, [str(result.source)], self.options)
                    result.write(formatted(sentences, self.options.format), key)
            except Exception as error:  # whatever one file causes, the others go on
                failures[result.source] = failed(result, error)
        return failures

    def unfinished(self, results: Iterable[Result], error: Exception) -> Failures:
        """Of the share of a job that has died."""
        failures = {}
        for result in results:
            with suppress(InputError, OSError):
                if result.is_made_from(self.key(result.source)):
                    continue
            failures[result.source] = failed(result, error)
        return failures

    def checkpoint(self, results: list[Result]) -> Any:
        """Submitit calls this at a job's time limit, and queues the job again."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, results)


def failed(result: Result, error: Exception) -> str:
    """The cause. An earlier result is removed, since it would pass for that of this input."""
    with suppress(InputError, OSError):
        result.remove()
    cause = str(error) if isinstance(error, OSError) else failure_cause(error)
    name = display_name(result.source)
    return " ".join((cause if cause.startswith(name) else f"{name}: {cause}").splitlines())


@lru_cache(maxsize=1)
def _opened(work: Work) -> Parser:
    parser = work.open(work.device)
    if work.fingerprint() != work._fingerprint:
        raise InputError(f"The model in {work.model}, or the code, has changed since the command was started.")
    gc.freeze()  # or every collection would search the model's vocabulary and all modules again
    return parser
