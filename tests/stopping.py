"""train.py, but it signals its whole process group during a step: stopping.py SIGNAL STAGE STEP JOB OVERRIDES..."""

import os
import signal
import sys

from ud_research.cli.main import main
from ud_research.training.engine.module import TrainingModule

if __name__ == "__main__":
    name, stage, step, job = sys.argv[1:5]
    training_step, arrivals = TrainingModule.training_step, []

    def stopping_step(self, *arguments):
        if (self.name, self.global_step + 1) == (stage, int(step)) and self not in arrivals:
            arrivals.append(self)
            if len(arrivals) == int(job):
                os.killpg(0, getattr(signal, name))
        return training_step(self, *arguments)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    signal.signal(signal.SIGUSR2, lambda *_: sys.exit(77))  # as submitit does, once it has queued the job again
    TrainingModule.training_step = stopping_step
    main(["train", *sys.argv[5:]])
