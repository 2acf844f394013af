"""From piece vectors and word features to word vectors in context."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ud_research.inputs.featurizer import HINT_VALUES
from ud_research.model.layers import Dropout, FeatureSum
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, WINDOW, option


@dataclass
class WordOptions:
    width: int = option(112, POSITIVE)  # of the word embeddings, and of each direction of the BiLSTM
    layers: int = option(2, NOT_NEGATIVE)  # of the BiLSTM; 0 leaves it out
    window: int = option(192, WINDOW)  # words that the BiLSTM reads at once
    max_features: int = option(30_000, NOT_NEGATIVE)  # forms, affixes and shapes with a vector of their own; 0 for none
    dropout: float = option(0.25, SHARE)
    feature_dropout: float = option(0.3, SHARE)
    feature_scale: float = 3.0


class WordLayer(nn.Module):
    def __init__(self, options: WordOptions, piece_width: int, features: int) -> None:
        super().__init__()
        width = options.width
        self.width = 2 * width
        inputs = width if options.layers else self.width
        self.pool = nn.Linear(2 * piece_width, inputs)
        self.features = FeatureSum(features, inputs, options.feature_dropout, options.feature_scale)
        self.hints = nn.Embedding(HINT_VALUES, inputs)
        nn.init.normal_(self.hints.weight, std=0.2)
        sizes = [inputs, *[self.width] * options.layers][: options.layers]
        self.rightward = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in sizes)
        self.leftward = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in sizes)
        self.norm = nn.LayerNorm(self.width)
        self.dropout = Dropout(options.dropout)
        for name, parameter in [*self.rightward.named_parameters(), *self.leftward.named_parameters()]:
            if "weight" in name:
                nn.init.xavier_uniform_(parameter, gain=1.5)
            else:
                nn.init.zeros_(parameter)

    def forward(self, first: Tensor, last: Tensor, features: Tensor, hints: Tensor, lengths: Tensor) -> Tensor:
        """`[window, word, width]`, from the vectors of each word's first and last piece."""
        words = self.pool(torch.cat([first, last], -1)) + self.features(features)
        words = self.dropout(words) + self.hints(hints).sum(-2)
        for depth in range(len(self.rightward)):
            outputs = self.both_ways(depth, self.dropout(words) if depth else words, lengths)
            words = words + outputs if depth else outputs
        return self.dropout(self.norm(words))

    def both_ways(self, depth: int, inputs: Tensor, lengths: Tensor) -> Tensor:
        """One layer of the BiLSTM."""
        # Each window is reversed within its own length, so padding comes last in both directions.
        # Packed sequences would do the same, at a fraction of the speed on a CPU.
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        rows = torch.arange(inputs.shape[0], device=inputs.device)[:, None] * inputs.shape[1]
        order = (
            rows + torch.where(positions < lengths[:, None], lengths[:, None] - 1 - positions, positions)
        ).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view_as(values)

        rightward, leftward, inputs = self.rightward[depth], self.leftward[depth], inputs.float()
        with torch.autocast(inputs.device.type, enabled=False):  # an LSTM has no bf16 on many devices
            return torch.cat([rightward(inputs)[0], reverse(leftward(reverse(inputs))[0])], -1)
