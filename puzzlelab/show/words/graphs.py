"""The lexicons that are best seen as graphs: their real nodes, and those that a look-up reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.words.kinds.ternary import EQUAL, HIGHER, LABEL, LOWER
from puzzlelab.words.lexicon import build

Point = tuple[float, float]

RUN = "run"  # the link between two letters of one node of a radix trie
RUN_STEP = 0.6  # of a column


class LookUp(NamedTuple):
    """What is drawn: a lexicon's tables, its sorted words and letters, and the query."""

    tables: Any
    words: list[str]
    letters: str
    query: str


class Graph(NamedTuple):
    """Node 0 is the root. `links` has how a node is reached, if by "<", ">" or a RUN."""

    labels: list[str]
    children: list[list[int]]
    places: np.ndarray  # each node's (x, y)
    path: list[int]
    links: Mapping[int, str] = {}
    ways: Mapping[int, list[Point]] = {}  # the gaps that arrows to a node pass through


def dotted(letter: object, final: object) -> str:
    """A dot marks the end of a word."""
    return f"{letter}•" if final else str(letter)


def _trie(look: LookUp, *, joins_runs: bool = False) -> Graph:
    codes, firsts, counts, finals = (table.tolist() for table in look.tables)
    children = [list(range(first, first + n)) for first, n in zip(firsts, counts, strict=True)]
    labels = ["", *map(dotted, [look.letters[code] for code in codes[1:]], finals[1:])]
    runs = zip(firsts, counts, finals, strict=True)
    links = {first: RUN for first, n, final in runs if joins_runs and n == 1 and not final}
    path = [0]
    for letter in look.query:
        matching = [child for child in children[path[-1]] if labels[child][0] == letter]
        if not matching:
            break
        path += matching
    return Graph(labels, children, _branches(children, links), path, links)


def _dawg(look: LookUp) -> Graph:
    graph = _trie(look)
    ways = _layers(graph.children)
    return graph._replace(places=np.array([ways[node][-1] for node in sorted(ways)]), ways=ways)


def _radix(look: LookUp) -> Graph:
    """It is laid out from a trie, and so is its drawing."""
    return _trie(look._replace(tables=build(look.words, "trie").tables), joins_runs=True)


def _ternary(look: LookUp) -> Graph:
    rows, query = look.tables.nodes.tolist(), look.query
    labels = ["", *(dotted(look.letters[row[LABEL] >> 1], row[LABEL] & 1) for row in rows[1:])]
    children = [[row[side] for side in (LOWER, EQUAL, HIGHER) if row[side]] for row in rows]
    sides = {LOWER: "<", HIGHER: ">"}
    links = {row[side]: mark for row in rows for side, mark in sides.items() if row[side]}
    path = [0]
    node = rows[0][EQUAL]
    while node and query:
        path.append(node)
        wanted, letter = query[0], labels[node][0]
        if wanted == letter:
            node, query = rows[node][EQUAL], query[1:]
        else:
            node = rows[node][LOWER if wanted < letter else HIGHER]
    return Graph(labels, children, _branches(children, links), path, links)


def _branches(children: list[list[int]], links: dict[int, str]) -> np.ndarray:
    """A tree's (x, y), in sorted order. A node is midway between the letters that may follow it."""
    places = np.zeros((len(children), 2))
    free_lines = count()

    def place(node: int, x: float) -> float:
        def branch(link: str | None, step: float = 1) -> list[float]:
            return [place(child, x + step) for child in children[node] if links.get(child) == link]

        branch("<")
        lines = branch(None) or branch(RUN, RUN_STEP) or [next(free_lines)]
        branch(">")
        places[node] = x, (lines[0] + lines[-1]) / 2
        return float(places[node, 1])

    place(0, 0)
    return places


def _layers(children: list[list[int]]) -> dict[int, list[Point]]:
    """Each node's way through an automaton's columns, which ends at its own place.

    A node stands as deep as its longest path, and near its parents. In each column that an arrow
    to it has to cross, it keeps a gap.
    """
    ways: dict[int, list[Point]] = defaultdict(list)
    parents = {0: [0.0]}  # for each node or gap in this column, the heights that lead to it
    deep = set(range(len(children)))  # the nodes that stand in this column or a later one
    depth = 0
    while column := sorted(parents, key=lambda node: fmean(parents[node])):
        deep = {child for node in deep for child in children[node]}
        parents = defaultdict(list)
        for at, node in enumerate(column):
            height = at - (len(column) - 1) / 2
            ways[node].append((depth, height))
            for following in [node] if node in deep else children[node]:
                parents[following].append(height)
        depth += 1
    return ways


GRAPHS: dict[str, Callable[[LookUp], Graph]] = {
    "trie": _trie,
    "radix": _radix,
    "ternary": _ternary,
    "dawg": _dawg,
}
