"""Listing Balda's moves, the greedy tournament, and looking ahead."""

from collections.abc import Iterator, Sized
from functools import partial
from random import Random
from typing import Any

from puzzlelab import balda, words
from puzzlelab.bench.contest import ONE_CORE, Contest, sampling
from puzzlelab.lab.timing.agreement import same

METHODS = ("forward", "gaddag")
LONGEST = 10  # moves of each position that are compared


def contests(seed: int) -> Iterator[Contest]:
    nouns = words.load("ru")
    solver = balda.Solver(nouns)
    yield _moves(solver, nouns, seed)
    yield _tournament(solver, nouns, seed)
    yield _look_ahead(solver)


def _moves(solver: balda.Solver, nouns: words.WordList, seed: int) -> Contest:
    def positions(count: int) -> list[balda.Game]:
        """The middles of greedy games."""
        games = map(solver.replay, Random(seed).sample(solver.start_words(), count))
        return [game.undo(len(game.history) // 2) for game in games]

    def listing(moves: Any, games: list[balda.Game]) -> list[Any]:
        """A few moves of each, less their paths: keeping all would time the garbage collector."""
        lists = (moves(game.board, used=game.used) for game in games)
        return [(len(found), [move[:4] for move in found[:LONGEST]]) for found in lists]

    plain = partial(balda.reference.moves, words=nouns)
    variants = {"reference": sampling(75, partial(listing, plain))}
    for method in METHODS:
        variants[method] = partial(listing, partial(solver.moves, method=method))
    return Contest("all moves", "positions", (30, 300), variants, positions)


def _tournament(solver: balda.Solver, nouns: words.WordList, seed: int) -> Contest:
    """The article's tournament, and one with a tenth of its words."""

    def solver_of(size: int) -> balda.Solver:
        return solver if size == len(nouns) else balda.Solver(words.resized(nouns, size, seed=seed))

    variants = {
        method: partial(balda.Solver.tournament, method=method, **ONE_CORE) for method in METHODS
    }
    sizes = (len(nouns) // 10, len(nouns))
    return Contest("tournament", "words", sizes, variants, solver_of, same, _games)


def _games(table: Sized) -> str:
    return f"{len(table):,} games"


def _look_ahead(solver: balda.Solver) -> Contest:
    game = solver.replay("балда").undo(16)
    variants = {"look-ahead": lambda nodes: balda.LookAhead(nodes).analyse(game, progress=False)}
    return Contest("one move", "nodes", (10_000, 100_000), variants, note=_depth)


def _depth(advice: Any) -> str:
    return f"{advice.depth} turns deep"
