"""What a GPU node and its scheduler do to a run."""

import os
import pickle
import signal
import subprocess
import sys

import launched
import pytest
import torch

from ud_research.errors import InputError
from ud_research.training.engine import launching
from ud_research.training.engine.hardware import TrainerOptions

LOADER = """
import os, signal, sys
from tokenizers import Tokenizer, models
from torch.utils.data import DataLoader
from ud_research.training.engine.signals import prepare_worker

tokenizer = Tokenizer(models.WordLevel({"a": 0}, "a"))

def count(texts):
    %s
    return len(tokenizer.encode_batch(texts))

signal.signal(signal.SIGUSR2, lambda *_: sys.exit("a worker has queued the job again"))
tokenizer.encode_batch(["a"] * 64)
worker = {"num_workers": 1, "worker_init_fn": prepare_worker, "multiprocessing_context": "fork"}
print(*DataLoader(["a"] * 64, 64, collate_fn=count, timeout=20, **worker))
"""


def output(*command, status=0, **variables):
    """In a process group of its own, so that its signals reach nothing else."""
    done = subprocess.run(
        command, env=os.environ | variables, start_new_session=True, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == status, done.stderr
    return done.stdout.strip()


def test_a_forked_worker_tokenizes_after_its_parent_did_so_in_parallel():
    assert output(sys.executable, "-c", LOADER % "", TOKENIZERS_PARALLELISM="true") == "64"


def test_a_worker_outlives_the_signal_to_requeue():
    assert output(sys.executable, "-c", LOADER % "os.kill(os.getpid(), signal.SIGUSR2)") == "64"


def test_all_ranks_save_before_the_job_is_queued_again():
    assert output(sys.executable, launched.__file__, "run_out_of_time", status=77) == "requeued with saved-0 saved-1"


def test_a_run_under_nohup_outlives_its_terminal():
    assert output("nohup", sys.executable, launched.__file__, "hang_up") == "[0, 1]"


def test_a_crashed_rank_s_error_can_be_carried_to_the_sweep():
    handlers = [signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)]
    with pytest.raises(Exception, match="CUDA out of memory") as caught:
        launching.launch(launched.crash, launched.TWO)
    carried = pickle.loads(pickle.dumps(caught.value))
    assert "process 1 failed with OutOfMemoryError" in str(carried) and "in crash" in carried.__notes__[0]
    assert handlers == [signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)]


def test_torchrun_s_processes_do_not_each_train_on_their_own(monkeypatch):
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "none")
    monkeypatch.setenv("WORLD_SIZE", "4")
    with pytest.raises(InputError, match="In place of torchrun"):
        launching.launch(list, TrainerOptions("cpu"))


def test_jobs_that_share_their_first_node_meet_at_different_ports(monkeypatch):
    def port(job, **options):
        monkeypatch.setenv("SLURM_JOB_ID", job)
        return launching.meeting_point(TrainerOptions(nodes=2, master_addr="127.0.0.1", **options))[1]

    assert port("4100017") == port("4100017") != port("4100018")
    assert port("4100017", master_port=1234) == 1234


def test_a_job_that_holds_gpus_does_not_train_on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert TrainerOptions(devices=-1).resolved().accelerator == "cpu"
    monkeypatch.setenv("SLURM_JOB_GPUS", "0,1,2,3")
    with pytest.raises(InputError, match="pass trainer=cpu"):
        TrainerOptions(devices=-1).resolved()
    assert TrainerOptions("cpu").resolved().accelerator == "cpu"


def test_nor_does_one_whose_launcher_asks_for_them(command, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(SystemExit, match="pass trainer=cpu"):
        command("train", "+experiment=demo", "hydra/launcher=a100", "trainer=ddp", "stages=[tokenizer]")


def test_a_driver_that_is_too_old_is_named(monkeypatch):
    def start():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040).")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "_lazy_init", start)
    with pytest.raises(InputError, match=r"can use none: The NVIDIA driver .* too old .* pass trainer=cpu"):
        TrainerOptions().resolved()
