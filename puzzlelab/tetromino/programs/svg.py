"""Pictures and fields as plain SVG. Kinds of cell differ in their marks as well as their colours."""

import html
from collections.abc import Iterable, Sequence

from puzzlelab.tetromino.rules import Cell, cells_of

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


def picture_svg(rows: Sequence[str], piece: str, *, title: str = "", faded: bool = False) -> str:
    """A pattern's picture: solid for filled, a ring for empty, a faint dot for anything."""
    marks = [
        *_at(
            cells_of(rows, "?"),
            len(rows),
            '<circle cx=".5" cy=".5" r=".07" fill="#888" opacity=".6"/>',
        ),
        *_at(
            cells_of(rows, "."),
            len(rows),
            '<circle cx=".5" cy=".5" r=".3" fill="none" stroke="currentColor"/>',
        ),
        *_blocks(cells_of(rows, "#"), cells_of(rows, "o"), piece, len(rows)),
    ]
    return _svg(
        len(rows[0]), len(rows), ['<g opacity=".3">', *marks, "</g>"] if faded else marks, title
    )


def field_svg(field: Sequence[str], piece: str, placed: Iterable[Cell], *, title: str = "") -> str:
    """A field with a piece on it, which may stick out of the top."""
    width, placed = len(field[0]), list(placed)
    height = max([len(field), *(y + 1 for _, y in placed)])
    frame = (
        f'<rect y="{height - len(field)}" width="{width}" height="{len(field)}" '
        f'fill="#888" fill-opacity=".08" stroke="{FILLED_COLOUR}"/>'
    )
    return _svg(
        width, height, [frame, *_blocks(cells_of(field, "#"), placed, piece, height)], title
    )


def _blocks(filled: Iterable[Cell], placed: Iterable[Cell], piece: str, height: int) -> list[str]:
    square = '<rect x=".04" y=".04" width=".92" height=".92" rx=".1" fill="{}"/>'
    stud = '<circle cx=".5" cy=".5" r=".16" fill="#fff"/>'
    return [
        *_at(filled, height, square.format(FILLED_COLOUR)),
        *_at(placed, height, square.format(PIECE_COLOURS[piece]) + stud),
    ]


def _at(cells: Iterable[Cell], height: int, mark: str) -> list[str]:
    return [f'<g transform="translate({x} {height - 1 - y})">{mark}</g>' for x, y in sorted(cells)]


def _svg(width: int, height: int, marks: list[str], title: str) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" class="mathjax_ignore" '  # or "$x$" in a title is typeset
        f'role="img" width="{width * SCALE}" height="{height * SCALE}" '
        f'viewBox="0 0 {width} {height}" stroke-width=".1"><title>{html.escape(title)}</title>{"".join(marks)}</svg>'
    )
