"""Which devices a run uses, and how."""

import os
from dataclasses import dataclass, replace
from typing import Any

import torch

from ud_research.errors import InputError
from ud_research.options import NOT_NEGATIVE, POSITIVE, option


@dataclass
class TrainerOptions:
    accelerator: str = "auto"  # cpu, cuda, or auto: a GPU when there is one
    devices: int = 1  # processes on each node; -1 for all its GPUs
    nodes: int = option(1, POSITIVE)
    precision: str = "auto"  # 32, bf16, or auto: bf16 on a GPU that has it
    accumulate: int = option(1, POSITIVE)  # each process takes its share of a batch in this many parts
    compile: bool = False  # torch.compile the encoder
    workers: int | None = option(
        None, NOT_NEGATIVE, affects_result=False
    )  # data-loading processes for each device; by default 4 on a GPU, 0 on a CPU
    threads: int | None = option(
        None, POSITIVE, affects_result=False
    )  # of each process; by default the cores are shared out
    checkpoint_every: int = option(200, POSITIVE, affects_result=False)  # steps
    node_rank: int | None = option(None, affects_result=False)  # SLURM supplies this and master_addr
    master_addr: str | None = option(None, affects_result=False)
    master_port: int = option(29500, affects_result=False)
    callbacks: list[Any] = option([])  # Lightning callbacks, each by its `_target_`

    def resolved(self) -> "TrainerOptions":
        """The same, with the hardware choices made for this machine."""
        gpus = torch.cuda.device_count()
        accelerator = ("cuda" if gpus else "cpu") if self.accelerator == "auto" else self.accelerator
        if accelerator not in ("cpu", "cuda") or self.precision not in ("auto", "32", "bf16"):
            raise InputError("trainer.accelerator is cpu, cuda or auto, and trainer.precision is 32, bf16 or auto.")
        on_gpu = accelerator == "cuda"
        devices = self.devices if self.devices > 0 else max(gpus, 1) if on_gpu else 2
        if on_gpu and devices > gpus:
            raise InputError(
                f"The run asks for {devices} GPU(s), and torch finds {gpus}. For the CPU, pass trainer=cpu."
            )
        precision = "bf16" if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False) else "32"
        return replace(
            self,
            accelerator=accelerator,
            devices=devices,
            precision=precision if self.precision == "auto" else self.precision,
            workers=4 * on_gpu if self.workers is None else self.workers,
            threads=self.threads or max(1, torch.get_num_threads() // devices),
        )

    @property
    def device(self) -> torch.device:
        return (
            torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            if self.accelerator == "cuda"
            else torch.device("cpu")
        )


def configure_cpu(threads: int | None) -> None:
    if threads:
        torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # tiny optimizer values would slow a CPU down many times
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "true" if (threads or 1) > 2 else "false")
