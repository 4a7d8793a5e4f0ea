"""`placements`: where a player would put one piece."""

from collections.abc import Iterable
from typing import Any

from puzzlelab.errors import InputError
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.engine.bitboard import (
    columns_of,
)
from puzzlelab.tetromino.engine.dealing import NO_PIECE
from puzzlelab.tetromino.engine.moves import choose_on_columns, compile_player, new_scratch
from puzzlelab.tetromino.players import (
    Player,
)
from puzzlelab.tetromino.rules import (
    PIECES,
    SHAPES,
    STANDARD,
    Cells,
    Rules,
    filled_cells,
    moved,
    piece_name,
)


def placements(
    player: Player,
    field: Iterable[Any],
    piece: str,
    *,
    rules: Rules = STANDARD,
    next_piece: str | None = None,
) -> list[Cells]:
    """Where a player would put a piece on a field.

    Args:
        player: Any player, as for `simulate`.
        field: Rows of "#" and ".", or of bools, top first. Empty rows above may be left out.
        piece: One of "ITSZOJL".
        rules: They give the field's size.
        next_piece: The piece in preview, if the rules have one.

    Returns:
        The equally likely resting places, from the left. Each is a set of four (x, y), with
        (0, 0) at the bottom left.

    Example:
        >>> from puzzlelab import tetromino
        >>> program = tetromino.Program.parse("T ooo/#o#")
        >>> [sorted(cells) for cells in tetromino.placements(program, ["##.#######"], "T")]
        [[(1, 1), (2, 0), (2, 1), (3, 1)]]
    """
    compiled = compile_player(player, rules)
    piece = piece_name(piece)
    filled = filled_cells(field, rules)
    if next_piece is None and compiled.rules.preview:
        raise InputError("these rules have a preview, so give next_piece= too")
    if next_piece is not None and not rules.preview:
        raise InputError("next_piece needs rules with preview=1")
    coming = NO_PIECE if next_piece is None else PIECES.index(piece_name(next_piece))
    scratch = new_scratch(compiled.rules)
    _, shape, xs = choose_on_columns(
        compiled, columns_of(filled), PIECES.index(piece), coming, scratch
    )
    return [
        reference.drop(moved(SHAPES[shape].cells, x, 0), filled, rules)
        for x in range(rules.width)
        if xs >> x & 1
    ]
