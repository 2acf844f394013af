"""Starting one process for each device, and stopping them.

Lightning's launcher would rerun the whole command line in each process, and with it a whole sweep. Torch's elastic
launcher takes over the process's signals, `nohup` or not, and leaves a stopped run 30 seconds to save.
"""

import logging
import os
import pickle
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import distributed
from torch.multiprocessing.spawn import ProcessContext, ProcessExitedException, start_processes

from ud_research.errors import InputError
from ud_research.training.engine import ranks
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.signals import STOPPED, StopRequest, shielding_children

_SAVING = 120  # seconds from a request to stop until the processes are killed: the a100 launcher's signal_delay_s
_TIDYING = 15  # seconds that the others get to end by themselves once one process has
_MEETING = timedelta(minutes=15)  # for all nodes to start
_WAITING = timedelta(days=1)  # the other ranks wait while the first prepares a corpus, which can take hours


class _Node(NamedTuple):
    rank: int
    master: tuple[str, int] | None  # where several nodes meet
    folder: Path  # through which its processes meet otherwise, and hand back a result or an error


def launch[T](work: Callable[[], T], options: TrainerOptions) -> T:
    """Call `work`, which must be picklable, on every device of this node, and return one result."""
    if "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ["WORLD_SIZE"]) > 1:  # each would train on its own
        raise InputError("Training starts its own processes. In place of torchrun, pass trainer=ddp or multinode.")
    if options.devices * options.nodes == 1:
        return work()
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)  # it reports each process that it ends
    stop = StopRequest()
    with tempfile.TemporaryDirectory() as name, stop.listening():
        folder = Path(name)
        node = (
            _Node(_node_rank(options), meeting_point(options), folder) if options.nodes > 1 else _Node(0, None, folder)
        )
        with shielding_children():
            processes = start_processes(_worker, (work, options, node), options.devices, join=False)
        try:
            while not stop.is_made and not processes.join(0.1, _TIDYING):
                pass
        except ProcessExitedException as error:
            if not stop.is_made:
                raise _cause(error, folder) from None
        finally:
            _end(processes)
        if stop.is_made:  # only now, since SLURM kills a job soon after it is queued again
            if node.rank and "SLURM_JOB_ID" in os.environ:  # or when any node fails, so the first gets time to do that
                time.sleep(_TIDYING)
            stop.obey()
        result: T = pickle.loads((folder / "result").read_bytes())
        return result


def _end(processes: ProcessContext) -> None:
    """Those that are training save first."""
    deadline = time.monotonic() + _SAVING
    try:
        for process in processes.processes:
            process.terminate()
        for process in processes.processes:
            process.join(max(0, deadline - time.monotonic()))
    finally:
        for process in processes.processes:
            process.kill()


def _cause(exited: ProcessExitedException, folder: Path) -> BaseException:
    """Of a plain type, so that submitit can carry it to the process that runs the sweep."""
    if exited.exit_code == STOPPED:
        return SystemExit(STOPPED)
    if exited.exit_code > 0 and (folder / "error").is_file():
        error: Exception = pickle.loads((folder / "error").read_bytes())
        return error
    return RuntimeError(f"Training {exited}.")


def _node_rank(options: TrainerOptions) -> int:
    rank = int(os.environ.get("SLURM_NODEID", -1)) if options.node_rank is None else options.node_rank
    if not 0 <= rank < options.nodes:
        raise InputError(f"Each node needs its own trainer.node_rank, from 0 to {options.nodes - 1}.")
    return rank


def meeting_point(options: TrainerOptions) -> tuple[str, int]:
    address = options.master_addr
    if address is None and (nodes := os.environ.get("SLURM_JOB_NODELIST")):
        address = subprocess.check_output(["scontrol", "show", "hostnames", nodes], text=True).split()[0]
    if address is None:
        raise InputError("Outside SLURM, several nodes need trainer.master_addr.")
    # Jobs may share their first node. These ports lie below those that Linux hands out by itself.
    job = os.environ.get("SLURM_JOB_ID")
    return address, options.master_port or (15000 + int(job) % 14000 if job else 29500)


def _worker(local_rank: int, work: Callable[[], Any], options: TrainerOptions, node: _Node) -> None:
    try:
        _join(local_rank, options, node)
        result = work()
        ranks.gather(None)  # the first rank holds the store, which the others need until they are done
        distributed.destroy_process_group()
        if local_rank == 0:
            (node.folder / "result").write_bytes(pickle.dumps(result))
    except KeyboardInterrupt:  # torch would take it for success
        raise SystemExit(130) from None
    except Exception as error:
        plain: Exception = InputError(str(error))
        if not isinstance(error, InputError | OSError):
            plain = RuntimeError(f"Training process {local_rank} failed with {type(error).__name__}: {error}")
            plain.add_note(traceback.format_exc())
        # The first error is the cause. The others only miss the process that had it.
        with suppress(FileExistsError), (node.folder / "error").open("xb") as file:
            pickle.dump(plain, file)
        sys.stdout.flush()
        os._exit(1)  # the threads of a broken process group can abort Python's own exit, which would hide the cause


def _join(local_rank: int, options: TrainerOptions, node: _Node) -> None:
    rank, size = node.rank * options.devices + local_rank, options.nodes * options.devices
    places = {"RANK": rank, "LOCAL_RANK": local_rank, "GROUP_RANK": node.rank}
    sizes = {"WORLD_SIZE": size, "LOCAL_WORLD_SIZE": options.devices}
    os.environ.update({name: str(value) for name, value in (places | sizes).items()})  # as torchrun does, for Lightning
    if options.accelerator == "cuda":
        torch.cuda.set_device(local_rank)
    store: distributed.Store
    if node.master is None:
        store = distributed.FileStore(str(node.folder / "store"), size)
    else:
        try:
            store = distributed.TCPStore(*node.master, size, rank == 0, _MEETING)
        except distributed.DistError as error:
            raise InputError(
                "The nodes cannot meet at {}:{}. Check trainer.master_addr, or choose another trainer.master_port. "
                "{}".format(*node.master, str(error).partition("\n")[0])
            ) from error
    store.set_timeout(_WAITING)
    backend = "nccl" if options.accelerator == "cuda" else "gloo"
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=_WAITING)
