"""The pattern game: write a program of pictures, and measure how many lines it lasts."""

from puzzlelab.tetromino.comparison import Comparison, compare
from puzzlelab.tetromino.exact import exact_lengths, exact_mean, optimal_mean
from puzzlelab.tetromino.moves import placements
from puzzlelab.tetromino.pattern import Pattern
from puzzlelab.tetromino.players import heuristic
from puzzlelab.tetromino.program import Program, load
from puzzlelab.tetromino.rules import Rules
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.searching import search
from puzzlelab.tetromino.sizing import simulate
from puzzlelab.tetromino.splitting import splitting_mean
from puzzlelab.tetromino.study import running_mean

__all__ = [
    "Comparison",
    "Pattern",
    "Program",
    "Rules",
    "Run",
    "compare",
    "exact_lengths",
    "exact_mean",
    "heuristic",
    "load",
    "optimal_mean",
    "placements",
    "running_mean",
    "search",
    "simulate",
    "splitting_mean",
]
