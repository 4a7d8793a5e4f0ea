"""The pieces, the field and the rules of a game.

Cells are (x, y), from (0, 0) at the bottom left. A field is rows of "#" and ".", top first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks

Cell = tuple[int, int]
Cells = frozenset[Cell]
Field = tuple[str, ...]

PIECES = "ITSZOJL"
MIRRORED = dict(zip(PIECES, "ITZSOLJ", strict=True))
ENDINGS = ("top-row", "overflow")
DEALERS = ("independent", "bag")
MIN_SIDE, MAX_WIDTH, MAX_HEIGHT = 4, 16, 24

# Each piece's rotations. Heuristic players break ties in this order.
ROTATIONS = {
    "I": ("oooo", "o/o/o/o"),
    "T": ("ooo/?o?", "o?/oo/o?", "?o?/ooo", "?o/oo/?o"),
    "S": ("?oo/oo?", "o?/oo/?o"),
    "Z": ("oo?/?oo", "?o/oo/o?"),
    "O": ("oo/oo",),
    "J": ("ooo/??o", "oo/o?/o?", "o??/ooo", "?o/?o/oo"),
    "L": ("ooo/o??", "o?/o?/oo", "??o/ooo", "oo/?o/?o"),
}
# When no pattern matches, a piece falls in its first rotation with its left edge here.
FALLBACK_X = {"I": 0, "T": 0, "S": 1, "Z": 0, "O": 1, "J": 0, "L": 1}


def cells_of(rows: Sequence[str], kinds: str) -> Cells:
    """The cells of a picture, top row first, that show one of the characters in `kinds`."""
    return frozenset(
        (x, y)
        for y, row in enumerate(reversed(rows))
        for x, kind in enumerate(row)
        if kind in kinds
    )


def moved(cells: Iterable[Cell], right: int, up: int) -> Cells:
    return frozenset((x + right, y + up) for x, y in cells)


def corner(cells: Cells) -> Cell:
    """The bottom left corner of the cells' bounding box."""
    return min(x for x, _ in cells), min(y for _, y in cells)


def at_origin(cells: Cells) -> Cells:
    left, bottom = corner(cells)
    return moved(cells, -left, -bottom)


class Shape(NamedTuple):
    """A piece in one rotation, with the corner of its bounding box at (0, 0)."""

    piece: str
    cells: Cells
    width: int
    height: int


SHAPES = tuple(
    Shape(piece, cells_of(rows, "o"), len(rows[0]), len(rows))
    for piece in PIECES
    for rows in (picture.split("/") for picture in ROTATIONS[piece])
)
SHAPE_NUMBERS = {shape.cells: number for number, shape in enumerate(SHAPES)}


def piece_name(piece: object) -> str:
    """`piece` as one of the seven capital letters."""
    if not isinstance(piece, str) or piece.upper() not in ROTATIONS:
        raise InputError(f"the piece must be one of {', '.join(PIECES)}, not {checks.brief(piece)}")
    return piece.upper()


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """The field's size, the pieces and how they are dealt, and when a game ends.

    Args:
        width: From 4 to 16 cells.
        height: From 4 to 24 cells.
        pieces: Some of "ITSZOJL", each once.
        ending: A piece that sticks out of the top always ends the game. With "top-row" so does a
            cell left in the top row; with "overflow", the research literature's rule, it doesn't.
        dealer: With "independent" every piece has the same chance at every move. "bag" deals each
            piece once, in a random order, and then starts again. A game starts with a full bag.
        preview: 1 shows the player the next piece, and 0 doesn't. A program has no use for it.

    Example:
        >>> from puzzlelab import tetromino
        >>> tetromino.Rules(height=10, pieces="zs")
        Rules(width=10, height=10, pieces='SZ', ending='top-row')
    """

    width: int = 10
    height: int = 20
    pieces: str = PIECES
    ending: str = "top-row"
    dealer: str = "independent"
    preview: int = 0

    def __post_init__(self) -> None:
        names = list(self.pieces) if isinstance(self.pieces, str) else self.pieces
        dealt = [piece_name(name) for name in checks.collection("pieces", names)]
        if not dealt or len(set(dealt)) < len(dealt):
            raise InputError(
                f"pieces must name some of {PIECES}, each once, not {checks.brief(self.pieces)}"
            )
        vars(self).update(  # past the frozen class's __setattr__
            width=checks.integer("width", self.width, MIN_SIDE, MAX_WIDTH),
            height=checks.integer("height", self.height, MIN_SIDE, MAX_HEIGHT),
            pieces="".join(sorted(dealt, key=PIECES.index)),
            ending=checks.choice("ending", self.ending, ENDINGS),
            dealer=checks.choice("dealer", self.dealer, DEALERS),
            preview=checks.integer("preview", self.preview, 0, 1),
        )

    def __repr__(self) -> str:
        # The usual dealer and preview are left out, since stored sweeps know rules by this text.
        shown = dict(vars(self))
        for name in ("dealer", "preview"):
            if shown[name] == getattr(Rules, name):
                del shown[name]
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


STANDARD = Rules()


def refuse_bag(rules: Rules, who: str) -> None:
    """For methods that take the board for all that there is to know of a game."""
    if rules.dealer == "bag":
        raise InputError(f"{who} needs dealer='independent': it can't follow what is in the bag")


def field_array(field: Iterable[Any], rules: Rules) -> NDArray[np.bool_]:
    """A field of text or of bools as a new array, with any rows that were left out at the top."""
    is_bools = isinstance(field, np.ndarray) and field.dtype == np.bool_
    rows: Any = field
    if not is_bools or rows.shape[1:] != (rules.width,):
        listed = enumerate(checks.collection("field", field), 1)
        rows = [_row(row, number, rules.width) for number, row in listed]
    if len(rows) > rules.height:
        raise InputError(f"the field has {len(rows)} rows, and the rules allow {rules.height}")
    array = np.zeros((rules.height, rules.width), np.bool_)
    if len(rows):
        array[-len(rows) :] = rows
    return array


def _row(row: Any, number: int, width: int) -> list[bool]:
    signs = ".#" if isinstance(row, str) else (0, 1)
    try:
        cells = [bool(signs.index(cell)) for cell in row]
    except (TypeError, ValueError):
        cells = []
    if len(cells) != width:
        raise InputError(
            f"field row {number} must be {width} of '#' and '.', or of True and False, "
            f"not {checks.brief(row)}"
        )
    return cells


def filled_cells(field: Iterable[Any], rules: Rules) -> Cells:
    """The filled cells of a field."""
    return frozenset((x, y) for y, x in np.argwhere(field_array(field, rules)[::-1]).tolist())


def field_of(filled: Cells, rules: Rules) -> Field:
    """All the rows of the field in which these cells are filled."""
    return tuple(
        "".join("#" if (x, y) in filled else "." for x in range(rules.width))
        for y in reversed(range(rules.height))
    )
