"""Calculords, Countdown and the 24 game: make a target from a hand of numbers."""

from puzzlelab.arithmetic.answers import Play, Reach
from puzzlelab.arithmetic.ladder.rungs import RUNGS, Work, count_work, naive_operations
from puzzlelab.arithmetic.rules import Rules
from puzzlelab.arithmetic.solving.all_hands import census
from puzzlelab.arithmetic.solving.best_play import solve
from puzzlelab.arithmetic.solving.closest import reach
from puzzlelab.arithmetic.study import climb

__all__ = [
    "RUNGS",
    "Play",
    "Reach",
    "Rules",
    "Work",
    "census",
    "climb",
    "count_work",
    "naive_operations",
    "reach",
    "solve",
]
