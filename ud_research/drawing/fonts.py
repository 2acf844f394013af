"""Finding installed fonts for the characters of a picture."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

# Sans-serif families first, and their regular weight.
_PREFERRED = re.compile(
    r"NotoSans(CJK|Thai)?-Regular|DejaVuSans$|Loma$|Arial Unicode|Hiragino Sans|Tahoma$|msyh$", re.I
)
_SHOWN = 8


class Families(NamedTuple):
    names: list[str]
    paths: list[str]
    characters: list[str]  # those that each was chosen for
    missing: str  # the characters that none has

    @property
    def complaint(self) -> str:
        shown = " ".join(f"{character} (U+{ord(character):04X})" for character in self.missing[:_SHOWN])
        more = f" and {len(self.missing) - _SHOWN} more" if len(self.missing) > _SHOWN else ""
        return (
            f"No installed font has {shown}{more}. Install one, such as Noto Sans CJK or Noto Sans Thai "
            "(on Debian and Ubuntu: apt install fonts-noto-cjk fonts-noto-core)."
        )


def families_for(text: str) -> Families:
    """The disk is searched, since matplotlib's own list lacks any font that was installed after it was made."""
    from matplotlib import font_manager, ft2font

    missing = {c for c in text if not c.isascii() and unicodedata.category(c)[0] not in "CZ" and not _is_selector(c)}
    found = Families([], [], [], "")
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: (not _PREFERRED.match(Path(path).stem), len(path), path)):
        try:
            font = ft2font.FT2Font(path)
        except (RuntimeError, OSError):  # FreeType cannot read it
            continue
        if font.scalable and (covered := {c for c in missing if font.get_char_index(ord(c))}):
            found.names.append(font.family_name)
            found.paths.append(path)
            found.characters.append("".join(sorted(covered)))
            if not (missing := missing - covered):
                break
    return found._replace(missing="".join(sorted(missing)))


def _is_selector(character: str) -> bool:
    return "VARIATION SELECTOR" in unicodedata.name(character, "")
