"""One pattern: a picture of where a piece should go, and its line in a program's text."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Self

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.tetromino.programs import svg
from puzzlelab.tetromino.rules import (
    MIRRORED,
    ROTATIONS,
    SHAPE_NUMBERS,
    SHAPES,
    Cell,
    Cells,
    at_origin,
    cells_of,
    corner,
    piece_name,
)

MAX_SIDE = 10
FILLED, EMPTY, ANYTHING, PIECE = "#.?o"
FLAGS = ("nowalls", "nofloor", "off")


@dataclass(frozen=True, repr=False)
class Pattern:
    """A piece, and a picture such as "ooo/#o#": rows from the top, of # filled, . empty, ? anything, o the piece.

    With `nowalls` the walls don't count as filled, and with `nofloor` the floor doesn't. An `off`
    pattern is kept but not used. `comment` follows it on its line, and `heading` is the comment
    lines above it; `==` ignores both.
    """

    piece: str
    picture: str
    _: KW_ONLY
    nowalls: bool = False
    nofloor: bool = False
    off: bool = False
    comment: str = field(default="", compare=False)
    heading: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        piece = piece_name(self.piece)
        checked = {
            "piece": piece,
            "picture": _checked_picture(piece, checks.instance("picture", self.picture, str)),
            **{flag: checks.flag(flag, getattr(self, flag)) for flag in FLAGS},
            "comment": " ".join(checks.instance("comment", self.comment, str).splitlines()).strip(),
            "heading": comment_lines("heading", self.heading),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def mirrored(self) -> Self:
        """The pattern from right to left: S becomes Z, J becomes L, and the others stay themselves."""
        return replace(
            self,
            piece=MIRRORED[self.piece],
            picture="/".join(row[::-1] for row in self._rows),
            heading="",
        )

    @cached_property
    def cells(self) -> dict[Cell, str]:
        """The "#", "." and "o" cells, measured from the bottom left corner of the piece's bounding box."""
        left, bottom = corner(cells_of(self._rows, PIECE))
        return {
            (x - left, y - bottom): kind
            for kind in (FILLED, EMPTY, PIECE)
            for x, y in sorted(cells_of(self._rows, kind))
        }

    @property
    def _rows(self) -> list[str]:
        return self.picture.split("/")

    def __str__(self) -> str:
        words = [self.piece, self.picture, *(flag for flag in FLAGS if getattr(self, flag))]
        return " ".join(words) + (f"  ; {self.comment}" if self.comment else "")

    def __repr__(self) -> str:
        flags = "".join(f", {flag}=True" for flag in FLAGS if getattr(self, flag))
        return f"Pattern({self.piece!r}, {self.picture!r}{flags})"

    def _repr_html_(self) -> str:
        return svg.picture_svg(self._rows, self.piece, title=str(self), faded=self.off)


def piece_cells(pattern: Pattern) -> Cells:
    return frozenset(cell for cell, kind in pattern.cells.items() if kind == PIECE)


def picture_of(cells: Mapping[Cell, str]) -> str:
    """The smallest picture that shows these cells."""
    xs, ys = zip(*cells, strict=True)
    width, height = max(xs) - min(xs) + 1, max(ys) - min(ys) + 1
    _check_size(width, height)
    return "/".join(
        "".join(cells.get((min(xs) + x, max(ys) - y), ANYTHING) for x in range(width))
        for y in range(height)
    )


def parse_line(line: str, heading: str = "") -> Pattern:
    code, _, comment = line.partition(";")
    piece, *words = re.sub(r" ?/ ?", "/", " ".join(code.split())).split()
    if not words:
        raise InputError(
            f"expected a piece and its picture, such as 'T ooo/#o#', not {checks.brief(code.strip())}"
        )
    piece_name(piece)
    flags = [word.lower() for word in words[1:]]
    for flag in flags:
        if flag not in FLAGS:
            raise InputError(
                f"unknown flag {checks.brief(flag)}: use {', '.join(FLAGS)}, and start a comment with ';'"
            )
    return Pattern(piece, words[0], **dict.fromkeys(flags, True), comment=comment, heading=heading)


def comment_lines(name: str, text: str) -> str:
    """`text` as whole lines, each blank or starting with ";", so that none can be read as a pattern."""
    lines = (line.strip() for line in checks.instance(name, text, str).splitlines())
    return "".join(f"{line}\n" if line[:1] in ("", ";") else f"; {line}\n" for line in lines)


def _checked_picture(piece: str, picture: str) -> str:
    """The picture in lower case, without borders of "?", which mean nothing."""
    if unknown := re.search(r"[^#.?oO/]", picture):
        name = unicodedata.name(unknown[0], "unnamed").lower()
        raise InputError(
            f"unknown character {unknown[0]!r} ({name}) in the picture: use #, ., ?, o and /"
        )
    rows = picture.lower().split("/")
    if len({len(row) for row in rows}) > 1:
        raise InputError(
            f"the picture's rows are ragged: their lengths are {checks.brief([len(r) for r in rows])}"
        )
    _check_size(len(rows[0]), len(rows))
    drawn = cells_of(rows, PIECE)
    if len(drawn) != 4:
        raise InputError(f"the picture needs four 'o' cells for the piece, and has {len(drawn)}")
    number = SHAPE_NUMBERS.get(at_origin(drawn))
    if number is None or SHAPES[number].piece != piece:
        found = "no piece" if number is None else SHAPES[number].piece
        raise InputError(
            f"wrong shape for {piece}: the 'o' cells form {found}; {piece} is {', '.join(ROTATIONS[piece])}"
        )
    return picture_of(
        {cell: kind for kind in (FILLED, EMPTY, PIECE) for cell in cells_of(rows, kind)}
    )


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"the picture is {width}×{height}, over the limit of {MAX_SIDE}×{MAX_SIDE}"
        )
