"""Starting one process for each device, through torch's own launcher.

Lightning's launcher would rerun the whole command line in each process, and with it a whole sweep.
"""

import os
import socket
import subprocess
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed
from torch.distributed.elastic.multiprocessing.api import SignalException
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from ud_research.errors import InputError
from ud_research.training.hardware import TrainerOptions

T = TypeVar("T")


def launch(work: Callable[[], T], options: TrainerOptions) -> T:
    """Call `work`, which must be picklable, on every device of this node, and return one result."""
    if options.devices * options.nodes == 1:
        return work()
    node_rank = int(os.environ.get("SLURM_NODEID", 0)) if options.node_rank is None else options.node_rank
    config = LaunchConfig(
        min_nodes=options.nodes,
        max_nodes=options.nodes,
        nproc_per_node=options.devices,
        run_id="ud_research",
        rdzv_backend="static",
        rdzv_endpoint=_meeting_point(options),
        rdzv_configs={"rank": node_rank},
        max_restarts=0,
    )
    try:
        outcome = next(iter(elastic_launch(config, _worker)(work, options).values()))
    except SignalException as signal:
        raise SystemExit(128 + signal.sigval) from None
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _meeting_point(options: TrainerOptions) -> str:
    if options.nodes == 1:
        with socket.create_server(("127.0.0.1", 0)) as server:
            return f"127.0.0.1:{server.getsockname()[1]}"
    address = options.master_addr
    if address is None and (nodes := os.environ.get("SLURM_JOB_NODELIST")):
        address = subprocess.check_output(["scontrol", "show", "hostnames", nodes], text=True).split()[0]
    if address is None:
        raise InputError("Outside SLURM, several nodes need trainer.master_addr and each its trainer.node_rank.")
    return f"{address}:{options.master_port}"


def _worker(work: Callable[[], T], options: TrainerOptions) -> T | InputError:
    if options.accelerator == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # The other ranks wait while the first prepares a corpus, which can take hours.
    distributed.init_process_group("nccl" if options.accelerator == "cuda" else "gloo", timeout=timedelta(days=1))
    try:
        outcome: T | InputError = work()
    except InputError as error:
        outcome = error
    distributed.destroy_process_group()
    return outcome
