"""Pictures and fields as plain SVG. Kinds of cell differ in their marks as well as in colour."""

import html
from collections.abc import Iterable, Sequence

from puzzlelab.tetromino.rules import Cell, Cells, cells_of

PIECE_COLOURS = {
    "I": "#33bbee",
    "T": "#aa4499",
    "S": "#44aa66",
    "Z": "#cc3311",
    "O": "#ddaa33",
    "J": "#3377cc",
    "L": "#ee7733",
}
FILLED_COLOUR = "#7d8590"
SCALE = 14  # pixels a cell
QUESTION_MARK = (
    '<path d="M.36 .36a.14 .14 0 1 1 .21 .12q-.07 .04-.07 .11M.5 .76v.01" '
    'fill="none" stroke="#888" stroke-width=".07" stroke-linecap="round" opacity=".7"/>'
)
BOXED_DOT = (
    '<rect x=".08" y=".08" width=".84" height=".84" rx=".1" '
    'fill="none" stroke="currentColor" stroke-width=".06"/>'
    '<circle cx=".5" cy=".5" r=".11" fill="currentColor"/>'
)


def picture_svg(rows: Sequence[str], piece: str, *, title: str = "", faded: bool = False) -> str:
    """A pattern's picture: "#" is a grey block, and ".", "?" and "o" look as they are typed."""
    width, height = len(rows[0]), len(rows)
    marks = _at(cells_of(rows, "?"), height, QUESTION_MARK)
    marks += _at(cells_of(rows, "."), height, BOXED_DOT)
    marks += _blocks(cells_of(rows, "#"), cells_of(rows, "o"), piece, height)
    if faded:
        marks = f'<g opacity=".3">{marks}</g>'
    return _svg(width, height, marks, title)


def field_svg(field: Sequence[str], piece: str, placed: Cells, *, title: str = "") -> str:
    """A field with a piece on it, which may stick out of the top."""
    width = len(field[0])
    height = max([len(field), *(y + 1 for _, y in placed)])
    frame = (
        f'<rect y="{height - len(field)}" width="{width}" height="{len(field)}" '
        f'fill="#888" fill-opacity=".08" stroke="{FILLED_COLOUR}"/>'
    )
    blocks = _blocks(cells_of(field, "#"), placed, piece, height)
    return _svg(width, height, frame + blocks, title)


def _blocks(filled: Iterable[Cell], placed: Iterable[Cell], piece: str, height: int) -> str:
    square = '<rect x=".04" y=".04" width=".92" height=".92" rx=".1" fill="{}"/>'
    stud = '<circle cx=".5" cy=".5" r=".18" fill="none" stroke="#fff"/>'
    stack = _at(filled, height, square.format(FILLED_COLOUR))
    return stack + _at(placed, height, square.format(PIECE_COLOURS[piece]) + stud)


def _at(cells: Iterable[Cell], height: int, mark: str) -> str:
    return "".join(
        f'<g transform="translate({x} {height - 1 - y})">{mark}</g>' for x, y in sorted(cells)
    )


def _svg(width: int, height: int, marks: str, title: str) -> str:
    """Without `mathjax_ignore`, "$x$" in the title would be typeset."""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" class="mathjax_ignore" '
        f'role="img" width="{width * SCALE}" height="{height * SCALE}" '
        f'viewBox="0 0 {width} {height}" stroke-width=".1">'
        f"<title>{html.escape(title)}</title>{marks}</svg>"
    )
