"""Japanese short units from MeCab, before a tokenizer cuts them into pieces."""

from importlib import import_module
from pathlib import Path
from typing import Any

from ud_research.errors import InputError
from ud_research.extras import needing_extra

_PACKAGES = ("unidic_lite", "unidic", "ipadic")


def mecab_settings(dictionary: str) -> dict[str, Any]:
    """A dictionary, named by its package or its folder, as `BertJapaneseTokenizer` takes it."""
    if dictionary in _PACKAGES:
        return {"mecab_dic": dictionary, "normalize_text": False}
    folder = Path(dictionary).expanduser().resolve()
    if not (folder / "dicrc").is_file():
        raise InputError(f"{dictionary} is not a MeCab dictionary: give a folder that holds dicrc, or unidic_lite.")
    return {"mecab_dic": None, "mecab_option": f'-d "{folder}" -r "{folder / "dicrc"}"', "normalize_text": False}


class Mecab:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        package, option = settings.get("mecab_dic"), settings.get("mecab_option") or ""
        if package not in (None, *_PACKAGES):
            raise InputError(f"Unknown MeCab dictionary: {package}")
        try:
            with needing_extra("japanese", "The MeCab tokenizer"):
                if package:
                    folder = import_module(package).DICDIR
                    option = f'-d "{folder}" -r "{Path(folder) / "mecabrc"}" {option}'
                self._tagger = import_module("fugashi").GenericTagger(f"{option} -Owakati")
        except RuntimeError as error:
            raise InputError(f"MeCab cannot open its dictionary ({option}).") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Mecab, (self.settings,)

    def __call__(self, text: str) -> str:
        """`text` with spaces between its units."""
        return str(self._tagger.parse(text))
