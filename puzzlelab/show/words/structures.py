"""Each kind of lexicon drawn for a handful of words, with a look-up's path lit."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from puzzlelab.lab import checks
from puzzlelab.show import style
from puzzlelab.show.lettering import breadth, entitle, lettering
from puzzlelab.show.words.array_tables import SHEETS, Sheet
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.kinds.trie import Trie
from puzzlelab.words.lexicon import KINDS, build
from puzzlelab.words.rules import sorted_words

MAX_WORDS, MAX_WORD_LENGTH = 12, 16
INCHES, ROW_INCHES = (7.2, 4.2), 0.19
LIT, RULE = "#ffd9a8", "#cccccc"
POINTS = 10  # the size of text, where there is room


def structure(words: Iterable[str], kind: str, query: str = "", *, ax: Axes | None = None) -> Axes:
    """Draw a lexicon of up to 12 short words, and light what looking up `query` reads. A dot ends a word."""
    drawing = Drawing(words, kind, query)
    return drawing.draw(style.axes(ax, drawing.inches))


class Drawing:
    """A lexicon laid out, so that its figure can be given the `inches` that it needs."""

    def __init__(self, words: Iterable[str], kind: str, query: str) -> None:
        ordered, self._query = sorted_words(words), checks.instance("query", query, str)
        checks.integer("the number of words to draw", len(ordered), 1, MAX_WORDS)
        longest = max(map(len, [*ordered, query]))
        checks.integer("the length of a word or a query to draw", longest, 1, MAX_WORD_LENGTH)
        self.lexicon = build(ordered, checks.choice("kind", kind, KINDS))
        self._alphabet, self._sheet = Alphabet.of(ordered), None
        if kind in SHEETS:
            sheet = SHEETS[kind](self.lexicon.tables, ordered, self._alphabet, query)
            self._sheet = sheet if query else sheet._replace(lit=set())
        rows = len(self._sheet.rows) if self._sheet else 0
        self.inches = INCHES[0], max(INCHES[1], ROW_INCHES * rows)

    def draw(self, ax: Axes) -> Axes:
        kind, query = self.lexicon.kind, self._query
        ax.set_axis_off()
        if self._sheet:
            _draw_sheet(ax, self._sheet)
        else:
            _draw_graph(
                ax, self.lexicon.tables, self._alphabet.letters, query, merged=kind == "dawg"
            )
        verdict = f": “{query}” is {'a' if query in self.lexicon else 'no'} word" if query else ""
        entitle(ax, kind + verdict)
        return ax


def _write(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    if text:
        shown, families = lettering(text)
        ax.text(x, y, shown, family=families, ha="center", va="center", **look)


def _room(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in points."""
    return 72 * ax.bbox.width / ax.figure.dpi, 72 * ax.bbox.height / ax.figure.dpi


def _draw_sheet(ax: Axes, sheet: Sheet) -> None:
    """One unit across is a character, and one down is a row."""
    lines = [sheet.headings, *sheet.rows]
    columns = range(max(map(len, lines)))
    widths = [
        2 + max(breadth(line[column]) for line in lines if column < len(line)) for column in columns
    ]
    edges, (across, down) = np.cumsum([0, *widths]), _room(ax)
    points = min(POINTS, down / len(lines) / 1.15, across / edges[-1] / 0.6)
    boxes, fills = [], []
    for row, line in enumerate(lines, -1):
        for column, text in enumerate(line):
            boxed, lit = row >= 0 and column > 0, (row, column) in sheet.lit
            if boxed or lit:
                box = Rectangle((edges[column], row), widths[column], 1)
                boxes.append(box)
                fills.append(LIT if lit else "white")
            middle, ink = edges[column] + widths[column] / 2, style.INK if boxed else "#666666"
            _write(ax, middle, row + 0.55, text, size=points, color=ink)
    ax.add_collection(PatchCollection(boxes, fc=fills, ec=RULE, lw=0.7, clip_on=False))
    ax.set(
        xlim=(0, max(edges[-1], across / POINTS)),
        ylim=(max(len(lines), down / POINTS / 2.2) - 1, -1),
    )


def _draw_graph(ax: Axes, trie: Trie, letters: str, query: str, *, merged: bool) -> None:
    """A circle is a node, and leads to its children. In the automaton, nodes share their lists of children."""
    children = [
        range(first, first + count)
        for first, count in zip(trie.first.tolist(), trie.children.tolist(), strict=True)
    ]
    path = [0]
    for letter in query:
        if not (
            step := [child for child in children[path[-1]] if letters[trie.letter[child]] == letter]
        ):
            break
        path += step
    places = _layers(children) if merged else _branches(children)
    (across, down), (columns, rows) = _room(ax), np.ptp(places, axis=0) + 1
    size = min(2.1 * POINTS, 0.85 * down / rows, 0.7 * across / columns)
    for node, (x, y) in enumerate(places):
        for child in children[node]:
            lit = (node, child) in pairwise(path)
            arrow: dict[str, Any] = {
                "arrowstyle": "-|>",
                "color": style.ORANGE if lit else "#aaaaaa",
                "lw": 2 if lit else 1,
            }
            arrow |= {"shrinkA": size / 2, "shrinkB": size / 2, "mutation_scale": size / 2}
            arrow["connectionstyle"] = (
                f"arc3,rad={-0.25 * (places[child, 0] - x > 1)}"  # around what lies between
            )
            ax.annotate("", tuple(places[child]), (x, y), arrowprops=arrow, zorder=1 + lit)
        ax.plot(
            x,
            y,
            "o",
            ms=size,
            mfc=LIT if query and node in path else "white",
            mec=style.INK,
            mew=0.8,
            zorder=3,
        )
        label = letters[trie.letter[node]] + "•" * bool(trie.final[node]) if node else ""
        _write(ax, x, y, label, size=size * min(0.52, 1.4 / max(breadth(label), 1)), zorder=4)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(places[:, 1].max() + 0.6, places[:, 1].min() - 0.6))


def _branches(children: list[range]) -> np.ndarray:
    """A tree's (x, y): each leaf has a line to itself, and a parent is midway between its children."""
    places, leaves = np.zeros((len(children), 2)), iter(range(len(children)))

    def place(node: int, depth: int) -> float:
        below = [place(child, depth + 1) for child in children[node]] or [next(leaves)]
        places[node] = depth, (below[0] + below[-1]) / 2
        return float(places[node, 1])

    place(0, 0)
    return places


def _layers(children: list[range]) -> np.ndarray:
    """An automaton's (x, y): a node stands as deep as its longest path, and near the nodes that lead to it."""
    parents: dict[int, list[int]] = defaultdict(list)
    for node, nodes in enumerate(children):
        for child in nodes:
            parents[child].append(node)
    places, layer = np.zeros((len(children), 2)), [0]
    for depth in range(1, MAX_WORD_LENGTH + 1):
        layer = sorted({child for node in layer for child in children[node]})
        places[layer, 0] = depth
    for depth in range(1, MAX_WORD_LENGTH + 1):
        layer = sorted(
            np.flatnonzero(places[:, 0] == depth).tolist(),
            key=lambda node: places[parents[node], 1].mean(),
        )
        places[layer, 1] = np.arange(len(layer)) - (len(layer) - 1) / 2
    return places
