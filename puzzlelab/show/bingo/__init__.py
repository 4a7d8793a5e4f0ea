"""Bingo's figures and widgets."""

from puzzlelab.show.bingo.dealer_widget import dealer
from puzzlelab.show.bingo.figures import methods_code, rollbacks
from puzzlelab.show.bingo.law_widget import law_explorer
from puzzlelab.show.bingo.printing import cards
from puzzlelab.show.lab.attempts_figure import attempts

__all__ = ["attempts", "cards", "dealer", "law_explorer", "methods_code", "rollbacks"]
