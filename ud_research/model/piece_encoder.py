"""The network's first part: from windows of piece ids to their vectors in context."""

from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from ud_research.errors import InputError
from ud_research.inputs.featurizer import ATTENTION_REACH
from ud_research.model.encoders import (
    OFFSET_POSITIONS,
    Checkpoint,
    first_position,
    hidden_states,
    instantiate,
    layer_stack,
)
from ud_research.model.layers import Dropout
from ud_research.tokenization.pieces import PieceTokenizer

_STEPWISE = ("bert", *OFFSET_POSITIONS)  # the families whose layers can be called one by one
_LARGE = 30_000_000  # parameters


@dataclass
class Readout:
    """What is taken from an encoder: by default its last layer."""

    mix_layers: bool = False
    attention_layer: int | None = None
    mixed_layers: list[int] | None = None  # by default all


class Encoder(nn.Module):
    """The body of a Hugging Face model, or the encoder half of an encoder-decoder.

    It runs in two halves, so that the output of a frozen `lower` half can be cached. That half has `cut` layers.
    """

    def __init__(self, checkpoint: Checkpoint, readout: Readout | None = None) -> None:
        super().__init__()
        config = checkpoint.config
        has_decoder = config.model_type in ("t5", "mt5", "umt5")
        factory = transformers.AutoModelForTextEncoding if has_decoder else transformers.AutoModel
        self.model: Any = instantiate(factory, checkpoint)
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        for module in list(self.model.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))
        self.readout = readout or Readout()
        self.width = self._size = int(config.hidden_size)
        self.depth = self.cut = int(config.num_hidden_layers)
        self._read = [self.depth]
        if self.readout.mix_layers:
            self._read = _layer_numbers(self.readout.mixed_layers, self.depth)
            self.layer_weights = nn.Parameter(torch.zeros(len(self._read)))
        if (layer := self.readout.attention_layer) is not None:
            if not -self.depth <= layer < self.depth:
                raise InputError(f"encoder.attention_layer is {layer}, and the encoder has {self.depth} layers.")
            self.model.set_attn_implementation("eager")  # the others do not return their weights
            self.width += 2 * ATTENTION_REACH + 1
        self._is_stepwise = config.model_type in _STEPWISE and layer is None

    @property
    def is_traceable(self) -> bool:
        is_plain = not self.readout.mix_layers and self.readout.attention_layer is None
        return self._is_stepwise or (self.model.config.model_type == "modernbert" and is_plain)

    @property
    def is_large(self) -> bool:
        """Such an encoder is stored in 16 bits, and parses in 8."""
        return sum(parameter.numel() for parameter in self.model.parameters()) >= _LARGE

    @property
    def lower_is_frozen(self) -> bool:
        return not any(parameter.requires_grad for parameter in self.lower_parameters())

    def lower_parameters(self) -> list[nn.Parameter]:
        upper = set(self.model.encoder.layer[self.cut :].parameters() if self.cut < self.depth else ())
        return [parameter for parameter in self.model.parameters() if parameter not in upper]

    def freeze(self, layers: int) -> None:
        """Keep the embeddings and the lowest `layers` as they are. Below 0, all but that many."""
        stack = layer_stack(self.model)
        if stack is None or layers > self.depth:
            raise InputError(f"encoder.frozen_layers is {layers}, and this encoder has no such layers to freeze.")
        getattr(self.model, "embeddings", self.model.get_input_embeddings()).requires_grad_(False)
        stack[:layers].requires_grad_(False)
        if self._is_stepwise:
            self.cut = len(stack[:layers])

    @torch.no_grad()
    def add_pieces(self, old: PieceTokenizer, size: int) -> None:
        """Make room for a tokenizer that has grown to `size`. Its new pieces start as the unknown one."""
        if size > self.model.get_input_embeddings().num_embeddings:
            self.model.resize_token_embeddings(size, mean_resizing=False)
        vectors = self.model.get_input_embeddings().weight
        vectors[old.size : size] = vectors[old.unknown].clone()

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        """`[window, piece, width]`, from the pieces' ids or from what `lower` has made of them."""
        if pieces.is_floating_point():
            return self._upper([x.float() for x in pieces.split(self._size, -1)], mask)
        return self._upper(self._lower(pieces, mask), mask)

    def lower(self, ids: Tensor, mask: Tensor) -> Tensor:
        """In 16 bits, side by side: the layers to mix, and then the upper half's input or else the attention."""
        return torch.cat([x.half() for x in self._lower(ids, mask)], -1)

    def _lower(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        positions = torch.arange(ids.shape[1], device=ids.device)
        if self._is_stepwise:
            places = positions[None] + first_position(self.model.config)
            hidden = self.model.embeddings(input_ids=ids, token_type_ids=torch.zeros_like(ids), position_ids=places)
            return self._through(hidden, mask, 0, self.cut)
        if self.is_traceable:  # transformers' own mask code is not
            return [hidden_states(self.model, ids, mask, positions[None])]
        mix, layer = self.readout.mix_layers, self.readout.attention_layer
        output = self.model(
            input_ids=ids, attention_mask=mask, output_hidden_states=mix, output_attentions=layer is not None
        )
        states = [self._normed(output.hidden_states[i]) for i in self._read] if mix else [output.last_hidden_state]
        if layer is not None:
            attention = functional.pad(output.attentions[layer].mean(1), (ATTENTION_REACH, ATTENTION_REACH))
            near = positions[:, None] + torch.arange(2 * ATTENTION_REACH + 1, device=ids.device)
            states.append(attention.gather(2, near.expand(len(ids), -1, -1)))
        return states

    def _upper(self, states: list[Tensor], mask: Tensor) -> Tensor:
        if self._is_stepwise:
            *states, top = [*states[:-1], *self._through(states[-1], mask, self.cut, self.depth)]
            if self.depth in self._read:
                states.append(self._normed(top) if self.readout.mix_layers else top)
        vectors, attention = states[0], states[len(self._read) :]
        if self.readout.mix_layers:
            shares = self.layer_weights.softmax(0)
            vectors = vectors * shares[0]
            for number in range(1, len(self._read)):
                vectors = vectors + states[number] * shares[number]
        return torch.cat([vectors, *attention], -1) if attention else vectors

    def _through(self, hidden: Tensor, mask: Tensor, first: int, last: int) -> list[Tensor]:
        """From the output of layer `first`: the layers to mix that are below `last`, and then its own output."""
        allowed, states = torch.where(mask.bool(), 0.0, -1e9)[:, None, None], []
        for number in range(first, last):
            states += [self._normed(hidden)] if number in self._read else []
            hidden = self.model.encoder.layer[number](hidden, allowed)
        return [*states, hidden]

    def _normed(self, hidden: Tensor) -> Tensor:
        return functional.layer_norm(hidden, [self._size])


def _layer_numbers(chosen: list[int] | None, depth: int) -> list[int]:
    """Counted from the top, those that a shallow encoder lacks are passed over."""
    layers = range(depth + 1)
    numbers = sorted({layers[n] for n in layers if chosen is None or n in chosen or n - len(layers) in chosen})
    if not numbers or max(chosen or [0]) > depth:
        raise InputError(f"encoder.mixed_layers is {chosen}, and the encoder has {depth} layers.")
    return numbers
