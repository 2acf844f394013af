"""A large encoder in 8-bit integers, for its ONNX graph.

Each row of a product has a scale of its own, so a piece's vector does not depend on the rest of its batch.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.model.piece_encoder import Encoder


def quantized(encoder: Encoder) -> Encoder:
    """A copy that can only be traced."""
    table = encoder.model.get_input_embeddings()
    swapped: dict[int, Any] = {id(layer): _Linear(layer) for layer in encoder.modules() if type(layer) is nn.Linear}
    return deepcopy(encoder, swapped | {id(table): _Embedding(table)})


def row_scales(values: Tensor, largest: int = 127) -> Tensor:
    return values.abs().amax(-1, keepdim=True).clamp_min(1e-8) / largest


class _Rounded(nn.Module):
    weight: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", row_scales(weight.detach()))
        self.register_buffer("weight", (weight.detach() / self.scales).round_().to(torch.int8))


class _Embedding(_Rounded):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__(table.weight)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float() * functional.embedding(ids, self.scales)


class _Linear(_Rounded):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.weight)
        self.weight, self.scales, self.bias = self.weight.T.contiguous(), self.scales[:, 0], layer.bias

    def forward(self, values: Tensor) -> Tensor:
        scales = row_scales(values)
        result = _IntegerProduct.apply(values / scales, self.weight, self.scales) * scales
        return result if self.bias is None else result + self.bias


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        return values.round() @ weight.float() * scales

    @staticmethod
    def symbolic(graph: Any, values: Any, weight: Any, scales: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", values, one, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, weight, one, scales, zero)
        return product.setType(values.type().with_sizes([None] * values.type().dim()))
