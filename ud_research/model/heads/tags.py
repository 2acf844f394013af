"""One label for each word: UPOS, XPOS, FEATS or a lemma's edit script."""

from torch import Tensor, nn

from ud_research.model.layers import label_loss


class TagHead(nn.Linear):
    """`[word, label]`"""

    def loss(self, words: Tensor, labels: Tensor) -> Tensor:
        return label_loss(self(words), labels)
