"""What all plots share: fonts that have their labels, labels that stay text, and files that repeat."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from ud_research.drawing.fonts import families_for
from ud_research.errors import InputError
from ud_research.files import replacing

MARKERS = "osD^vP*X"  # for the lines of one panel
_FORMATS = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}  # and their metadata
_OWN_FONT = "DejaVu Sans"


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png")
        return picture.getvalue()

    def save(self, path: Path | str) -> None:
        kind = plot_format(path)
        with replacing(Path(path)) as partial, matplotlib.rc_context({"svg.hashsalt": "ud_research"}):
            self.savefig(partial, format=kind, dpi=120, metadata=_FORMATS[kind])


def plot_format(path: Path | str) -> str:
    if (kind := Path(path).suffix[1:].lower()) not in _FORMATS:
        raise InputError(f"A plot is saved as {', '.join(f'.{name}' for name in _FORMATS)}, not as {path}.")
    return kind


@contextmanager
def plotting(width: float, height: float, labels: Iterable[str]) -> Iterator[Plot]:
    """A new figure, in inches. Draw inside the block, and name in `labels` all of the user's text that it will show."""
    own = font_manager.get_font(font_manager.findfont(_OWN_FONT))
    fonts = families_for("".join(c for c in set("".join(labels)) if not own.get_char_index(ord(c))))
    if fonts.missing:
        raise InputError(fonts.complaint)
    for path in fonts.paths:
        font_manager.fontManager.addfont(path)
    with matplotlib.rc_context({"font.family": [_OWN_FONT, *fonts.names], "text.parse_math": False, "font.size": 9}):
        yield Plot(figsize=(width, height), layout="constrained")
