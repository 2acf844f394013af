"""A stage's optimizer and learning-rate scheduler."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, ReduceLROnPlateau

from ud_research.errors import InputError
from ud_research.training.schedule import Schedule
from ud_research.training.targets import build, target_of


def linear_warmup_and_decay(
    optimizer: Optimizer, total_steps: int, num_warmup_steps: int, final_rate: float
) -> LRScheduler:
    decay = max(1, total_steps - num_warmup_steps)
    return LambdaLR(
        optimizer,
        lambda step: min((step + 1) / num_warmup_steps, final_rate + (1 - final_rate) * (total_steps - step) / decay),
    )


def optimization(
    name: str, schedule: Schedule, parameters: Sequence[tuple[list[torch.nn.Parameter], float]], total: int
) -> tuple[Optimizer, LRScheduler]:
    """`parameters` are in groups with their peak learning rates. Only matrices decay."""
    for key in ("lr", "weight_decay"):
        if isinstance(schedule.optimizer, dict) and key in schedule.optimizer:
            raise InputError(f"Pass {name}.{key} in place of {name}.optimizer.{key}.")
    groups = [
        {"params": chosen, "lr": lr, "weight_decay": schedule.weight_decay * decays}
        for own, lr in parameters
        for decays in (True, False)
        if (chosen := [p for p in own if p.requires_grad and (p.ndim > 1) == decays])
    ]
    optimizer = build(schedule.optimizer, f"{name}.optimizer", groups)
    # Under the names that the schedulers of torch and transformers give them.
    usual: dict[str, Any] = dict.fromkeys(("total_steps", "num_training_steps", "T_max", "total_iters"), total) | {
        "num_warmup_steps": max(1, round(schedule.warmup * total)),
        "max_lr": [group["lr"] for group in groups],
        "final_rate": schedule.final_rate,
    }
    if target_of(schedule.scheduler, f"{name}.scheduler") is ReduceLROnPlateau:
        usual["mode"] = "max"
    return optimizer, build(schedule.scheduler, f"{name}.scheduler", optimizer, usual=usual)


def check_optimization(name: str, schedule: Schedule) -> None:
    """Find a wrong argument before the stages that come first have run."""
    optimization(name, schedule, [([torch.nn.Parameter(torch.zeros(1, 1))], 1.0)], 100)
