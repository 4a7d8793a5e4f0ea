"""The look that every figure shares."""

import zlib
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes

# Paul Tol's "vibrant" and "muted" colours, which people with colour blindness can tell apart.
BLUE, ORANGE, TEAL, RED, PURPLE = "#0077bb", "#ee7733", "#009988", "#cc3311", "#aa4499"
CYAN, OLIVE, INDIGO, WINE, GREEN = "#33bbee", "#999933", "#332288", "#882255", "#117733"
GREY, INK = "#888888", "#222222"
PALETTE = (BLUE, ORANGE, TEAL, RED, PURPLE, CYAN, OLIVE, INDIGO, WINE, GREEN)

# Variants that meet in one figure stand in one row, so they never share a colour.
_FAMILIES = (
    ("medium", "starter", "strong", "champion", "dellacherie", "bcts", "dt10", "dt20"),
    ("plain games", "splitting"),
    ("bitboard", "cell by cell"),
    ("uniform", "retry", "cells", "hints", "restart"),
    ("subsets", "naive", "sorted-memo", "memo", "naive-lists", "naive-fewer-copies", "solve"),
    ("double-array", "trie", "dawg", "sparse", "packed", "bitmap", "two-letter", "direct", "scan"),
    ("gaddag", "forward"),
    ("look-ahead", "greedy"),
)
_COLOURS = {
    name: shade for family in _FAMILIES for name, shade in zip(family, PALETTE, strict=False)
} | {
    "exact": INK,
    "reference": GREY,
    "set": INK,
    "bisect": GREY,
    "pandas": "#b8a078",
    "marisa-trie": "#664422",
    "DAWG2": "#556677",
    "DAWG2 completion": "#556677",
    "housie": "#664422",
}

STYLE: dict[Any, Any] = {
    "figure.figsize": (7.2, 3.8),
    "figure.dpi": 100,
    "figure.facecolor": "white",  # readable in a dark theme too
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def use_style() -> None:
    """Give every later matplotlib figure the notebooks' look."""
    mpl.rcParams.update(STYLE)


def colour(variant: str) -> str:
    """The colour that a variant has in every figure. Any other name gets a steady colour too."""
    return _COLOURS.get(variant) or PALETTE[zlib.crc32(ascii(variant).encode()) % len(PALETTE)]


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """`ax`, or the axes of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # choosing a backend is left until a figure is wanted

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def literal(text: object) -> str:
    """Users' text, so that matplotlib prints it as typed and not as mathematics."""
    return str(text).replace("$", r"\$")
