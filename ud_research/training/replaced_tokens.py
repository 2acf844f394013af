"""Pretraining by replaced-token detection (ELECTRA: Clark et al. 2020)."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from ud_research.model.encoders import Checkpoint, with_layers
from ud_research.model.layers import label_loss
from ud_research.model.masked_lm import MaskedLM
from ud_research.training.pretraining import MaskedLanguageModelling, MaskedRows, PretrainingSetup


class ReplacedTokenDetection(MaskedLanguageModelling):
    """A shallower masked LM with the same embeddings fills the masks, and the encoder finds what it has changed."""

    def __init__(self, setup: PretrainingSetup, weight: float = 8.0) -> None:
        super().__init__(setup)
        config, self._weight = setup.checkpoint.config, weight
        self.filler = MaskedLM(Checkpoint(with_layers(deepcopy(config), max(1, config.num_hidden_layers // 3))))
        self.filler.model.set_input_embeddings(self.model.get_input_embeddings())
        self.filler.model.tie_weights()
        self.detector = nn.Linear(config.hidden_size, 1)

    @property
    def model(self) -> PreTrainedModel:
        """Without the output layer, which has learnt nothing."""
        return self.masked_lm.model.base_model

    def losses(self, batch: MaskedRows) -> dict[str, Tensor]:
        scores = self.filler(*batch[:4])
        with torch.no_grad():
            drawn = (scores.float() - torch.empty_like(scores, dtype=torch.float32).exponential_().log()).argmax(-1)
        ids = batch.ids.flatten().index_put((batch.masked,), drawn).view_as(batch.ids)
        hidden = self.masked_lm.hidden(ids, batch.documents, batch.positions)
        found = self.detector(hidden)[:, 0].float()
        changed = torch.zeros_like(found).index_put((batch.masked,), (drawn != batch.labels).float())
        replaced = functional.binary_cross_entropy_with_logits(found, changed, reduction="sum")
        own = {"masked": label_loss(scores, batch.labels), "replaced": replaced * self._weight}
        return own | self.marks_loss(hidden, batch)
