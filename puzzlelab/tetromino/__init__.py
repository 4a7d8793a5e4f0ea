"""The pattern game: write a program of pictures, and measure how many lines it lasts."""

from puzzlelab.tetromino.comparison import Comparison, compare
from puzzlelab.tetromino.engine.outcomes import outcomes
from puzzlelab.tetromino.engine.placements import placements
from puzzlelab.tetromino.evaluators.evaluator import evaluator
from puzzlelab.tetromino.learning.training import learn
from puzzlelab.tetromino.loading import load
from puzzlelab.tetromino.means.exact import exact_lengths, exact_mean, optimal_mean
from puzzlelab.tetromino.means.sampler import splitting_mean
from puzzlelab.tetromino.pattern_worth import worth
from puzzlelab.tetromino.players import heuristic
from puzzlelab.tetromino.programs.changes import diff
from puzzlelab.tetromino.programs.pattern import Pattern
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import Rules
from puzzlelab.tetromino.run import Run
from puzzlelab.tetromino.searching.search import search
from puzzlelab.tetromino.simulation import simulate
from puzzlelab.tetromino.study import running_mean
from puzzlelab.tetromino.tuning.tune import tune

__all__ = [
    "Comparison",
    "Pattern",
    "Program",
    "Rules",
    "Run",
    "compare",
    "diff",
    "evaluator",
    "exact_lengths",
    "exact_mean",
    "heuristic",
    "learn",
    "load",
    "optimal_mean",
    "outcomes",
    "placements",
    "running_mean",
    "search",
    "simulate",
    "splitting_mean",
    "tune",
    "worth",
]
