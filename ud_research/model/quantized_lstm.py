"""The word layer's BiLSTM in 8-bit integers, for its ONNX graph.

ONNX Runtime's 8-bit LSTM takes its scales from the extremes of the whole batch, so a sentence's analysis would depend
on its neighbours. Here the extremes are always the same. The input is clipped, and gets two constant columns at the
bounds. The state gets two units whose gates are always open, so that they grow as fast as any unit can, one each way.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ud_research.model.quantization import row_scales
from ud_research.model.word_layer import WordLayer

_HEADROOM = 1.5  # of the bounds over an example's largest input
_GATES = [0, 3, 1, 2]  # ONNX has input, output, forget and cell; torch has input, forget, cell and output
_LARGEST = 63  # of a weight. In 7 bits, no sum overflows on a CPU without VNNI, so that keeps its speed.
_OPEN = 30.0  # a bias that saturates its gate


@torch.no_grad()
def quantized_words(layer: WordLayer, example: tuple[Tensor, ...]) -> WordLayer:
    """A copy that can only be traced. The bounds come from its inputs for `example`."""
    copy, bounds = deepcopy(layer), []

    def measured(depth: int, inputs: Tensor, lengths: Tensor) -> Tensor:
        bounds.append(_HEADROOM * float(inputs.abs().max()))
        return layer.both_ways(depth, inputs, lengths)

    def rounded(depth: int, inputs: Tensor, lengths: Tensor) -> Tensor:
        steps = inputs.transpose(0, 1)
        ends = torch.tensor([-bounds[depth], bounds[depth]]).expand(steps.shape[0], steps.shape[1], 2)
        steps = torch.cat([steps.clamp(-bounds[depth], bounds[depth]), ends], -1)
        states = _IntegerLSTM.apply(steps, lengths.int(), layer.width // 2 + 2, *weights[depth])
        return states[..., :-2].permute(2, 0, 1, 3).flatten(2)

    vars(copy)["both_ways"] = measured
    copy(*example)
    weights = [
        [torch.stack(pair) for pair in zip(_weights(rightward), _weights(leftward), strict=True)]
        for rightward, leftward in zip(layer.rightward, layer.leftward, strict=True)
    ]
    vars(copy)["both_ways"] = rounded
    return copy


def _weights(lstm: Any) -> list[Tensor]:
    """Of one direction, with the two more columns and units: for input and state, then the biases, then the scales."""

    def widened(weight: Tensor) -> Tensor:
        return functional.pad(weight.unflatten(0, (4, -1))[_GATES], (0, 2, 0, 2)).flatten(0, 1)

    matrices = widened(lstm.weight_ih_l0), widened(lstm.weight_hh_l0)
    opened = torch.tensor([[1, 1], [1, 1], [1, 1], [1, -1]]) * _OPEN
    biases = torch.cat([(lstm.bias_ih_l0 + lstm.bias_hh_l0).view(4, -1)[_GATES], opened], 1).flatten()
    scales = [row_scales(matrix, _LARGEST) for matrix in matrices]
    integers = [(matrix / scale).round().to(torch.int8).T for matrix, scale in zip(matrices, scales, strict=True)]
    zeros = torch.zeros(len(biases), dtype=torch.int8)
    return [*integers, functional.pad(biases, (0, len(biases))), scales[0][:, 0], zeros, scales[1][:, 0], zeros]


class _IntegerLSTM(torch.autograd.Function):
    """`[word, direction, window, unit]`, from `[word, window, width]`."""

    @staticmethod
    def forward(context: Any, steps: Tensor, lengths: Tensor, units: int, *weights: Tensor) -> Tensor:
        """The tracer only needs the shape."""
        return steps.new_zeros(len(steps), 2, len(lengths), units)

    @staticmethod
    def symbolic(graph: Any, steps: Any, lengths: Any, units: int, *weights: Any) -> Any:
        absent = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        inputs = steps, *weights[:3], lengths, absent, absent, absent, *weights[3:]
        states = graph.op(
            "com.microsoft::DynamicQuantizeLSTM", *inputs, hidden_size_i=units, direction_s="bidirectional"
        )
        return states.setType(steps.type().with_sizes([None, 2, None, units]))
