"""A plain Lightning callback."""

from pytorch_lightning import Callback, LightningModule, Trainer
from torch.nn.utils import get_total_norm
from torch.optim import Optimizer


class GradientNorm(Callback):
    """Logs the norm of the gradient before it is clipped."""

    def on_before_optimizer_step(self, trainer: Trainer, module: LightningModule, optimizer: Optimizer) -> None:
        module.log("gradient_norm", get_total_norm([p.grad for p in module.parameters() if p.grad is not None]))
