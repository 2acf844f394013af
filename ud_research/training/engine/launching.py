"""Starting one process for each device, through torch's own launcher.

Lightning's launcher would rerun the whole command line in each process, and with it a whole sweep.
"""

import logging
import os
import socket
import subprocess
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed
from torch.distributed.elastic.multiprocessing.api import SignalException
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from ud_research.errors import InputError
from ud_research.training.engine.hardware import TrainerOptions

T = TypeVar("T")


def launch(work: Callable[[], T], options: TrainerOptions) -> T:
    """Call `work`, which must be picklable, on every device of this node, and return one result."""
    if options.devices * options.nodes == 1:
        return work()
    config = LaunchConfig(
        min_nodes=options.nodes,
        max_nodes=options.nodes,
        nproc_per_node=options.devices,
        run_id="ud_research",
        rdzv_backend="static",
        rdzv_endpoint=_meeting_point(options),
        rdzv_configs={"rank": _node_rank(options)},
        max_restarts=0,
    )
    logging.getLogger("torch.distributed.elastic").setLevel(logging.CRITICAL)  # it repeats what is raised below
    try:
        return next(iter(elastic_launch(config, _worker)(work, options).values()))
    except SignalException as signal:
        raise SystemExit(128 + signal.sigval) from None
    except ChildFailedError as error:
        for failure in error.failures.values():
            report: Any = failure.message  # a dict if the process raised, and a string if it was killed
            kind, _, message = (report["message"] if isinstance(report, dict) else report).partition(": ")
            if kind == InputError.__name__:
                raise InputError(message) from None
        raise


def _node_rank(options: TrainerOptions) -> int:
    if options.nodes == 1:
        return 0
    rank = int(os.environ.get("SLURM_NODEID", -1)) if options.node_rank is None else options.node_rank
    if not 0 <= rank < options.nodes:
        raise InputError(f"Each node needs its own trainer.node_rank, from 0 to {options.nodes - 1}.")
    return rank


def _meeting_point(options: TrainerOptions) -> str:
    if options.nodes == 1:
        with socket.create_server(("127.0.0.1", 0)) as server:
            return f"127.0.0.1:{server.getsockname()[1]}"
    address = options.master_addr
    if address is None and (nodes := os.environ.get("SLURM_JOB_NODELIST")):
        address = subprocess.check_output(["scontrol", "show", "hostnames", nodes], text=True).split()[0]
    if address is None:
        raise InputError("Outside SLURM, several nodes need trainer.master_addr.")
    return f"{address}:{options.master_port}"


def _worker(work: Callable[[], T], options: TrainerOptions) -> T:
    if options.accelerator == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # The other ranks wait while the first prepares a corpus, which can take hours.
    distributed.init_process_group("nccl" if options.accelerator == "cuda" else "gloo", timeout=timedelta(days=1))
    try:
        result = work()
    except OSError as error:  # only an error's name reaches the launcher, and these have many
        raise InputError(str(error)) from error
    distributed.destroy_process_group()
    return result
