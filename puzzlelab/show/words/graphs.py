"""The lexicons that are best seen as graphs: their real nodes, and those that a look-up reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.words.kinds.radix import FINAL, FORK, PLACE_BYTES
from puzzlelab.words.kinds.ternary import EQUAL, HIGHER, LABEL, LOWER

Point = tuple[float, float]

RUN = "run"  # the link between two letters of one node of a radix trie
RUN_STEP = 0.6  # of a column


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


def _follow(labels: list[str], children: list[list[int]], query: str) -> list[int]:
    path = [0]
    for letter in query:
        matching = [child for child in children[path[-1]] if labels[child][0] == letter]
        if not matching:
            break
        path += matching
    return path


def _trie(tables: Any, letters: str, query: str) -> Graph:
    runs = zip(tables.first.tolist(), tables.children.tolist(), strict=True)
    children = [list(range(first, first + length)) for first, length in runs]
    labels = ["", *map(dotted, [letters[code] for code in tables.letter[1:]], tables.final[1:])]
    return Graph(labels, children, _branches(children, {}), _follow(labels, children, query))


def _dawg(tables: Any, letters: str, query: str) -> Graph:
    graph = _trie(tables, letters, query)
    ways = _layers(graph.children)
    return graph._replace(places=np.array([ways[node][-1] for node in sorted(ways)]), ways=ways)


def _radix(tables: Any, letters: str, query: str) -> Graph:
    data = tables.nodes.tobytes()
    labels: list[str] = []
    children: list[list[int]] = []
    links = {}

    def add(letter: str, at: int) -> int:
        node = len(labels)
        labels.append(dotted(letter, data[at] == FINAL))
        children.append([])
        if data[at] < FORK:
            links[node + 1] = RUN
            children[node] = [add(letters[data[at]], at + 1)]
        else:
            codes = data[at + 2 : at + 2 + data[at + 1]]
            places = np.frombuffer(data, f"<u{PLACE_BYTES}", len(codes), at + 2 + len(codes))
            children[node] = list(map(add, [letters[code] for code in codes], places.tolist()))
        return node

    add("", 0)
    path = _follow(labels, children, query)
    return Graph(labels, children, _branches(children, links), path, links)


def _ternary(tables: Any, letters: str, query: str) -> Graph:
    rows = tables.nodes.tolist()
    labels = ["", *(dotted(letters[row[LABEL] >> 1], row[LABEL] & 1) for row in rows[1:])]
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
    places = np.zeros((len(rows), 2))
    free_lines = count()

    def place(node: int, depth: int) -> float:
        """In sorted order, and on the line of the next letter."""
        lower, equal, higher = (rows[node][side] for side in (LOWER, EQUAL, HIGHER))
        if lower:
            place(lower, depth + 1)
        places[node] = depth, place(equal, depth + 1) if equal else next(free_lines)
        if higher:
            place(higher, depth + 1)
        return float(places[node, 1])

    place(0, 0)
    return Graph(labels, children, places, path, links)


def _branches(children: list[list[int]], links: dict[int, str]) -> np.ndarray:
    """A tree's (x, y): each leaf has its own line, and a parent is midway between its children."""
    places = np.zeros((len(children), 2))
    free_lines = count()

    def place(node: int, x: float) -> float:
        below = [place(child, x + (RUN_STEP if child in links else 1)) for child in children[node]]
        places[node] = x, (below[0] + below[-1]) / 2 if below else next(free_lines)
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


GRAPHS: dict[str, Callable[[Any, str, str], Graph]] = {
    "trie": _trie,
    "radix": _radix,
    "ternary": _ternary,
    "dawg": _dawg,
}
