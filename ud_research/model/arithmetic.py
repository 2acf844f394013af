"""Fast matrix products in torch.

On a CPU they go through oneDNN: on AMD processors, twice as fast as torch's default in 32 bits, and four times in bf16.
Autocast would be slower than 32 bits: oneDNN compiles a kernel for each new shape, and attention is slow in bf16.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

_SMALLEST = 4096  # parameters of a layer that gains


def has_native_bf16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def tensor_cores() -> Iterator[None]:
    """Meanwhile, a GPU multiplies 32-bit matrices in TF32."""
    before, torch.backends.cuda.matmul.allow_tf32 = torch.backends.cuda.matmul.allow_tf32, True
    try:
        yield
    finally:
        torch.backends.cuda.matmul.allow_tf32 = before


@contextmanager
def fast_products(network: nn.Module, precision: str) -> Iterator[None]:
    """Meanwhile, its linear layers take and give 32 bits, and multiply in `precision`: 32 or bf16."""
    layers = [m for m in network.modules() if type(m) is nn.Linear and m.weight.numel() >= _SMALLEST]
    for layer in layers if torch.backends.mkldnn.is_available() else ():
        vars(layer)["forward"] = _Product(layer, precision == "bf16")
    try:
        yield
    finally:
        for layer in layers:
            vars(layer).pop("forward", None)


class _Product:
    def __init__(self, layer: nn.Linear, in_bf16: bool) -> None:
        self._layer, self._in_bf16 = layer, in_bf16
        self._frozen: Tensor | None = None

    def __call__(self, values: Tensor) -> Tensor:
        weight, bias = self._layer.weight, self._layer.bias
        rows = values.flatten(0, -2) if values.ndim > 1 else values[None]
        if not (values.is_cpu and values.dtype == torch.float32 and (count := len(rows))):
            return functional.linear(values, weight, bias)
        # Layers that learn are validated in 32 bits, as they will parse.
        in_bf16 = self._in_bf16 and (torch.is_grad_enabled() or not weight.requires_grad)
        rows = rows.bfloat16() if in_bf16 else rows
        if padding := -count % max(32, 1 << count.bit_length() >> 5):  # so that few shapes occur
            rows = functional.pad(rows, (0, 0, 0, padding))
        if in_bf16:
            result = functional.linear(rows, self._rounded(weight), None if bias is None else bias.bfloat16())
        else:
            result = functional.linear(rows.contiguous().to_mkldnn(), weight, bias).to_dense()
        return (result[:count] if padding else result).float().view(*values.shape[:-1], -1)

    def _rounded(self, weight: Tensor) -> Tensor:
        if weight.requires_grad:
            self._frozen = None
            return weight.bfloat16()
        if self._frozen is None:
            with torch.inference_mode(False):  # or training could not use it after a validation
                self._frozen = weight.bfloat16()
        return self._frozen
