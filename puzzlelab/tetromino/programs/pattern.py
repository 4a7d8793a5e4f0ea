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
    """A picture of where a piece should go. It is immutable, and `==` ignores its comments.

    Args:
        piece: One of "ITSZOJL".
        picture: Rows from the top, with "/" between them, of "#" filled, "." empty, "?" anything,
            and four "o" for the piece. At most 10×10.
        nowalls: Whether the picture may not reach into a wall, which otherwise counts as filled.
        nofloor: The same for the floor.
        off: Whether it is kept but not used.
        comment: What follows it on its line in a program's text.
        heading: The comment lines above it there.

    Example:
        >>> from puzzlelab import tetromino
        >>> pattern = tetromino.Pattern("S", "?oo/oo#", comment="onto a step")
        >>> print(pattern.mirrored())
        Z oo?/#oo  ; onto a step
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
        picture = checks.instance("picture", self.picture, str)
        comment = checks.instance("comment", self.comment, str)
        vars(self).update(  # past the frozen class's __setattr__
            piece=piece,
            picture=_checked_picture(piece, picture),
            comment=" ".join(comment.splitlines()).strip(),
            heading=comment_lines("heading", self.heading),
            **{flag: checks.flag(flag, getattr(self, flag)) for flag in FLAGS},
        )

    def mirrored(self) -> Self:
        """The pattern from right to left.

        Returns:
            A pattern with no heading. S and Z change places, and so do J and L.
        """
        picture = "/".join(row[::-1] for row in self._rows)
        return replace(self, piece=MIRRORED[self.piece], picture=picture, heading="")

    @cached_property
    def cells(self) -> dict[Cell, str]:
        """The "#", "." and "o" cells, by (x, y) from the bottom left of the piece's box."""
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


def shape_of(pattern: Pattern) -> int:
    """The number in `SHAPES` of the piece, as it is drawn."""
    return SHAPE_NUMBERS[piece_cells(pattern)]


def picture_of(cells: Mapping[Cell, str]) -> str:
    """The smallest picture that shows these cells."""
    xs, ys = zip(*cells, strict=True)
    across, down = range(min(xs), max(xs) + 1), range(max(ys), min(ys) - 1, -1)
    _check_size(len(across), len(down))
    return "/".join("".join(cells.get((x, y), ANYTHING) for x in across) for y in down)


def parse_line(line: str, heading: str = "") -> Pattern:
    code, _, comment = line.partition(";")
    tidied = re.sub(r" ?/ ?", "/", " ".join(code.split()))
    piece, *words = tidied.split()
    if not words:
        raise InputError(
            "expected a piece and its picture, such as 'T ooo/#o#', "
            f"not {checks.brief(code.strip())}"
        )
    piece_name(piece)
    flags = [word.lower() for word in words[1:]]
    for flag in flags:
        if flag not in FLAGS:
            raise InputError(
                f"unknown flag {checks.brief(flag)}: use {', '.join(FLAGS)}, "
                "and start a comment with ';'"
            )
    return Pattern(piece, words[0], **dict.fromkeys(flags, True), comment=comment, heading=heading)


def comment_lines(name: str, text: str) -> str:
    """`text` as whole lines, each blank or starting with ";", so that none reads as a pattern."""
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
    lengths = [len(row) for row in rows]
    if len(set(lengths)) > 1:
        raise InputError(
            f"the picture's rows are ragged: their lengths are {checks.brief(lengths)}"
        )
    _check_size(len(rows[0]), len(rows))
    drawn = cells_of(rows, PIECE)
    if len(drawn) != 4:
        raise InputError(f"the picture needs four 'o' cells for the piece, and has {len(drawn)}")
    number = SHAPE_NUMBERS.get(at_origin(drawn))
    if number is None or SHAPES[number].piece != piece:
        found = "no piece" if number is None else SHAPES[number].piece
        raise InputError(
            f"wrong shape for {piece}: the 'o' cells form {found}; "
            f"{piece} is {', '.join(ROTATIONS[piece])}"
        )
    return picture_of(
        {cell: kind for kind in (FILLED, EMPTY, PIECE) for cell in cells_of(rows, kind)}
    )


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"the picture is {width}×{height}, over the limit of {MAX_SIDE}×{MAX_SIDE}"
        )
