"""Compile the kernels ahead of the notebooks, by a tiny call to each: `python -m puzzlelab.warmup`.

Each puzzle's function compiles what the tour needs, or with `everything` the rest as well.
"""

import os

from puzzlelab import arithmetic, balda, bingo, tetromino, words
from puzzlelab.tetromino.rules import Cells

FEW_WORDS = ["cat", "cats", "scat"]


def _flat(_after: object, _weights: object) -> float:
    return 0.0


def _first(_field: object, _piece: str, options: list[Cells]) -> Cells:
    return options[0]


def compile_tetromino(everything: bool) -> None:
    program = tetromino.load("starter")
    tetromino.simulate(program, games=1, progress=False)
    if everything:
        tetromino.splitting_mean(program, precision=1, progress=False)
        tetromino.placements(program, [], "T")
        tiny = tetromino.Rules(width=4, height=4, pieces="S")
        tetromino.exact_mean(program, rules=tiny, progress=False)
        tetromino.optimal_mean(rules=tiny, progress=False)
        tetromino.outcomes([], "T")
        for player in (tetromino.heuristic("bcts"), tetromino.evaluator(_flat), _first):
            tetromino.placements(player, [], "T")
        tetromino.learn(rules=tiny, effort=0.0001, progress=False).risk([])
        start = tetromino.Program.parse("S ?oo/oo?")
        tetromino.search(start=start, rules=tiny, effort=0.001, seed=1, progress=False)


def compile_bingo(everything: bool) -> None:
    bingo.retry_counts(1, progress=False)
    if everything:
        bingo.strips(1, progress=False)
        bingo.tickets(1, method="cells", progress=False)
        bingo.room(1, games=1, progress=False)


def compile_arithmetic(everything: bool) -> None:
    arithmetic.solve([1, 2, 3], [6])
    if everything:
        arithmetic.count_work([1, 2], "memo", progress=False)
        arithmetic.census(arithmetic.Rules(dealt=2), progress=False)


def compile_words(everything: bool) -> None:
    for kind in words.KINDS if everything else ["double-array"]:
        lexicon = words.build(FEW_WORDS, kind)
        lexicon.with_prefix("cat")
        lexicon.contains(FEW_WORDS)
        lexicon.contains(lexicon.encode(FEW_WORDS))
        assert "cat" in lexicon
    if everything:
        words.monkeys(FEW_WORDS, 1, progress=False)


def compile_balda(everything: bool) -> None:
    solver = balda.Solver(FEW_WORDS)
    solver.start("cat").moves()
    if everything:
        solver.tournament(size=3, progress=False)
        balda.LookAhead(9)(solver.start("cat"))


PUZZLES = [compile_tetromino, compile_bingo, compile_arithmetic, compile_words, compile_balda]


def compile_kernels() -> None:
    """In the order in which the notebooks need them: first for the tour, then for the rest."""
    for everything in (False, True):
        for compile_puzzle in PUZZLES:
            compile_puzzle(everything)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    compile_kernels()
