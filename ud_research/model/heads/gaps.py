"""Token and word boundaries, and the rules that expand multiword tokens."""

from dataclasses import dataclass

from torch import Tensor, nn

from ud_research.inference.boundaries import KINDS
from ud_research.model.layers import FeatureSum, label_loss


@dataclass
class SegmenterOptions:
    width: int = 32  # of the layer that scores the gap after each character
    max_features: int = 40_000  # character n-grams with a vector of their own
    feature_dropout: float = 0.3
    uncertain: float = 6.0  # sentence starts with log odds within ± this are decided with the trees
    start_weight: float = 0.5  # of those log odds against the arc scores


class GapHead(nn.Module):
    def __init__(self, options: SegmenterOptions, piece_width: int, features: int, rules: int) -> None:
        super().__init__()
        self.left = nn.Linear(piece_width, options.width)
        self.right = nn.Linear(piece_width, options.width, bias=False)
        self.features = FeatureSum(features, options.width, options.feature_dropout, scale=3.0)
        self.output = nn.Linear(options.width, KINDS + 1 + rules)

    def forward(self, pieces: Tensor, left: Tensor, right: Tensor, features: Tensor) -> Tensor:
        """`[character, label]`, from `[piece, width]` and the pieces on both sides of each gap."""
        around = self.left(pieces).index_select(0, left) + self.right(pieces).index_select(0, right)
        return self.output((around + self.features(features)).relu())

    @staticmethod
    def loss(scores: Tensor, kinds: Tensor, rules: Tensor) -> Tensor:
        return label_loss(scores[:, :KINDS], kinds) + label_loss(scores[:, KINDS:], rules)
