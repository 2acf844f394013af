"""Training a tokenizer. The same text always gives the same vocabulary, and no mark is stripped."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from ud_research.corpus.running_text import han_share
from ud_research.errors import InputError
from ud_research.files import write_json, write_text
from ud_research.options import POSITIVE, option
from ud_research.tokenization.mecab import Mecab, mecab_settings

SPECIALS = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
_UNKNOWN = SPECIALS["unk"]
Lines = Callable[[], Iterator[str]]


@dataclass
class TokenizerOptions:
    kind: str = "auto"  # char, byte, wordpiece, unigram, mecab, word; auto picks one from the data
    # For wordpiece, mecab, unigram: pieces beyond the single characters; word: all.
    vocab_size: int = option(2000, POSITIVE)
    book_size: int = 8000  # the vocab_size of recipe=book for this language
    max_piece_length: int = option(4, POSITIVE)  # unigram
    segmented: bool = False  # unigram: learn from the treebank's words rather than from running text
    dictionary: str = "unidic_lite"  # mecab: that package, or the folder of any other UniDic
    min_count: int = 1  # char, word: rarer ones are unknown
    word_list: str | None = None  # word: a file with the vocabulary, one word a line, in place of the text's own
    han_variants: bool = True  # read variant characters as the form that the treebank uses


def choose_kind(text: str, words: int) -> str:
    """A tokenizer for a treebank: by whether it spaces its words, and by the size of its alphabet."""
    if text.count(" ") > words / 2:
        return "wordpiece"
    return "char" if han_share(text) > 0.1 else "unigram"


def train_tokenizer(options: TokenizerOptions, lines: Lines, folder: Path) -> None:
    """Learn from `lines()` and write a folder that `AutoTokenizer` and `PieceTokenizer` both read."""
    if options.kind not in _LEARNERS:
        raise InputError(f"Unknown tokenizer.kind {options.kind}: choose from {', '.join(_LEARNERS)}.")
    settings: dict[str, object] = {f"{role}_token": token for role, token in SPECIALS.items()}
    settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    settings["model_input_names"] = ["input_ids", "attention_mask"]
    tokenizer = _LEARNERS[options.kind](options, lines)
    tokenizer.normalizer = normalizers.NFC()
    add_specials(tokenizer)
    if options.kind == "mecab":
        settings |= {"tokenizer_class": "BertJapaneseTokenizer", "word_tokenizer_type": "mecab"}
        settings |= {"mecab_kwargs": mecab_settings(options.dictionary), "do_lower_case": False}
        vocabulary = tokenizer.get_vocab()
        write_text(
            folder / "vocab.txt", "".join(f"{piece}\n" for piece in sorted(vocabulary, key=vocabulary.__getitem__))
        )
    write_text(folder / "tokenizer.json", tokenizer.to_str())
    write_json(folder / "tokenizer_config.json", settings)


def add_specials(tokenizer: Tokenizer) -> None:
    tokenizer.add_special_tokens(list(SPECIALS.values()))
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B [SEP]",
        special_tokens=[(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")],
    )


def _numbered(pieces: list[str]) -> dict[str, int]:
    return {piece: number for number, piece in enumerate(dict.fromkeys([*SPECIALS.values(), *pieces]))}


def _alphabet(lines: Lines, min_count: int = 1) -> list[str]:
    counts: Counter[str] = Counter()
    for line in lines():
        counts.update(line)
    return sorted(character for character, count in counts.items() if count >= min_count and not character.isspace())


def _characters(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(_numbered(_alphabet(lines, options.min_count)), [], unk_token=_UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.decoder = decoders.Fuse()
    return tokenizer


def _words(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    counts = Counter(word for line in lines() for word in line.split())
    chosen = [word for word, count in counts.most_common(options.vocab_size) if count >= options.min_count]
    tokenizer = Tokenizer(models.WordLevel(_numbered(list(counts) if options.word_list else chosen), _UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def _bytes(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(_numbered(sorted(pre_tokenizers.ByteLevel.alphabet())), [], unk_token=_UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def _wordpiece(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    splitter = pre_tokenizers.WhitespaceSplit() if options.kind == "mecab" else pre_tokenizers.BertPreTokenizer()
    alphabet = _alphabet(lines)
    # The trainer numbers the ## characters in hash order and breaks ties by number. Numbering
    # them beforehand makes it repeatable.
    seeds = list(_numbered(alphabet + [f"##{character}" for character in alphabet]))
    learner = Tokenizer(models.WordPiece(unk_token=_UNKNOWN))
    learner.pre_tokenizer = splitter
    trainer = trainers.WordPieceTrainer(
        vocab_size=len(seeds) + options.vocab_size, min_frequency=2, special_tokens=seeds, show_progress=False
    )
    learner.train_from_iterator(lines(), trainer)
    model = models.WordPiece(_numbered(sorted(learner.get_vocab())), unk_token=_UNKNOWN, max_input_chars_per_word=300)
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def _mecab_wordpiece(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    mecab = Mecab(mecab_settings(options.dictionary))
    return _wordpiece(options, lambda: map(mecab, lines()))


def _unigram(options: TokenizerOptions, lines: Lines) -> Tokenizer:
    # SentencePiece does the learning, because the Unigram trainer of `tokenizers` is not repeatable.
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.set_random_generator_seed(0)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(
            part[i : i + 500] for line in lines() for part in line.split() for i in range(0, len(part), 500)
        ),
        model_writer=model,
        vocab_size=len(_alphabet(lines)) + len(SPECIALS) + options.vocab_size,
        hard_vocab_limit=False,
        max_sentencepiece_length=options.max_piece_length,
        character_coverage=1.0,
        add_dummy_prefix=False,
        normalization_rule_name="identity",
        input_sentence_size=5_000_000,
        num_threads=1,
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    scores = {learnt.id_to_piece(i): learnt.get_score(i) for i in range(3, len(learnt))}  # after its own specials
    vocabulary = [(piece, scores.get(piece, 0.0)) for piece in _numbered(list(scores))]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=list(SPECIALS).index("unk")))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.decoder = decoders.Fuse()
    return tokenizer


_LEARNERS = {
    "char": _characters,
    "byte": _bytes,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "mecab": _mecab_wordpiece,
    "word": _words,
}
