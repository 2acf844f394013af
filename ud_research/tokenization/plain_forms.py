"""Characters that only stand for others, as text from a PDF or an old keyboard has them. No model reads them."""

import re
import unicodedata

# Unicode's Equivalent_Unified_Ideograph of U+2E80 to U+2EF3. Unlike the Kangxi radicals, these have no NFKC form.
_RADICALS = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂"
    "肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
_FIRST_RADICAL = 0x2E80
# Kangxi radicals; ligatures and the other presentation forms; bold, italic and other mathematical letters.
_COMPATIBLE = re.compile("[\u2f00-\u2fd5\u0132\u0133\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]")
# One letter typed as two: Thai and Lao AM, also around a tone mark, Thai and Lao AE, and voiced half-width kana.
TWO_PARTS = re.compile("\u0e4d[\u0e48-\u0e4b]?\u0e32|\u0ecd[\u0ec8-\u0ecb]?\u0eb2|\u0e40\u0e40|\u0ec0\u0ec0|[ｦ-ﾝ][ﾞﾟ]")
TWO_PART_SIGNS = "\u0e4d\u0ecd\u0e40\u0ec0ﾞﾟ"  # every match has one


def plain_form(character: str) -> str:
    """One character or several."""
    if 0 <= ord(character) - _FIRST_RADICAL < len(_RADICALS):
        return _RADICALS[ord(character) - _FIRST_RADICAL]
    if _COMPATIBLE.match(character) and " " not in (plain := unicodedata.normalize("NFKC", character)):
        return plain
    composed = unicodedata.normalize("NFC", character)
    return composed if len(composed) == 1 else character


def in_one_part(parts: str) -> str:
    """For a match of `TWO_PARTS`."""
    if parts[-1] in "ﾞﾟ":
        return unicodedata.normalize("NFKC", parts)
    return parts[1:-1] + chr(ord(parts[-1]) + 1)  # both scripts put the whole letter right after its last part
