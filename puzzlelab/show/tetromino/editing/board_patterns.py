"""Making a pattern that puts a piece just where the user dropped it on a board."""

from itertools import product

from puzzlelab.errors import InputError
from puzzlelab.tetromino import reference
from puzzlelab.tetromino.programs.pattern import EMPTY, FILLED, MAX_SIDE, PIECE, Pattern, picture_of
from puzzlelab.tetromino.rules import Cell, Cells, Rules, corner

Shift = tuple[int, int]


def pattern_placing(piece: str, cells: Cells, filled: Cells, rules: Rules) -> Pattern:
    """A pattern whose only lowest match on this board is `cells`.

    It shows the cells that touch the piece, and the few more that tell this place from its rivals.
    """
    board = {
        (x, y): FILLED if (x, y) in filled or y < 0 or x in (-1, rules.width) else EMPTY
        for x, y in product(range(-1, rules.width + 1), range(-1, rules.height))
    }
    touching = {(x + right, y + up) for x, y in cells for right, up in ((-1, 0), (1, 0), (0, -1))}
    shown = {cell: board[cell] for cell in touching} | dict.fromkeys(cells, PIECE)
    rivals = _rivals(Pattern(piece, picture_of(shown)), cells, filled, rules)
    # For each other cell, the rivals that showing it would rule out.
    ruled_out = {
        (x, y): {(right, up) for right, up in rivals if board.get((x + right, y + up)) != kind}
        for (x, y), kind in board.items()
        if (x, y) not in shown
    }
    covers = [_cover(rivals, ruled_out, window, cells) for window in _windows(frozenset(shown))]
    possible = [cover for cover in covers if cover is not None]
    if not possible:
        raise InputError(
            f"No picture of up to {MAX_SIDE}×{MAX_SIDE} cells can tell that place from another "
            "that is as low. Choose one nearer to a wall or to a step."
        )
    extra = min(
        possible, key=lambda cover: (len(cover), sum(_distance(cell, cells) for cell in cover))
    )
    return Pattern(piece, picture_of(shown | {cell: board[cell] for cell in extra}))


def _rivals(pattern: Pattern, cells: Cells, filled: Cells, rules: Rules) -> set[Shift]:
    """How far from `cells` each other match lies that is at least as low."""
    left, bottom = corner(cells)
    regions = reference.regions(pattern, filled, rules)
    corners = (
        corner(region) for region in regions if not reference.obscured(region, filled, rules)
    )
    return {(x - left, y - bottom) for x, y in corners if y <= bottom} - {(0, 0)}


def _windows(cells: Cells) -> list[tuple[range, range]]:
    """The columns and rows of each largest picture that has these cells in it."""
    xs, ys = zip(*cells, strict=True)
    lefts, bottoms = (range(max(axis) - MAX_SIDE + 1, min(axis) + 1) for axis in (xs, ys))
    return [(range(x, x + MAX_SIDE), range(y, y + MAX_SIDE)) for x, y in product(lefts, bottoms)]


def _cover(
    rivals: set[Shift], ruled_out: dict[Cell, set[Shift]], window: tuple[range, range], piece: Cells
) -> list[Cell] | None:
    """Cells in the window that rule out every rival, chosen greedily, or None if there are none."""
    candidates = [cell for cell in product(*window) if cell in ruled_out]
    candidates.sort(key=lambda cell: _distance(cell, piece))
    chosen: list[Cell] = []
    left = set(rivals)
    while left:
        best = max(candidates, key=lambda cell: len(ruled_out[cell] & left))
        if not ruled_out[best] & left:
            return None
        chosen.append(best)
        left -= ruled_out[best]
    return chosen


def _distance(cell: Cell, piece: Cells) -> int:
    return min(abs(cell[0] - x) + abs(cell[1] - y) for x, y in piece)
