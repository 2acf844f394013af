"""The data model, named after the CoNLL-U columns. An empty column is the string `_`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

TAG_COLUMNS = ("lemma", "upos", "xpos", "feats")
CONFIDENCE_ITEM = re.compile(r"(?<![^|])(Upos|Head|Deprel)Confidence=(\d\.\d+)(?:\||$)")  # in MISC


@dataclass(slots=True)
class Word:
    """A syntactic word. After parsing text, `start` and `end` are its token's character offsets."""

    id: int
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: int | None = None
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"
    start: int | None = None
    end: int | None = None

    @property
    def relation(self) -> str:
        """DEPREL without its subtype."""
        return without_subtype(self.deprel)

    @property
    def confidence(self) -> dict[str, float]:
        """The probabilities in MISC, by column, if the parser was asked for them."""
        return {name.lower(): float(value) for name, value in CONFIDENCE_ITEM.findall(self.misc)}


@dataclass(slots=True)
class Multiword:
    """A token that stands for the words `first` to `last`, such as *aux* for *à les*."""

    first: int
    last: int
    form: str
    misc: str = "_"
    feats: str = "_"


Token = Word | Multiword


class Origin(NamedTuple):
    """Where a sentence was read."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(slots=True)
class Sentence:
    """`comments` and `empty_nodes` are whole lines, the latter keyed by the word they follow."""

    words: list[Word]
    multiwords: list[Multiword] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    empty_nodes: dict[int, list[str]] = field(default_factory=dict)
    origin: Origin | None = field(default=None, compare=False)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        """The sentence in CoNLL-U, with its closing blank line."""
        rows = [
            f"{w.id}\t{w.form}\t{w.lemma}\t{w.upos}\t{w.xpos}\t{w.feats}\t"
            f"{'_' if w.head is None else w.head}\t{w.deprel}\t{w.deps}\t{w.misc}"
            for w in self.words
        ]
        for m in self.multiwords:
            rows[m.first - 1] = (
                f"{m.first}-{m.last}\t{m.form}\t_\t_\t_\t{m.feats}\t_\t_\t_\t{m.misc}\n{rows[m.first - 1]}"
            )
        for after in sorted(self.empty_nodes, reverse=True):
            rows[after:after] = self.empty_nodes[after]
        return "\n".join([*self.comments, *rows, "\n"])

    def loaded(self) -> "Sentence":
        """One that holds its words in memory, as all do but those of a big training file."""
        return self

    def tokens(self) -> list[tuple[Token, list[Word]]]:
        """Each surface token with its words."""
        tokens: list[tuple[Token, list[Word]]] = [(word, [word]) for word in self.words]
        for m in reversed(self.multiwords):
            tokens[m.first - 1 : m.last] = [(m, self.words[m.first - 1 : m.last])]
        return tokens

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`, if the sentence has that comment."""
        for line in self.comments:
            name, equals, value = line[1:].partition("=")
            if equals and name.strip() == key:
                return value.strip()
        return None

    def place_of(self, word: Word) -> str:
        """Its file and line, for a message."""
        if not self.origin:
            return f"word {word.id}"
        rows_before = sum(token.first <= word.id for token in self.multiwords) + word.id - 1
        rows_before += sum(len(nodes) for after, nodes in self.empty_nodes.items() if after < word.id)
        return f"{self.origin.file}:{self.origin.line + len(self.comments) + rows_before}"

    @property
    def surface(self) -> Sequence[Token]:
        """The tokens."""
        return [token for token, _ in self.tokens()] if self.multiwords else self.words

    @property
    def text(self) -> str:
        """The forms joined by `SpaceAfter`."""
        return "".join([token.form + " " * space_after(token) for token in self.surface]).rstrip(" ")

    @property
    def has_space_after(self) -> bool:
        return space_after(self.surface[-1])

    @property
    def opens_paragraph(self) -> bool:
        return any(line[1:].lstrip().startswith(("newpar", "newdoc")) for line in self.comments)


def without_subtype(deprel: str) -> str:
    return deprel.partition(":")[0]


def items(column: str) -> list[str]:
    """Of FEATS, DEPS or MISC."""
    return [] if column == "_" else column.split("|")


def joined(parts: Iterable[str]) -> str:
    return "|".join(parts) or "_"


def values_by_key(column: str) -> dict[str, str]:
    """Of FEATS or MISC."""
    return {key: value for key, _, value in (item.partition("=") for item in items(column))}


def space_after(token: Token) -> bool:
    return "SpaceAfter=No" not in token.misc or "SpaceAfter=No" not in items(token.misc)  # the first test is faster
