"""The options of a whole run. Each group is defined beside the code that it configures."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ud_research.corpus.treebanks import SPLITS, DataOptions
from ud_research.errors import InputError
from ud_research.inference.conditions import check_conditions
from ud_research.model.encoders import EncoderOptions
from ud_research.model.heads.gaps import SegmenterOptions
from ud_research.model.parsers import ParserOptions, parser_module
from ud_research.model.word_layer import WordOptions
from ud_research.tokenization.learning import TokenizerOptions
from ud_research.training.data.finetuning_data import FinetuneOptions
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.loggers import LoggerOptions
from ud_research.training.labelling import LabellerOptions
from ud_research.training.pretraining import PretrainOptions

STAGES = ("tokenizer", "pretrain", "labellers", "finetune", "evaluate")
_NO_EFFECT = {
    "": ("name", "run_dir", "sweep", "cache_dir", "stages", "logger", "evaluate"),
    "data": ("url",),
    "trainer": ("workers", "threads", "checkpoint_every", "node_rank", "master_addr", "master_port"),
}
_POSITIVE = (
    "epochs", "max_steps", "batch_pieces", "batch_sentences",
    "lr", "width", "heads", "feed_forward", "arc_width", "relation_width", "tag_weight", "start_weight", "local_window",
    "passage_words", "checks", "accumulate", "nodes", "checkpoint_every", "threads", "vocab_size", "max_piece_length",
    "max_positions",
)  # fmt: skip
_NOT_NEGATIVE = (
    "seed",
    "workers",
    "layers",
    "overlap_length",
    "max_features",
    "uncertain",
    "weight_decay",
    "trees",
    "frozen_layers",
)
_SHARES = ("dropout", "feature_dropout", "mask_rate", "warmup", "final_rate", "average", "swaps")
_SHARES_OF_PASSAGES = ("known_sentences", "known_tags", "lone_sentences")


@dataclass
class EvaluateOptions:
    splits: list[str] = field(default_factory=lambda: ["dev", "test"])
    conditions: list[str] = field(default_factory=lambda: ["raw", "gold"])  # gold+tags is the third


@dataclass
class RunConfig:
    name: str = "run"  # starts the name of a new run folder
    run_dir: str | None = None  # by default a new folder under runs/; in a sweep, the folder of its jobs
    sweep: str | None = None  # with a name, a job's folder follows from its config: runs/NAME/HASH
    cache_dir: str | None = None  # by default the user's cache folder
    seed: int = 0
    stages: list[str] = field(default_factory=lambda: list(STAGES))
    init_from: str | None = None  # a finished model to train onward; its tokenizer and shape are kept
    data: DataOptions = field(default_factory=DataOptions)
    tokenizer: TokenizerOptions = field(default_factory=TokenizerOptions)
    encoder: EncoderOptions = field(default_factory=EncoderOptions)
    pretrain: PretrainOptions = field(default_factory=PretrainOptions)
    segmenter: SegmenterOptions = field(default_factory=SegmenterOptions)
    words: WordOptions = field(default_factory=WordOptions)
    parser: ParserOptions = field(default_factory=ParserOptions)
    tagger: LabellerOptions = field(default_factory=LabellerOptions)  # stand-alone: tokens and UPOS
    splitter: LabellerOptions = field(default_factory=LabellerOptions)  # stand-alone: sentences
    finetune: FinetuneOptions = field(default_factory=FinetuneOptions)
    evaluate: EvaluateOptions = field(default_factory=EvaluateOptions)
    trainer: TrainerOptions = field(default_factory=TrainerOptions)
    logger: LoggerOptions = field(default_factory=LoggerOptions)

    def check(self) -> None:
        """Refuse what would otherwise fail after minutes of training, or train nothing."""
        for option, values, allowed in (
            ("stages", self.stages, STAGES),
            ("evaluate.splits", self.evaluate.splits, SPLITS),
        ):
            if unknown := [value for value in values if value not in allowed]:
                raise InputError(f"{option} has {unknown[0]}: choose from {', '.join(allowed)}.")
        check_conditions(self.evaluate.conditions)
        for option, value in flattened(asdict(self)).items():
            name = option.rpartition(".")[2]
            if name in _POSITIVE and value is not None and not value > 0:
                hint = " To skip pretraining, pass pretrain.enabled=false." if option.startswith("pretrain") else ""
                raise InputError(f"{option} must be above 0, not {value}.{hint}")
            if name in _SHARES and not 0 <= value < 1:
                raise InputError(f"{option} must be at least 0 and below 1, not {value}.")
            if name in _SHARES_OF_PASSAGES and not 0 <= value <= 1:
                raise InputError(f"{option} must be from 0 to 1, not {value}.")
            if name in _NOT_NEGATIVE and value is not None and value < 0:
                raise InputError(f"{option} must not be negative.")
            if name == "window" and value < 16:
                raise InputError(f"{option} must be at least 16, not {value}.")
        self.encoder.check()
        if type(self.parser) is not parser_module(self.parser.kind).Options:
            raise InputError(f"A parser comes with its own options: pass parser={self.parser.kind}, not parser.kind.")
        if self.pretrain.corpora and self.encoder.name and not self.encoder.continue_pretraining:
            raise InputError("A hub encoder only reads pretrain.corpora with encoder.continue_pretraining=true.")
        if self.trainer.devices == 0:
            raise InputError("trainer.devices must be above 0, or -1 for all.")
        if self.encoder.attention_layer is not None and self.parser.kind != "biaffine":
            raise InputError("encoder.attention_layer is a feature of the biaffine parser only.")
        if self.pretrain.lemmas and (self.init_from or set(self.stages) - {"tokenizer", "pretrain"}):
            raise InputError("No parser can be built on lemmas. With pretrain.lemmas, pass 'stages=[pretrain]'.")
        if self.tokenizer.word_list and self.tokenizer.kind != "word":
            raise InputError("tokenizer.word_list is only read with tokenizer=word. Pass that too.")
        if self.init_from and (self.tagger.enabled or self.splitter.enabled):
            raise InputError("init_from keeps a model's tagger and splitter as they are, and cannot train new ones.")


def flattened(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in options.items():
        result |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return result


def identity(options: dict[str, Any]) -> dict[str, Any]:
    """The options that can change a run's result, by their dotted names."""
    ignored = tuple(f"{group}.{key}.".lstrip(".") for group, keys in _NO_EFFECT.items() for key in keys)
    return {key: value for key, value in flattened(options).items() if not f"{key}.".startswith(ignored)}
