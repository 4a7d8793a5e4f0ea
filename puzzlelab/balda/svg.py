"""A board as plain SVG, for notebooks."""

import html

from puzzlelab.balda.rules import BLANK, Board, Move

CELL_PIXELS = 34
PATH_COLOUR, NEW_COLOUR = "#0077bb", "#ee773373"


def board_html(board: Board, move: Move | None, caption: str) -> str:
    """The board with the path of the move that led to it, which starts at the dot.

    The unit is a cell, and the middle of the first is at the origin.
    """
    shapes = ""
    if move:
        points = [f"{column},{row}" for row, column in move.path]
        shapes = (
            f'<g stroke="{PATH_COLOUR}" opacity="0.3" fill="none" stroke-linecap="round">'
            f'<path d="M{" ".join(points)}" stroke-width="0.35" stroke-linejoin="round"/>'
            f'<path d="M{points[0]}h0" stroke-width="0.76"/></g>'
        )
    for row, letters in enumerate(board):
        for column, letter in enumerate(letters):
            fill = NEW_COLOUR if move and move[1:3] == (row, column) else "none"
            shapes += (
                f'<rect x="{column - 0.5}" y="{row - 0.5}" width="1" height="1" fill="{fill}" '
                f'stroke="#999" stroke-width="0.03"/><text x="{column}" y="{row + 0.18}">'
                f"{html.escape(letter.strip(BLANK))}</text>"
            )
    side = len(board) + 0.1
    return (
        f'<div class="mathjax_ignore"><svg width="{side * CELL_PIXELS:.0f}" font-size="0.6" '
        f'viewBox="-0.55 -0.55 {side} {side}" text-anchor="middle" fill="currentColor">{shapes}'
        f"</svg><div>{html.escape(caption)}</div></div>"
    )
