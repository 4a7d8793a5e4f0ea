"""Compile the kernels ahead of the notebooks, by making a tiny call to each: `python -m puzzlelab.warmup`."""

import os

from puzzlelab import arithmetic, balda, bingo, tetromino, words


def _look_up(few: list[str], kind: str) -> None:
    lexicon = words.build(few, kind)
    lexicon.with_prefix(few[0])
    assert (
        few[0] in lexicon
        and lexicon.contains(few).all()
        and lexicon.contains(lexicon.encode(few)).all()
    )


def compile_kernels() -> None:
    """In the order in which the notebooks need them: first for the tour, then for the rest."""
    program, few = tetromino.load("starter"), ["cat", "cats", "scat"]
    tetromino.simulate(program, games=1, progress=False)
    bingo.retry_counts(1, progress=False)
    arithmetic.solve([1, 2, 3], [6])
    _look_up(few, "double-array")
    solver = balda.Solver(few)
    solver.start("cat").moves()

    tetromino.splitting_mean(program, precision=1, progress=False)
    tetromino.placements(program, [], "T")
    bingo.strips(1, progress=False)
    bingo.tickets(1, method="cells", progress=False)
    bingo.room(1, games=1, progress=False)
    arithmetic.count_work([1, 2], "memo")
    arithmetic.census(arithmetic.Rules(dealt=2), progress=False)
    for kind in words.KINDS:
        _look_up(few, kind)
    words.monkeys(few, 1, progress=False)
    solver.tournament(size=3, progress=False)
    balda.LookAhead(9)(solver.start("cat"))
    tiny = tetromino.Rules(width=4, height=4, pieces="S")
    tetromino.exact_mean(program, rules=tiny, progress=False)
    tetromino.optimal_mean(rules=tiny, progress=False)
    tetromino.search(
        start=tetromino.Program.parse("S ?oo/oo?"), rules=tiny, effort=0.001, seed=1, progress=False
    )


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    compile_kernels()
