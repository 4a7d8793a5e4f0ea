"""Patterns that can never fire, as far as their pictures show."""

from puzzlelab.tetromino.programs.pattern import FILLED, Pattern, piece_cells
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import Rules


def doubt(pattern: Pattern, rules: Rules) -> str:
    """Why a pattern can match on no board, if its picture shows that."""
    piece = piece_cells(pattern)
    filled = {cell for cell, kind in pattern.cells.items() if kind == FILLED}
    width, height = (max(axis) - min(axis) + 1 for axis in zip(*pattern.cells, strict=True))
    if any(x == column and y > row for x, y in filled for column, row in piece):
        return "This can never match: the piece needs open sky, and a filled cell is above it."
    widest = rules.width if pattern.nowalls else rules.width + 2
    tallest = rules.height if pattern.nofloor else rules.height + 1
    if width > widest or height > tallest:
        field = f"{rules.width}×{rules.height}"
        return f"This can never match: at {width}×{height} it is too big for a field of {field}."
    return ""


def never_fires(program: Program, rules: Rules) -> list[bool]:
    """For each pattern: is it off, not dealt, impossible, or always beaten by an earlier one?"""
    tried: dict[str, list[Pattern]] = {piece: [] for piece in rules.pieces}
    idle = []
    for pattern in program:
        never = (
            pattern.off
            or pattern.piece not in tried
            or bool(doubt(pattern, rules))
            or any(_asks_less(earlier, pattern) for earlier in tried[pattern.piece])
        )
        if not never:
            tried[pattern.piece].append(pattern)
        idle.append(never)
    return idle


def _asks_less(loose: Pattern, strict: Pattern) -> bool:
    """Does `loose` match wherever `strict` does?"""
    return (
        loose.cells.items() <= strict.cells.items()
        and loose.nowalls <= strict.nowalls
        and loose.nofloor <= strict.nofloor
    )
