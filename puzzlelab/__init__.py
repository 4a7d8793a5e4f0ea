"""A workbench for puzzle algorithms.

Import the part that you need: `tetromino`, `bingo`, `arithmetic`, `words` or `balda` for a puzzle,
`lab` for the tools that they share, and `show` for figures and widgets.
"""

from puzzlelab.errors import InputError

__all__ = ["InputError"]
__version__ = "0.3.0"
