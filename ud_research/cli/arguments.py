"""The options of each subcommand."""

import argparse
import re
from typing import Any

from ud_research.drawing.formats import PICTURES
from ud_research.version import __version__

HYDRA_COMMANDS = {
    "train": "train a model: ud-research train +experiment=lzh_mini",
    "evaluate": "score a saved model: ud-research evaluate model=RUN data.treebank=NAME",
}


class _Command(argparse.ArgumentParser):
    """Options may stand between the other arguments, and `-1,-2` is a value."""

    _is_mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._negative_number_matcher = re.compile(r"-\d[\d,-]*$")
        if self._subparsers or self._is_mixing:  # the intermixed parse calls this method itself
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ud-research", description="Train, run and score Universal Dependencies parsers."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", parser_class=_Command)
    for name, summary in HYDRA_COMMANDS.items():
        commands.add_parser(name, help=summary)
    for add in (_parse, _score, _errors, _draw, _clean, _vectors, _fill_mask, _table):
        add(commands)
    return parser


def _parse(commands: Any) -> None:
    parse = commands.add_parser("parse", help="parse text with a saved model")
    parse.add_argument("model", help="a run folder or its model/ folder")
    parse.add_argument("files", nargs="*", metavar="FILE", help="by default standard input")
    parse.add_argument(
        "--input",
        choices=("text", "sentences", "tokens", "conllu"),
        help="running text (the default), one sentence a line, the same with spaces between words, or CoNLL-U",
    )
    parse.add_argument(
        "--format",
        choices=("conllu", "json", *PICTURES, "lemmas", "bunsetsu-json", "bunsetsu-dot"),
        default="conllu",
        help="json and lemmas are one sentence a line",
    )
    parse.add_argument(
        "--keep", default="", metavar="COLUMNS", help="CoNLL-U columns to keep and use, such as upos,lemma"
    )
    parse.add_argument("--offsets", action="store_true", help="add each token's characters to MISC as TokenRange")
    parse.add_argument(
        "--words", metavar="FILE", help="names and terms, one a line, that are always words of their own"
    )
    parse.add_argument("--confidence", action="store_true", help="add the probability of each UPOS, head and relation")
    parse.add_argument("--source", action="store_true", help="add each sentence's file and line as a comment")
    parse.add_argument("--threads", type=_positive, metavar="N", help="by default up to 4")
    _shared(parse, "output", "device", "encoding")


def _score(commands: Any) -> None:
    score = commands.add_parser("score", help="score a CoNLL-U file with the CoNLL 2018 metrics, or compare two")
    score.add_argument("gold")
    score.add_argument("system", nargs="?", default="-", help="by default standard input")
    score.add_argument("other", nargs="?", help="a second system, to compare with the first")
    score.add_argument("-v", "--verbose", action="store_true", help="print all metrics")
    score.add_argument("-c", "--counts", action="store_true", help="print counts in place of percentages")
    score.add_argument("--json", action="store_true", help="print everything as JSON")
    score.add_argument("--samples", type=_positive, default=1000, metavar="N", help="bootstrap samples of a comparison")
    score.add_argument("--by-sentence", action="store_true", help="count a sentence whose text differs as wrong")
    _shared(score, "ignore-spaces", "select", "relabel", "encoding")


def _errors(commands: Any) -> None:
    errors = commands.add_parser("errors", help="count and plot the errors of one or more systems")
    errors.add_argument("gold")
    errors.add_argument("files", nargs="+", metavar="SYSTEM", help="CoNLL-U files")
    errors.add_argument("-o", "--output", required=True, metavar="FOLDER", help="for the CSV files and plots")
    errors.add_argument("--names", metavar="A,B", help="of the systems; by default their files'")
    errors.add_argument("--plots", choices=("png", "svg", "pdf"), default="png")
    _shared(errors, "ignore-spaces", "select", "relabel", "encoding")


def _draw(commands: Any) -> None:
    draw = commands.add_parser("draw", help="draw the trees of a CoNLL-U file, or how a system's differ from them")
    draw.add_argument("file", nargs="?", default="-", help="by default standard input")
    draw.add_argument("system", nargs="?", help="predictions for the same text: draws only what differs")
    draw.add_argument("--format", choices=PICTURES, help="by default from the name of the output, or else tree")
    _shared(draw, "ignore-spaces", "select", "output", "encoding")


def _clean(commands: Any) -> None:
    clean = commands.add_parser("clean", help="mend the typing errors that a CoNLL-U file marks")
    clean.add_argument("file", nargs="?", default="-", help="by default standard input")
    _shared(clean, "output", "encoding")


def _vectors(commands: Any) -> None:
    vectors = commands.add_parser("vectors", help="export, search and plot contextual vectors")
    actions = vectors.add_subparsers(dest="action", required=True, metavar="ACTION")
    export = actions.add_parser("export", help="write the vectors of each word and sentence as Parquet")
    export.add_argument("encoder", help="a run, model or encoder folder, or a hub name")
    export.add_argument("files", nargs="*", metavar="FILE", help="CoNLL-U; by default standard input")
    export.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new folder")
    export.add_argument("--layers", type=_layers, default=[-1], help="all, or such as 0,6,12; by default the last")
    export.add_argument("--lemmas", action="store_true", help="read lemmas, as an encoder pretrained on them does")
    export.add_argument("--cls", action="store_true", help="a sentence's vector is that of [CLS], not the mean")
    _shared(export, "device", "encoding")

    similar = actions.add_parser("similar", help="find the words that are nearest to a word in context")
    similar.add_argument("folder")
    similar.add_argument("query", help="a sentence with one word in [brackets], or a sent_id (FILE:ID if it repeats)")
    similar.add_argument("word", nargs="?", type=_positive, help="after a sent_id, the word's id")
    similar.add_argument("--layer", type=int, default=-1, help="by default the last that was exported")
    similar.add_argument("--top", type=_positive, default=10, metavar="N")
    similar.add_argument("--among", action="append", default=[], metavar="WORD", help="only this form or lemma")

    plot = actions.add_parser("plot", help="plot words by t-SNE, one panel for each layer")
    plot.add_argument("folder")
    plot.add_argument("-o", "--output", required=True, metavar="FILE", help="ends in .png, .svg or .pdf")
    plot.add_argument("--words", metavar="FILE", help="forms or lemmas, one a line; a group may follow, as in CSV")
    plot.add_argument("--colour", "--color", metavar="COLUMN", help="such as upos, file, or a key of FEATS or MISC")
    plot.add_argument("--layers", type=_layers, help="by default all that were exported")
    _shared(plot, "encoding")
    plot.add_argument("--forms", action="store_true", help="write the words beside their points")
    plot.add_argument("--most", type=_positive, default=2000, metavar="N", help="of more words, a sample is plotted")


def _fill_mask(commands: Any) -> None:
    fill = commands.add_parser("fill-mask", help="guess each [MASK] with a pretrained encoder")
    fill.add_argument("encoder", help="a run folder, an encoder folder or a hub name")
    fill.add_argument("text", nargs="?", help="by default each line of standard input")
    fill.add_argument("--top", type=_positive, default=5, metavar="N", help="guesses for each mask")


def _table(commands: Any) -> None:
    table = commands.add_parser("table", help="run what a result table lacks, and write it as Markdown, LaTeX and CSV")
    table.add_argument("folder", help="holds table.yaml")
    table.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="for the runs, such as trainer.threads=1")
    table.add_argument(
        "--row", dest="rows", action="append", metavar="NAME", help="train this row only; may be repeated"
    )
    table.add_argument("--no-train", action="store_true", help="use the results that are there")


def _shared(command: argparse.ArgumentParser, *names: str) -> None:
    options: dict[str, dict[str, Any]] = {
        "output": {"metavar": "FILE", "help": "by default standard output"},
        "device": {"default": "cpu", "help": "cpu (the default), or a torch device such as cuda"},
        "encoding": {"type": _encoding, "help": "of the input files; by default UTF-8"},
        "ignore-spaces": {"action": "store_true", "help": "leave out words that are only whitespace"},
        "select": {"metavar": "[KEY=]PATTERN", "help": "only sentences whose sent_id, or comment KEY, matches"},
        "relabel": {"action": "append", "default": [], "metavar": "OLD=NEW", "help": "a relation, on both sides"},
    }
    for name in names:
        command.add_argument(*["-o"] * (name == "output"), f"--{name}", **options[name])


def _layers(text: str) -> list[int] | None:
    try:
        return None if text == "all" else [int(part) for part in text.split(",")]
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text} is neither `all` nor numbers between commas") from error


def _positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(f"{name} is not a known text encoding") from error
    return name
