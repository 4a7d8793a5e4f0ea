"""The front door: a word list with its index."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.balda.engine.position import NO_MOVE, length_of, word_of
from puzzlelab.balda.engine.wrapper import METHODS, Engine
from puzzlelab.balda.game import Game
from puzzlelab.balda.rules import MAX_SIZE, MIN_SIZE, TIE_BREAKS, Move, opening, read_board
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress
from puzzlelab.lab.running.runner import Runner
from puzzlelab.lab.running.tallies import Parts
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text

_Row = tuple[str, int, int, str]


class Solver:
    """Balda with a word list. With `diagonal`, a cell has eight neighbours and not four.

    Words, boards and typed words are all folded as `words.load` folds them.
    """

    def __init__(self, words: Iterable[str], *, diagonal: bool = False) -> None:
        self.engine = Engine(words, checks.flag("diagonal", diagonal))

    def __repr__(self) -> str:
        words = count_text(len(self.engine.words), "word")
        return f"<Balda solver: {words}{', with diagonals' * self.diagonal}>"

    @property
    def diagonal(self) -> bool:
        """Whether paths may step diagonally."""
        return self.engine.diagonal

    @property
    def nbytes(self) -> int:
        """The size of the index, which refers to the words by number."""
        return sum(part.nbytes for part in self.engine.index if isinstance(part, np.ndarray))

    def moves(
        self, board: Iterable[Sequence[str]], used: Iterable[str] = (), *, method: str = "gaddag"
    ) -> list[Move]:
        """Every move, longest first and then by (word, row, column, letter). "." is an empty cell.

        The method "forward" finds the same moves with a plain trie, by starting from every cell.
        """
        return self.engine.moves(board, self.engine.spelling.words("used", used), method)

    def start(self, word: str) -> Game:
        """A new game. The start word's length, 3 to 9, is the board's size."""
        word = self.engine.spelling.word("the start word", word)
        return self.position(opening(word), used=[word])

    def position(self, board: Iterable[Sequence[str]], used: Iterable[str] = ()) -> Game:
        """A game that begins at any position, with no points on either side."""
        spelling = self.engine.spelling
        return Game(self, read_board(board, spelling), frozenset(spelling.words("used", used)))

    def start_words(self, size: int = 5) -> list[str]:
        """The words that can start a game on a board of this size, sorted."""
        size = checks.integer("size", size, MIN_SIZE, MAX_SIZE)
        return [word for word in self.engine.words if len(word) == size]

    def tournament(
        self,
        *,
        tie_break: str = "first",
        seed: int | None = None,
        size: int = 5,
        method: str = "gaddag",
        workers: int | None = None,
        executor: Executor | None = None,
        progress: Progress = True,
        stop: threading.Event | None = None,
    ) -> pd.DataFrame:
        """A game from each start word, both sides taking the "first", the "last" or a "random" longest move.

        A row has the `start` word, the `first` and `second` player's scores, and the `longest` word played.
        """
        runner, starts, seed = (
            Runner(workers, executor, progress, stop),
            self.start_words(size),
            resolve_seed(seed),
        )
        tie_break, method = (
            checks.choice("tie_break", tie_break, TIE_BREAKS),
            checks.choice("method", method, METHODS),
        )
        cost = (
            (int(size) / 5) ** 5 * (16 if self.diagonal else 1) * (8 if method == "forward" else 1)
        )
        each = max(1, round(256 / cost))
        chunks = [starts[at : at + each] for at in range(0, len(starts), each)]

        def table(parts: list[list[_Row]]) -> pd.DataFrame:
            games = pd.DataFrame(
                [row for part in parts for row in part],
                columns=["start", "first", "second", "longest"],
            )
            games.attrs.update(seed=seed, tie_break=tie_break)
            return games.astype({"first": np.int64, "second": np.int64})

        work = partial(_score_games, self.engine, tie_break, seed, method)
        return runner.run("Games", work, chunks, Parts(len(chunks), table))

    def replay(self, start: str, *, tie_break: str = "first", seed: int | None = None) -> Game:
        """The finished game that a tournament with this tie-break and seed plays from `start`."""
        game = self.start(start)
        if checks.choice("tie_break", tie_break, TIE_BREAKS) == "random" and seed is None:
            raise InputError(
                "a game with random tie-breaks needs its seed: see the tournament's attrs['seed']"
            )
        numbers = self.engine.greedy_games([*game.used], tie_break, resolve_seed(seed), "gaddag")
        for number in numbers[0].tolist():
            if number != NO_MOVE:
                game = game.play(self.engine.move(number))
        return game


def _score_games(
    engine: Engine, tie_break: str, seed: int, method: str, starts: list[str]
) -> list[_Row]:
    moves: Any = engine.greedy_games(starts, tie_break, seed, method)
    lengths: Any = length_of(moves)
    best = moves[np.arange(len(starts)), lengths.argmax(axis=1)].tolist()
    longest = [engine.words[word_of(move)] if move != NO_MOVE else "" for move in best]
    first, second = (lengths[:, side::2].sum(axis=1).tolist() for side in (0, 1))
    return list(zip(starts, first, second, longest, strict=True))
