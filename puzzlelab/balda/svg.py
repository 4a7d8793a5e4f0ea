"""A board as plain SVG, for notebooks."""

import html

from puzzlelab.balda.rules import BLANK, Board, Move

CELL = 34
PATH_COLOUR, NEW_COLOUR = "#0077bb", "#ee7733"


def board_html(board: Board, move: Move | None, caption: str) -> str:
    """The board with the path of the move that led to it, which starts at the dot."""
    shapes = [] if move is None else _trail(move)
    for row, letters in enumerate(board):
        for column, letter in enumerate(letters):
            shapes.append(_square(row, column, 'fill="none" stroke="#999"'))
            if letter != BLANK:
                shapes.append(_letter(row, column, letter))
    side = len(board) * CELL + 2
    frame = f'width="{side}" height="{side}" viewBox="-1 -1 {side} {side}"'
    picture = f"<svg {frame}>{''.join(shapes)}</svg>"
    return f'<div class="mathjax_ignore">{picture}<div>{html.escape(caption)}</div></div>'


def _letter(row: int, column: int, letter: str) -> str:
    place = f'x="{(column + 0.5) * CELL}" y="{(row + 0.5) * CELL}" dy="0.3em" text-anchor="middle"'
    return f'<text {place} font-size="20" fill="currentColor">{html.escape(letter)}</text>'


def _square(row: int, column: int, look: str) -> str:
    return f'<rect x="{column * CELL}" y="{row * CELL}" width="{CELL}" height="{CELL}" {look}/>'


def _trail(move: Move) -> list[str]:
    centres = [((column + 0.5) * CELL, (row + 0.5) * CELL) for row, column in move.path]
    points = " ".join(f"{x},{y}" for x, y in centres)
    ends = 'stroke-linejoin="round" stroke-linecap="round"'
    line = f'stroke="{PATH_COLOUR}" stroke-width="12" {ends}'
    return [
        _square(move.row, move.column, f'fill="{NEW_COLOUR}" opacity="0.45"'),
        f'<g opacity="0.3"><polyline points="{points}" fill="none" {line}/>',
        f'<circle cx="{centres[0][0]}" cy="{centres[0][1]}" r="13" fill="{PATH_COLOUR}"/></g>',
    ]
