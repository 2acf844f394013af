"""Work for two launched processes. As a script, it launches them as a submitit job would: launched.py WORK"""

import os
import signal
import sys
import time
from pathlib import Path

import torch

from ud_research.training.engine import ranks
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.launching import launch
from ud_research.training.engine.signals import StopRequest

TWO = TrainerOptions("cpu", devices=2)


def crash():
    if ranks.rank():
        raise torch.OutOfMemoryError("CUDA out of memory")
    ranks.gather(None)


def signal_all(number):
    ranks.gather(None)
    if ranks.rank() == 0:
        os.killpg(0, number)


def hang_up():
    signal_all(signal.SIGHUP)
    time.sleep(0.5)
    return ranks.gather(ranks.rank())


def run_out_of_time():
    stop = StopRequest()
    stop.listen()
    signal_all(signal.SIGUSR2)
    while not any(ranks.gather(stop.is_made)):
        time.sleep(0.01)
    time.sleep(0.5)
    Path(f"saved-{ranks.rank()}").touch()
    stop.obey()


def requeue(*_):
    print("requeued with", *sorted(Path().glob("saved-*")))
    sys.exit(77)


if __name__ == "__main__":
    signal.signal(signal.SIGUSR2, requeue)
    print(launch(globals()[sys.argv[1]], TWO))
