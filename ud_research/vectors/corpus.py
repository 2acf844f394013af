"""The object that `ud_research.load_vectors` returns."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ud_research.vectors.search import Neighbour, nearest
from ud_research.vectors.store import Store

if TYPE_CHECKING:
    from ud_research.drawing.plotting import Plot


class VectorCorpus(Store):
    def similar(
        self, query: str | tuple[str, int], layer: int = -1, top: int = 10, among: Sequence[str] = ()
    ) -> list[Neighbour]:
        """The nearest words to `query`: a sentence with one word in brackets, or a `(sent_id, word id)`.

        With `among`, only words with one of these forms or lemmas are searched.
        """
        return nearest(self, query, layer, top, [among] if isinstance(among, str) else list(among))

    def plot(
        self,
        words: Mapping[str, str] | Sequence[str] | None = None,
        colour: str | None = None,
        layers: Sequence[int] | None = None,
        forms: bool = False,
        most: int = 2000,
    ) -> "Plot":
        """t-SNE maps of the words with these forms or lemmas, which a mapping also sorts into coloured groups.

        `colour` is a column or a key of FEATS or MISC.
        """
        from ud_research.vectors.maps import grouped, layer_maps

        groups = grouped(self, [words] if isinstance(words, str) else words, colour)
        return layer_maps(self, groups, layers or self.layers, forms, most)
