"""`load`, which tells a learned player's file from a program's."""

from typing import Literal, overload

from puzzlelab.lab.io import files
from puzzlelab.tetromino.learning.player import Learned, is_player_file, read_player
from puzzlelab.tetromino.programs.program import SHIPPED, Program, read_program


@overload
def load(source: Literal["starter", "medium", "strong", "champion"]) -> Program: ...
@overload
def load(source: files.PathLike, *, encoding: str | None = None) -> Program | Learned: ...
def load(source: files.PathLike, *, encoding: str | None = None) -> Program | Learned:
    """Read a shipped program, a file of text or of Tile Machine's JSON, or a learned player's file.

    Args:
        source: "starter", "medium", "strong", "champion", or the path of a file of up to 10 MB.
        encoding: A text file's, such as "cp1251". By default it is detected.

    Returns:
        The `Program`, or the learned player.

    Example:
        >>> from puzzlelab import tetromino
        >>> len(tetromino.load("medium"))
        42
    """
    path = files.locate(source, SHIPPED)
    return read_player(path) if is_player_file(path) else read_program(source, encoding=encoding)
