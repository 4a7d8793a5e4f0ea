"""The lexicons that are best seen as graphs: their real nodes, and those that a look-up reads."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.words.kinds.radix import FINAL, FORK, PLACE_BYTES
from puzzlelab.words.kinds.ternary import EQUAL, HIGHER, LABEL, LOWER

RUN = "run"  # the link between two letters of one node of a radix trie
RUN_STEP = 0.6  # of a column


class Graph(NamedTuple):
    """Node 0 is the root. `links` has how a node is reached, if by "<", ">" or a RUN."""

    labels: list[str]
    children: list[list[int]]
    places: np.ndarray  # each node's (x, y)
    path: list[int]
    links: dict[int, str]


def _label(letter: str, final: object) -> str:
    return letter + ("•" if final else "")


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
    labels = ["", *map(_label, [letters[code] for code in tables.letter[1:]], tables.final[1:])]
    return Graph(labels, children, _branches(children, {}), _follow(labels, children, query), {})


def _dawg(tables: Any, letters: str, query: str) -> Graph:
    graph = _trie(tables, letters, query)
    return graph._replace(places=_layers(graph.children))


def _radix(tables: Any, letters: str, query: str) -> Graph:
    data = tables.nodes.tobytes()
    labels: list[str] = []
    children: list[list[int]] = []
    links = {}

    def add(letter: str, at: int) -> int:
        node = len(labels)
        labels.append(_label(letter, data[at] == FINAL))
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
    labels = ["", *(_label(letters[row[LABEL] >> 1], row[LABEL] & 1) for row in rows[1:])]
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


def _layers(children: list[list[int]]) -> np.ndarray:
    """An automaton's (x, y): a node stands as deep as its longest path, and near its parents."""
    parents: dict[int, list[int]] = defaultdict(list)
    for node, nodes in enumerate(children):
        for child in nodes:
            parents[child].append(node)
    places = np.zeros((len(children), 2))
    layer = [0]
    deepest = 0
    while layer := sorted({child for node in layer for child in children[node]}):
        deepest += 1
        places[layer, 0] = deepest
    for depth in range(1, deepest + 1):
        layer = np.flatnonzero(places[:, 0] == depth).tolist()
        layer.sort(key=lambda node: places[parents[node], 1].mean())
        places[layer, 1] = np.arange(len(layer)) - (len(layer) - 1) / 2
    return places


GRAPHS: dict[str, Callable[[Any, str, str], Graph]] = {
    "trie": _trie,
    "radix": _radix,
    "ternary": _ternary,
    "dawg": _dawg,
}
