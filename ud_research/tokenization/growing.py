"""Adding characters to a finished tokenizer, whose pieces all keep their numbers."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ud_research.files import read_json, write_json
from ud_research.tokenization.pieces import PieceTokenizer


def write_grown(tokenizer: PieceTokenizer, lines: Iterable[str], folder: Path) -> None:
    """A copy with a piece for each character of `lines` that it reads as unknown. One of whole words stays as it is."""
    shutil.copytree(tokenizer.folder, folder)
    alphabet = sorted({character for line in lines for character in line if not character.isspace()})
    new = [c for c, ids in zip(alphabet, tokenizer.ids(alphabet), strict=True) if tokenizer.unknown in ids]
    saved = read_json(folder / "tokenizer.json")
    model, pieces = saved["model"], saved["model"]["vocab"]
    # Tokens that a hub tokenizer has added after its model's own would be numbered anew.
    if not new or model["type"] == "WordLevel" or len(pieces) != tokenizer.size:
        return
    if model["type"] == "Unigram":
        lowest = min(score for _, score in pieces)
        pieces += [[character, lowest] for character in new]
    else:
        prefix = model.get("continuing_subword_prefix") or ""
        new = [
            piece for piece in dict.fromkeys(start + c for c in new for start in ("", prefix)) if piece not in pieces
        ]
        pieces |= {piece: number for number, piece in enumerate(new, len(pieces))}
    write_json(folder / "tokenizer.json", saved, indent=None)
    if (listed := folder / "vocab.txt").is_file():
        with listed.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{piece}\n" for piece in new)
