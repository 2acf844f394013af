"""The options of a whole run. Each group is defined beside the code that it configures."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ud_research.corpus.treebanks import SPLITS, DataOptions
from ud_research.errors import InputError
from ud_research.inference.conditions import check_conditions
from ud_research.inference.task import Task, finds_words
from ud_research.model.encoders import EncoderOptions
from ud_research.model.word_layer import WordOptions
from ud_research.options import NOT_NEGATIVE, check_limits, flattened, one_of, option, without_effect
from ud_research.tokenization.learning import TokenizerOptions
from ud_research.training.data.finetuning_data import FinetuneOptions
from ud_research.training.distillation import DistillOptions
from ud_research.training.engine.callbacks import built_callbacks
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.loggers import LoggerOptions
from ud_research.training.engine.optimizers import check_optimization
from ud_research.training.pretraining import PretrainOptions
from ud_research.training.provenance import code_hash, is_users
from ud_research.training.schedule import Schedule
from ud_research.training.targets import targets_in

NOT_OPTIONS = ("groups", "overrides", "teacher")


@dataclass
class EvaluateOptions:
    splits: list[str] = option(["dev", "test"], one_of(*SPLITS))
    conditions: list[str] = option(["raw", "gold"])  # gold+tags is the third


@dataclass
class RunConfig:
    name: str = option("run", affects_result=False)  # starts the name of a new run folder
    # By default a new folder under runs/; in a sweep, the folder of its jobs.
    run_dir: str | None = option(None, affects_result=False)
    # With a name, a job's folder follows from its options and code: runs/NAME/HASH.
    sweep: str | None = option(None, affects_result=False)
    cache_dir: str | None = option(None, affects_result=False)  # by default the user's cache folder
    seed: int = option(0, NOT_NEGATIVE)
    # Names, and further stages by `_target_`, which do count in the run's identity. Each brings in those that it needs.
    stages: list[Any] = option(["tokenizer", "pretrain", "finetune", "evaluate"], affects_result=False)
    init_from: str | None = None  # a finished model to continue training; its tokenizer and shape are kept
    data: DataOptions = field(default_factory=DataOptions)
    tokenizer: TokenizerOptions = field(default_factory=TokenizerOptions)
    encoder: EncoderOptions = field(default_factory=EncoderOptions)
    pretrain: PretrainOptions = field(default_factory=PretrainOptions)
    distill: DistillOptions = field(default_factory=DistillOptions)
    words: WordOptions = field(default_factory=WordOptions)
    tasks: dict[str, Any] = option({})  # each a `Task`, in the order in which they predict
    finetune: FinetuneOptions = field(default_factory=FinetuneOptions)
    evaluate: EvaluateOptions = option(EvaluateOptions(), affects_result=False)
    trainer: TrainerOptions = field(default_factory=TrainerOptions)
    logger: LoggerOptions = option(LoggerOptions(), affects_result=False)
    # The other keys at the top, such as `parser`, which count only where an option refers to them.
    groups: dict[str, Any] = option({}, affects_result=False)
    overrides: list[str] = option([], affects_result=False)  # as they were typed, for the model card
    teacher: Any = option(None, affects_result=False)  # what distill.teacher_overrides give, if they are needed

    @property
    def enabled_tasks(self) -> dict[str, Task]:
        return {name: task for name, task in self.tasks.items() if task.enabled}

    def targets(self) -> list[Any]:
        """The classes and functions that the options name, loggers aside."""
        counted = {key: value for key, value in asdict(self).items() if key not in ("logger", "groups", "teacher")}
        return [own for key, value in counted.items() for own in targets_in(value, key)]

    def options(self) -> dict[str, Any]:
        """As config.yaml holds them. `sources` has a hash of the user's own code, for each class that is named."""
        options = asdict(self)
        options["tasks"] = {name: {"kind": task.kind, **asdict(task)} for name, task in self.tasks.items()}
        sources = {f"{own.__module__}.{own.__qualname__}": code_hash(own) for own in self.targets() if is_users(own)}
        for name, task in self.enabled_tasks.items():
            sources |= {name: code_hash(*task.modules())} if is_users(type(task)) else {}
        groups, *_ = map(options.pop, NOT_OPTIONS)
        return options | groups | {"sources": sources}

    def check(self) -> None:
        """Refuse what would otherwise fail after minutes of training, or train nothing."""
        try:
            check_limits(self)
        except InputError as error:
            hint = " To skip pretraining, pass pretrain.enabled=false." * str(error).startswith("pretrain")
            raise InputError(f"{error}{hint}") from None
        check_conditions(self.evaluate.conditions)
        self.data.check()
        self.encoder.check()
        self.distill.check()
        self._check_tasks()
        if self.teacher:
            replace(self.teacher, data=self.data).check()
        if self.pretrain.corpora and self.encoder.name and not self.encoder.continue_pretraining:
            raise InputError("A hub encoder only reads pretrain.corpora with encoder.continue_pretraining=true.")
        if self.trainer.devices == 0:
            raise InputError("trainer.devices must be above 0, or -1 for all.")
        if self.pretrain.lemmas and (self.init_from or {"finetune", "evaluate"} & set(map(str, self.stages))):
            raise InputError("No parser can be built on lemmas. With pretrain.lemmas, pass 'stages=[pretrain]'.")
        if self.tokenizer.word_list and self.tokenizer.kind != "word":
            raise InputError("tokenizer.word_list is only read with tokenizer=word. Pass that too.")
        for name, options in (vars(self) | self.enabled_tasks).items():
            if isinstance(options, Schedule):
                check_optimization(name, options)
        self.finetune.built_augmentations()
        built_callbacks(self.trainer.callbacks)

    def _check_tasks(self) -> None:
        tasks = self.enabled_tasks.values()
        if not any(map(finds_words, tasks)):
            raise InputError("No enabled task finds the words.")
        if self.encoder.attention_layer is not None and not any(task.reads_attention for task in tasks):
            raise InputError("encoder.attention_layer is a feature that this parser does not read.")
        if self.data.dictionary and not any("lemma" in task.writes for task in tasks):
            raise InputError("data.dictionary holds lemmas, and no enabled task predicts them.")
        if unknown := [name for name in self.finetune.loss_weights if name not in self.tasks]:
            raise InputError(f"finetune.loss_weights has {unknown[0]}, and the tasks are {', '.join(self.tasks)}.")


def identity(options: dict[str, Any]) -> dict[str, Any]:
    """Of `RunConfig.options`, those that can change a run's result, by their dotted names."""
    ignored = [f"{name}." for name in without_effect(RunConfig())]
    if "tasks" in options:  # version 0.1.0 had groups in their place
        ignored += [f"{key}." for key in options.keys() - {"sources", *(own.name for own in fields(RunConfig))}]
    kept = {key: value for key, value in flattened(options).items() if not f"{key}.".startswith(tuple(ignored))}
    added = [stage for stage in options["stages"] if not isinstance(stage, str)]
    return kept | {"stages": added} if added else kept
