import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.model.layers import Dropout, label_loss
from ud_research.tasks.relations.task import RelationLabeller


class RelationHead(nn.Module):
    def __init__(self, task: RelationLabeller, width: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 2 * task.relation_width)
        self.output = nn.Linear(3 * task.relation_width, len(task.labels))
        self.dropout = Dropout(task.dropout)

    def forward(self, words: Tensor, head_rows: Tensor) -> Tensor:
        """`[word, relation]`, for the arc from the word at `head_rows` to each word."""
        dependents, heads = self.dropout(functional.leaky_relu(self.roles(words), 0.1)).chunk(2, -1)
        heads = heads.index_select(0, head_rows)
        return self.output(torch.cat([dependents, heads, dependents * heads], -1))

    def loss(self, words: Tensor, head_rows: Tensor, relations: Tensor) -> Tensor:
        return label_loss(self(words, head_rows), relations)

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.randn(size, self.roles.in_features), torch.randint(size, (size,))
