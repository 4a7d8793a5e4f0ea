"""Each kind of lexicon drawn for a handful of words, with a look-up's path lit."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise, zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from puzzlelab.lab import checks
from puzzlelab.show import style
from puzzlelab.show.axes import entitle, size_in_points, write
from puzzlelab.show.lettering import breadth
from puzzlelab.show.words.array_tables import ARRAY_TABLES, ArrayTable
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.kinds.trie import Trie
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
        self._query = checks.instance("query", query, str)
        checks.integer("the number of words to draw", len(ordered), 1, MAX_WORDS)
        longest = max(map(len, [*ordered, query]))
        checks.integer("the length of a word or a query to draw", longest, 1, MAX_WORD_LENGTH)
        self.lexicon = build(ordered, checks.choice("kind", kind, KINDS))
        self._alphabet = Alphabet.of(ordered)
        self._table: ArrayTable | None = None
        width, height = INCHES
        if kind in ARRAY_TABLES:
            table = ARRAY_TABLES[kind](self.lexicon.tables, ordered, self._alphabet, query)
            self._table = table if query else table._replace(lit=set())
            height = max(height, ROW_INCHES * len(table.rows))
        self.inches = (width, height)

    def draw(self, ax: Axes) -> Axes:
        """Draw it as a table, or else as a graph."""
        title = kind = self.lexicon.kind
        ax.set_axis_off()
        if self._table:
            _draw_table(ax, self._table)
        else:
            trie: Any = self.lexicon.tables
            _draw_graph(ax, trie, self._alphabet.letters, self._query, merged=kind == "dawg")
        if self._query:
            title += f": “{self._query}” is {'a' if self._query in self.lexicon else 'no'} word"
        entitle(ax, title)
        return ax


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    if text:
        # It stays inside the axes, so the layout is spared measuring hundreds of texts.
        write(ax.text(x, y, "", ha="center", va="center", in_layout=False, **look), text)


def _draw_table(ax: Axes, table: ArrayTable) -> None:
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


def _draw_graph(ax: Axes, trie: Trie, letters: str, query: str, *, merged: bool) -> None:
    """A circle is a node, and leads to its children. In the automaton, nodes share children."""
    runs = zip(trie.first.tolist(), trie.children.tolist(), strict=True)
    children = [range(first, first + length) for first, length in runs]
    path = [0]
    for letter in query:
        matching = [child for child in children[path[-1]] if letters[trie.letter[child]] == letter]
        if not matching:
            break
        path += matching
    places = _layers(children) if merged else _branches(children)
    across, down = size_in_points(ax)
    columns, rows = np.ptp(places, axis=0) + 1
    size = min(2.1 * POINTS, 0.85 * down / rows, 0.7 * across / columns)
    for node, (x, y) in enumerate(places):
        for child in children[node]:
            _draw_arrow(ax, places[node], places[child], size, lit=(node, child) in pairwise(path))
        fill = LIT if query and node in path else "white"
        ax.plot(x, y, "o", ms=size, mfc=fill, mec=style.INK, mew=0.8, zorder=3)
        if node:
            label = letters[trie.letter[node]] + ("•" if trie.final[node] else "")
            _write(ax, x, y, label, size=size * min(0.52, 1.4 / breadth(label)), zorder=4)
    ax.set_xlim(-0.5, columns - 0.5)
    ax.set_ylim(places[:, 1].max() + 0.6, places[:, 1].min() - 0.6)


def _draw_arrow(ax: Axes, start: np.ndarray, end: np.ndarray, size: float, *, lit: bool) -> None:
    """From one circle of `size` points to another, bending around any layers between them."""
    bend = -0.25 if end[0] - start[0] > 1 else 0
    arrow = {
        "arrowstyle": "-|>",
        "connectionstyle": f"arc3,rad={bend}",
        "color": style.ORANGE if lit else "#aaaaaa",
        "lw": 2 if lit else 1,
        "shrinkA": size / 2,
        "shrinkB": size / 2,
        "mutation_scale": size / 2,
    }
    ax.annotate("", tuple(end), tuple(start), arrowprops=arrow, zorder=1 + lit, in_layout=False)


def _branches(children: list[range]) -> np.ndarray:
    """A tree's (x, y): each leaf has its own line, and a parent is midway between its children."""
    places = np.zeros((len(children), 2))
    free_lines = count()

    def place(node: int, depth: int) -> float:
        below = [place(child, depth + 1) for child in children[node]] or [next(free_lines)]
        places[node] = depth, (below[0] + below[-1]) / 2
        return float(places[node, 1])

    place(0, 0)
    return places


def _layers(children: list[range]) -> np.ndarray:
    """An automaton's (x, y): a node stands as deep as its longest path, and near its parents."""
    parents: dict[int, list[int]] = defaultdict(list)
    for node, nodes in enumerate(children):
        for child in nodes:
            parents[child].append(node)
    places = np.zeros((len(children), 2))
    layer = [0]
    for depth in range(1, MAX_WORD_LENGTH + 1):
        layer = sorted({child for node in layer for child in children[node]})
        places[layer, 0] = depth
    for depth in range(1, MAX_WORD_LENGTH + 1):
        layer = np.flatnonzero(places[:, 0] == depth).tolist()
        layer.sort(key=lambda node: places[parents[node], 1].mean())
        places[layer, 1] = np.arange(len(layer)) - (len(layer) - 1) / 2
    return places
