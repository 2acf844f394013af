"""Which devices a run uses, and how."""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import torch

from ud_research.errors import InputError
from ud_research.model.arithmetic import has_native_bf16
from ud_research.options import NOT_NEGATIVE, POSITIVE, Limit, option

_ALLOTTED_GPUS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS")  # SLURM sets one of these if the job holds any
_PORT = Limit(lambda port: 0 < port < 65536, "from 1 to 65535")
_PARALLELISM = "TOKENIZERS_PARALLELISM"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of glibc's mallopt
_MOST_WORKERS = 8
_ONE_RUN = threading.RLock()


@dataclass
class TrainerOptions:
    accelerator: str = "auto"  # cpu, cuda, or auto: a GPU when there is one
    devices: int = 1  # processes on each node; -1 for all its GPUs
    nodes: int = option(1, POSITIVE)
    precision: str = "auto"  # 32, bf16, or auto: bf16 on a GPU or CPU that has it
    accumulate: int = option(1, POSITIVE)  # each process takes its share of a batch in this many parts
    # On each GPU, a long schedule's batches may be this many times as large. Passing a batch_pieces makes it 1.
    batch_growth: int = option(8, POSITIVE)
    compile: bool = False  # torch.compile the encoder
    # Data-loading processes for each device; by default 0 on a CPU, and on a GPU its share of the cores, up to 8.
    workers: int | None = option(None, NOT_NEGATIVE, affects_result=False)
    # Threads of each process; by default the cores are shared out.
    threads: int | None = option(None, POSITIVE, affects_result=False)
    checkpoint_every: int = option(200, POSITIVE, affects_result=False)  # steps
    node_rank: int | None = option(None, affects_result=False)  # SLURM supplies this and master_addr
    master_addr: str | None = option(None, affects_result=False)
    master_port: int | None = option(None, _PORT, affects_result=False)  # by default from SLURM's job id, or 29500
    callbacks: list[Any] = option([])  # Lightning callbacks, each by its `_target_`

    def resolved(self) -> "TrainerOptions":
        """The same, with the hardware choices made for this machine."""
        gpus = torch.cuda.device_count()
        expects_gpu = gpus or any(map(os.environ.get, _ALLOTTED_GPUS))
        accelerator = ("cuda" if expects_gpu else "cpu") if self.accelerator == "auto" else self.accelerator
        if accelerator not in ("cpu", "cuda") or self.precision not in ("auto", "32", "bf16"):
            raise InputError("trainer.accelerator is cpu, cuda or auto, and trainer.precision is 32, bf16 or auto.")
        on_gpu = accelerator == "cuda"
        devices = self.devices if self.devices > 0 else max(gpus, 1) if on_gpu else 2
        if on_gpu:
            _check_gpus(devices, gpus)
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False) if on_gpu else has_native_bf16()
        precision, cores = "bf16" if has_bf16 else "32", max(1, torch.get_num_threads() // devices)
        return replace(
            self,
            accelerator=accelerator,
            devices=devices,
            precision=precision if self.precision == "auto" else self.precision,
            workers=min(_MOST_WORKERS, cores) * on_gpu if self.workers is None else self.workers,
            threads=self.threads or cores,
        )

    @property
    def device(self) -> torch.device:
        return (
            torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            if self.accelerator == "cuda"
            else torch.device("cpu")
        )


def _check_gpus(wanted: int, found: int) -> None:
    problem = f"The run asks for {wanted} GPU(s), and torch finds {found}."
    try:
        torch.cuda.init()  # torch counts GPUs even if their driver is too old for it
    except (RuntimeError, AssertionError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        problem = f"The run asks for {wanted} GPU(s), and torch {torch.__version__} can use none: {cause}."
    else:
        if wanted <= found:
            return
    raise InputError(f"{problem} For the CPU, pass trainer=cpu.")


@contextmanager
def configure_cpu(threads: int | None) -> Iterator[None]:
    """Set the process up for a run, and put it back afterwards.

    Runs in several threads take turns, since they would share these settings and torch's random numbers.
    """
    with _ONE_RUN:
        before = torch.get_num_threads(), float("1e-310") * 1.0 == 0
        is_chosen = _PARALLELISM in os.environ
        os.environ.setdefault(_PARALLELISM, "true" if (threads or 1) > 2 else "false")
        _set_threads(threads or before[0], flush_denormals=True)  # tiny optimizer values slow a CPU down many times
        _keep_freed_memory(1 << 30)
        try:
            yield
        finally:
            _keep_freed_memory(1 << 26)  # as much as glibc comes to keep by itself
            _set_threads(*before)
            if not is_chosen:
                os.environ.pop(_PARALLELISM, None)


def _keep_freed_memory(size: int) -> None:
    """glibc would hand each step's memory back, and taking it again costs up to a quarter of the time."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((_M_TRIM_THRESHOLD, size), (_M_MMAP_THRESHOLD, 1 << 25)):
            ctypes.CDLL(None).mallopt(setting, value)


def _set_threads(count: int, flush_denormals: bool) -> None:
    torch.set_num_threads(count)
    torch.set_flush_denormal(flush_denormals)
    # That holds for this thread and those that it starts from now on, so OpenMP's must start anew.
    with suppress(AttributeError):  # a build without OpenMP
        ctypes.CDLL(torch._C.__file__).omp_pause_resource_all(1)
