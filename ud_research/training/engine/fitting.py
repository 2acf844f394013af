"""Setting up Lightning's trainer for a stage."""

import logging
from contextlib import nullcontext
from typing import Any

from lightning_fabric.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint, ProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy

from ud_research.model.arithmetic import fast_products, tensor_cores
from ud_research.training.engine import ranks
from ud_research.training.engine.callbacks import built_callbacks, callbacks_of
from ud_research.training.engine.checkpoints import AtomicCheckpointIO, Checkpoints
from ud_research.training.engine.module import LOG_EVERY, TrainingModule
from ud_research.training.engine.objective import Objective
from ud_research.training.engine.progress import Progress
from ud_research.training.engine.steps import StepsModule

log = logging.getLogger(__name__)


def fit(objective: Objective, checkpoints: Checkpoints, loggers: list[Logger]) -> dict[str, Any] | None:
    """Train to the end, or until a callback stops it. The objective is left with its best weights, on the CPU.

    The result is the best validation's metric, score and step.
    """
    steps, options = objective.steps, objective.steps.options
    callbacks = built_callbacks(callbacks_of(objective.name, options.callbacks))
    has_bar = any(isinstance(callback, ProgressBar) for callback in callbacks)
    is_distributed, on_cpu = ranks.world_size() > 1, options.accelerator == "cpu"
    trainer = Trainer(
        accelerator=options.accelerator,
        devices=options.devices,
        num_nodes=options.nodes,
        strategy=DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if is_distributed else "auto",
        precision="bf16-mixed" if options.precision == "bf16" and not on_cpu else "32-true",
        plugins=[AtomicCheckpointIO(), TorchElasticEnvironment() if is_distributed else LightningEnvironment()],
        callbacks=[checkpoints, *callbacks, *([] if has_bar else [Progress()])],
        logger=loggers,
        log_every_n_steps=LOG_EVERY,
        default_root_dir=checkpoints.path.parent,
        max_steps=steps.total,
        max_epochs=-1,
        accumulate_grad_batches=options.accumulate,
        limit_val_batches=int(objective.validations > 0),
        val_check_interval=1,  # the module sets each interval
        check_val_every_n_epoch=None,
        num_sanity_val_steps=int(objective.validates_first),
        use_distributed_sampler=False,
        enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in callbacks),
        enable_model_summary=False,
    )
    module, checkpoint = TrainingModule(objective), ranks.on_first(checkpoints.usable)
    on_this_cpu = nullcontext() if options.compile else fast_products(objective, options.precision)
    with on_this_cpu if on_cpu else tensor_cores():
        trainer.fit(module, datamodule=StepsModule(steps), ckpt_path=checkpoint, weights_only=True)
    if trainer.global_step < steps.total:
        log.info("A callback ended %s at step %d of %d.", objective.name, trainer.global_step, steps.total)
    if module.best:
        objective.load_state_dict(module.best_weights, strict=module.strict_loading)
    return module.best
