"""Each kind of lexicon drawn for a handful of words, with a look-up's path lit."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path

from puzzlelab.lab import checks
from puzzlelab.show import style
from puzzlelab.show.axes import entitle, size_in_points, write
from puzzlelab.show.lettering import breadth
from puzzlelab.show.words.array_tables import ARRAY_TABLES, ArrayTable
from puzzlelab.show.words.graphs import GRAPHS, RUN, Graph, LookUp, Point
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.lexicon import KINDS, build
from puzzlelab.words.rules import sorted_words

MAX_WORDS = 12
MAX_WORD_LENGTH = 16
INCHES = (7.2, 4.2)
ROW_INCHES = 0.19
LIT = "#ffd9a8"
RULE = "#cccccc"
POINTS = 10  # the size of text, where there is room


def structure(words: Iterable[str], kind: str, query: str = "", *, ax: Axes | None = None) -> Axes:
    """Draw a small lexicon, and light what a look-up reads. A dot marks the end of a word.

    Args:
        words: Up to 12, of up to 16 letters.
        kind: One of `words.KINDS`.
        query: The word to look up. By default nothing is lit.
        ax: Where to draw. By default, in a new figure of the height that the drawing needs.

    Returns:
        The axes, whose title says whether the query is a word.

    Example:
        >>> from puzzlelab import show
        >>> show.words.structure(["car", "cars", "cat"], "trie", "cars").get_title("left")
        'trie: “cars” is a word'
    """
    drawing = Drawing(words, kind, query)
    return drawing.draw(style.axes(ax, drawing.inches))


class Drawing:
    """A lexicon laid out, so that its figure can be given the `inches` that it needs."""

    def __init__(self, words: Iterable[str], kind: str, query: str) -> None:
        ordered = sorted_words(words)
        checks.instance("query", query, str)
        checks.integer("the number of words to draw", len(ordered), 1, MAX_WORDS)
        longest = max(map(len, [*ordered, query]))
        checks.integer("the length of a word or a query to draw", longest, 1, MAX_WORD_LENGTH)
        self.lexicon = build(ordered, checks.choice("kind", kind, KINDS))
        look = LookUp(self.lexicon.tables, ordered, Alphabet.of(ordered).letters, query)
        verdict = f": “{query}” is {'a' if query in ordered else 'no'} word"
        self._title = kind + verdict if query else kind
        width, height = INCHES
        if kind in ARRAY_TABLES:
            table = ARRAY_TABLES[kind](look)
            height = max(height, ROW_INCHES * len(table.rows))
            self._draw = partial(_draw_table, table if query else table._replace(lit=set()))
        else:
            graph = GRAPHS[kind](look)
            self._draw = partial(_draw_graph, graph if query else graph._replace(path=[]))
        self.inches = (width, height)

    def draw(self, ax: Axes) -> Axes:
        """Draw it, as a table or as a graph."""
        ax.set_axis_off()
        self._draw(ax)
        entitle(ax, self._title)
        return ax


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    if text:
        # It stays inside the axes, so the layout is spared measuring hundreds of texts.
        write(ax.text(x, y, "", ha="center", va="center", in_layout=False, **look), text)


def _draw_table(table: ArrayTable, ax: Axes) -> None:
    """One unit across is a character, and one down is a row."""
    lines = [table.headings, *table.rows]
    widths = [2 + max(map(breadth, column)) for column in zip_longest(*lines, fillvalue="")]
    edges = np.cumsum([0, *widths])
    across, down = size_in_points(ax)
    points = min(POINTS, down / len(lines) / 1.15, across / edges[-1] / 0.6)
    boxes = []
    fills = []
    for row, line in enumerate(lines, -1):
        for column, text in enumerate(line):
            boxed = row >= 0 and column > 0
            lit = (row, column) in table.lit
            if boxed or lit:
                boxes.append(Rectangle((edges[column], row), widths[column], 1))
                fills.append(LIT if lit else "white")
            middle = edges[column] + widths[column] / 2
            ink = style.INK if boxed else "#666666"
            _write(ax, middle, row + 0.55, text, size=points, color=ink)
    ax.add_collection(PatchCollection(boxes, fc=fills, ec=RULE, lw=0.7, clip_on=False))
    ax.set_xlim(0, max(edges[-1], across / POINTS))
    ax.set_ylim(max(len(lines), down / POINTS / 2.2) - 1, -1)


def _draw_graph(graph: Graph, ax: Axes) -> None:
    """A circle is a node, and leads to its children. The letters of a run share one outline."""
    places = graph.places
    across, down = size_in_points(ax)
    depths, heights = np.vstack([places, *graph.ways.values()]).T
    columns, rows = np.ptp(depths) + 1, np.ptp(heights) + 1
    size = min(2.1 * POINTS, 0.85 * down / rows, 0.62 * across / columns)
    radius = size / 2 * columns / across  # in columns
    for node, (x, y) in enumerate(places):
        outline = "none" if graph.links.get(node) == RUN else style.INK
        for child in graph.children[node]:
            link = graph.links.get(child, "")
            lit = (node, child) in pairwise(graph.path)
            if link == RUN:
                _draw_run(ax, places[node], places[child], size, lit=lit)
                outline = "none"
            else:
                _draw_arrow(ax, _route(graph, node, child, radius), size, link, lit=lit)
        fill = LIT if node in graph.path else "white"
        ax.plot(x, y, "o", ms=size, mfc=fill, mec=outline, mew=0.8, zorder=3)
        if label := graph.labels[node]:
            _write(ax, x, y, label, size=size * min(0.52, 1.4 / breadth(label)), zorder=4)
    ax.set_xlim(-0.5, columns - 0.5)
    ax.set_ylim(heights.max() + 0.6, heights.min() - 0.6)


def _draw_run(ax: Axes, start: np.ndarray, end: np.ndarray, size: float, *, lit: bool) -> None:
    """A band as wide as a circle. All the bands' outlines lie under all their fillings."""
    band = partial(ax.plot, *zip(start, end, strict=True), solid_capstyle="round")
    band(color=style.INK, lw=size + 1.6, zorder=2.5)
    band(color=LIT if lit else "white", lw=size, zorder=2.6)


def _route(graph: Graph, node: int, child: int, radius: float) -> list[Point]:
    """An arrow's corners. It rises and falls only between the columns, so it meets no circle."""
    start = graph.places[node]
    stops = [(x, y) for x, y in graph.ways.get(child, [graph.places[child]]) if x > start[0]]
    return [(x + side, y) for x, y in [start, *stops] for side in (-radius, radius)][1:-1]


def _draw_arrow(ax: Axes, route: list[Point], size: float, mark: str, *, lit: bool) -> None:
    """Along a route between two circles of `size` points."""
    arrow = FancyArrowPatch(path=Path(route), arrowstyle="-|>", mutation_scale=size / 2)
    arrow.set(color=style.ORANGE if lit else "#aaaaaa", lw=1 + lit, zorder=1 + lit, in_layout=False)
    ax.add_artist(arrow)
    x, y = np.mean(route, axis=0)
    backing = {"boxstyle": "circle,pad=0", "fc": "white", "lw": 0}
    _write(ax, x, y, mark, size=0.52 * size, bbox=backing, zorder=2.5)
