"""Taking over the tokenizer of a pretrained encoder."""

import logging
from collections.abc import Mapping
from pathlib import Path

from anyascii import anyascii
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from ud_research.errors import InputError
from ud_research.files import write_text
from ud_research.tokenization.learning import add_specials
from ud_research.tokenization.pieces import PieceTokenizer

log = logging.getLogger(__name__)
_UNKNOWN_SCRIPT = 0.05  # share of a text's letters


def fetch_tokenizer(name: str, revision: str | None, folder: Path) -> None:
    """Write the tokenizer of a hub name or folder in the form that `PieceTokenizer` reads."""
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"Cannot open the tokenizer of {name}: {error}") from error
    tokenizer.save_pretrained(folder)
    if getattr(tokenizer, "word_tokenizer_type", None) == "mecab" and tokenizer.subword_tokenizer_type == "wordpiece":
        # BertJapaneseTokenizer gives no offsets, so its WordPiece step is rebuilt.
        pieces = Tokenizer(models.WordPiece(tokenizer.get_vocab(), unk_token=tokenizer.unk_token))
        composing = (
            normalizers.NFKC() if (tokenizer.mecab_kwargs or {}).get("normalize_text", True) else normalizers.NFC()
        )
        pieces.normalizer = (
            normalizers.Sequence([composing, normalizers.Lowercase()]) if tokenizer.do_lower_case else composing
        )
        pieces.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        add_specials(pieces)
        write_text(folder / "tokenizer.json", pieces.to_str())
    if not (folder / "tokenizer.json").is_file():
        raise InputError(f"The tokenizer of {name} gives no character offsets, so it cannot be used.")


def romanize_unknown(folder: Path, letters: Mapping[str, int]) -> None:
    """Make a tokenizer read the letters that it lacks as Latin ones, if they are many among these counts.

    Each word of such a script would otherwise be one unknown piece.
    """
    tokenizer = PieceTokenizer(folder)
    unknown = [
        char for char, ids in zip(letters, tokenizer.ids(list(letters)), strict=True) if tokenizer.unknown in ids
    ]
    share = sum(letters[char] for char in unknown) / max(1, sum(letters.values()))
    if share >= _UNKNOWN_SCRIPT:
        log.info("The encoder lacks %.0f%% of this text's letters, so it reads them in Latin letters.", 100 * share)
        pieces = Tokenizer.from_file(str(folder / "tokenizer.json"))
        steps = [normalizers.Replace(char, latin) for char in sorted(unknown) if (latin := anyascii(char)).isalpha()]
        pieces.normalizer = normalizers.Sequence([*steps, *([pieces.normalizer] if pieces.normalizer else [])])
        write_text(folder / "tokenizer.json", pieces.to_str())
