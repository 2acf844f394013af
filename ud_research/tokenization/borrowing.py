"""Taking over the tokenizer of a pretrained encoder."""

from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from ud_research.errors import InputError
from ud_research.files import write_text
from ud_research.tokenization.learning import add_specials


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
