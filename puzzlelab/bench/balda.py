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

    def solver_of(size: int) -> balda.Solver:
        return solver if size == len(nouns) else balda.Solver(words.resized(nouns, size, seed=seed))

    # The article's tournament, and one with a tenth of its words.
    sizes = (len(nouns) // 10, len(nouns))
    playing = {
        method: partial(balda.Solver.tournament, method=method, **ONE_CORE) for method in METHODS
    }
    yield Contest("tournament", "words", sizes, playing, solver_of, same, _games)

    game = solver.replay("балда").undo(16)
    looking = {"look-ahead": lambda nodes: balda.LookAhead(nodes).analyse(game, progress=False)}
    yield Contest(
        "one move", "nodes", (10_000, 100_000), looking, note="{.depth} turns deep".format
    )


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


def _games(table: Sized) -> str:
    return f"{len(table):,} games"
