"""Words' vectors laid out in the plane by t-SNE, one panel for each layer."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from ud_research.corpus.sentence import values_by_key
from ud_research.drawing.plotting import Plot, plotting
from ud_research.errors import InputError
from ud_research.vectors.search import unit_length
from ud_research.vectors.store import Store

_MARKERS = "os^Dv"
_MOST_GROUPS = 19  # the rarer ones share a colour
_OTHER = "(other)"


def grouped(store: Store, words: Mapping[str, str] | Sequence[str] | None, colour: str | None) -> dict[int, str]:
    """The rows to plot, each with its group: from the column `colour`, or else the label that `words` gives it."""
    rows = store.rows_with(list(words)) if words else np.arange(len(store.words))
    chosen = store.words.take(rows)
    if colour is None and isinstance(words, Mapping):
        pairs = zip(chosen["form"].to_pylist(), chosen["lemma"].to_pylist(), strict=True)
        groups = [words[form if form in words else lemma] for form, lemma in pairs]
    elif (colour := colour or ("lemma" if words else "upos")) in chosen.column_names:
        groups = list(map(str, chosen[colour].to_pylist()))
    else:  # one item of FEATS or MISC
        columns = zip(chosen["feats"].to_pylist(), chosen["misc"].to_pylist(), strict=True)
        groups = [(values_by_key(feats) | values_by_key(misc)).get(colour, "_") for feats, misc in columns]
        if groups and set(groups) == {"_"}:
            raise InputError(f"{colour} is no key in FEATS or MISC, and none of {', '.join(chosen.column_names)}.")
    return dict(zip(rows.tolist(), groups, strict=True))


def layer_maps(store: Store, groups: Mapping[int, str], layers: Sequence[int], forms: bool, most: int) -> Plot:
    """`groups` is by row. Beyond `most` words, a fixed sample is taken. With `forms`, clusters show their word."""
    if len(groups) < 4:
        raise InputError(f"A plot needs at least 4 words, and {len(groups)} were found.")
    rows = np.sort(np.random.default_rng(0).permutation(list(groups))[:most])
    common = [name for name, _ in Counter(groups[row] for row in rows).most_common(_MOST_GROUPS)]
    names = np.array([groups[row] if groups[row] in common else _OTHER for row in rows])
    shown = store.words["form"].take(rows).to_pylist() if forms else []
    across = min(4, len(layers))
    down, side = -(-len(layers) // across), 9 if len(layers) == 1 else 3.4
    colours = [colormaps["tab20"](2 * i % 20 + i // 10) for i in range(20)]
    with plotting(side * across + 1.4, max(side * down, 4.2), [*common, *shown]) as plot:
        panels = plot.subplots(down, across, squeeze=False).ravel()
        for panel in panels[len(layers) :]:
            panel.set_axis_off()
        for panel, layer in zip(panels, layers, strict=False):
            points = _in_the_plane(store.vectors(layer, rows))
            legend = {
                name: panel.scatter(*points[names == name].T, s=12, color=colours[i], marker=_MARKERS[i % 5], lw=0)
                for i, name in enumerate(dict.fromkeys([*common, *names]))
            }
            for index in _spread(points, shown, side):
                panel.annotate(shown[index], points[index], xytext=(0, 3), textcoords="offset points", ha="center")
            panel.set(title=f"Layer {store.layer(layer)}", xticks=[], yticks=[])
        labels = [f"{name} ({(names == name).sum()})" for name in legend]
        plot.legend(list(legend.values()), labels, loc="outside right upper", frameon=False, markerscale=2)
    return plot


def _in_the_plane(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Equal vectors, as a word has in layer 0, are laid out once."""
    distinct, back = np.unique(unit_length(vectors).round(5), axis=0, return_inverse=True)
    if len(distinct) < 4:
        return np.eye(3, 2, dtype=np.float32)[back.ravel()]
    method = TSNE(perplexity=min(30, (len(distinct) - 1) / 3), max_iter=500, random_state=0)
    return method.fit_transform(distinct)[back.ravel()]


def _spread(points: NDArray[np.float32], forms: Sequence[str], inches: float) -> list[int]:
    """Points whose forms can be written without touching. A form is not repeated close by."""
    places = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * inches * 0.8 * 72  # in points
    chosen: list[int] = []
    for index, form in enumerate(forms):
        gaps = np.abs(places[chosen] - places[index])
        reach = np.array([(5 * (len(form) + len(forms[i])), 12) if forms[i] != form else (60, 60) for i in chosen])
        if not chosen or not (gaps < reach).all(axis=1).any():
            chosen.append(index)
    return chosen
