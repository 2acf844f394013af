"""The whole network: one encoder pass, then boundaries, word vectors and heads."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ud_research.inputs.featurizer import Array, GapInputs, PieceInputs, WordInputs
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.encoders import Encoder
from ud_research.model.heads.gaps import GapHead, SegmenterOptions
from ud_research.model.heads.starts import StartHead
from ud_research.model.heads.tags import TagHead
from ud_research.model.labellers import LABELLERS, Labeller
from ud_research.model.layers import stitch_tensors
from ud_research.model.parsers import ParserOptions, Sizes, biaffine, parser_module
from ud_research.model.word_layer import WordLayer, WordOptions


@dataclass
class NetworkOptions:
    segmenter: SegmenterOptions = field(default_factory=SegmenterOptions)
    words: WordOptions = field(default_factory=WordOptions)
    parser: ParserOptions = field(default_factory=biaffine.Options)


class Batch(NamedTuple):
    pieces: PieceInputs | Array  # or their states, from a frozen encoder
    gaps: GapInputs
    words: WordInputs
    targets: dict[str, Any]  # by the name of the head that takes them


class Network(nn.Module):
    """`parts` holds what the pipeline calls by name. A column without training data has no part."""

    def __init__(self, encoder: Encoder, options: NetworkOptions, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.options = options
        labels = vocabulary.labels
        words = WordLayer(options.words, encoder.width, len(vocabulary.word_features))
        gaps = GapHead(options.segmenter, encoder.width, len(vocabulary.gap_features), len(vocabulary.expansions))
        heads: dict[str, nn.Module] = {"starts": StartHead(words.width)}
        heads |= {column: TagHead(words.width, len(labels[column])) for column in labels if column != "deprel"}
        if vocabulary.edits:
            heads["lemma"] = TagHead(words.width, len(vocabulary.edits))
        self.word_heads = list(heads)
        if "deprel" in labels:
            sizes = Sizes(encoder.width, words.width, encoder.readout.attention_layer is not None)
            heads |= parser_module(options.parser.kind).parts(options.parser, sizes, vocabulary)
        self.parts: Any = nn.ModuleDict({"encoder": encoder, "gaps": gaps, "words": words, **heads})

    @property
    def encoder(self) -> Encoder:
        return self.parts["encoder"]

    @property
    def labellers(self) -> dict[str, Labeller]:
        return {name: self.parts[name] for name in LABELLERS if name in self.parts}

    def add_labellers(self, labellers: dict[str, Labeller]) -> None:
        """They are finished models, and learn nothing more here."""
        self.parts.update({name: labeller.requires_grad_(False) for name, labeller in labellers.items()})

    def grown(self, vocabulary: Vocabulary) -> "Network":
        """A network for an extended vocabulary, with these weights for everything that was there."""
        network = Network(self.encoder, self.options, vocabulary)
        network.add_labellers(self.labellers)
        weights = network.state_dict()
        for name, old in self.state_dict().items():
            weights[name][tuple(map(slice, old.shape))] = old
        return network

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Each head's loss, summed over the batch."""
        parts = self.parts
        if isinstance(batch.pieces, Tensor):
            pieces = self.encoder.mixed(batch.pieces)
        else:
            pieces = stitch_tensors([self.encoder(*group) for group in batch.pieces.groups], batch.pieces.keep)
        outputs = [
            parts["words"](functional.embedding(first, pieces), functional.embedding(last, pieces), *rest)
            for first, last, *rest in batch.words.groups
        ]
        words = stitch_tensors(outputs, batch.words.keep)
        losses = {"gaps": GapHead.loss(parts["gaps"](pieces, *batch.gaps), *batch.targets["gaps"])}
        losses |= {name: parts[name].loss(words, batch.targets[name]) for name in self.word_heads}
        if "parser" in batch.targets:
            losses |= parser_module(self.options.parser.kind).losses(parts, pieces, words, batch.targets["parser"])
        return losses

    @torch.inference_mode()
    def score(self, part: str, *inputs: NDArray[Any]) -> NDArray[Any]:
        """The pipeline's `Scorer`. The network must be in evaluation mode."""
        device = self.parts["words"].norm.weight.device
        with torch.autocast(device.type, enabled=False):
            return self.parts[part](*(torch.from_numpy(x).to(device) for x in inputs)).cpu().numpy()
