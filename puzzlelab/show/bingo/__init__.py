"""Bingo's figures and widgets."""

from puzzlelab.show.bingo.dealing import dealer
from puzzlelab.show.bingo.explorer import law_explorer
from puzzlelab.show.bingo.figures import attempts, methods_code, rollbacks
from puzzlelab.show.bingo.sheets import cards

__all__ = ["attempts", "cards", "dealer", "law_explorer", "methods_code", "rollbacks"]
