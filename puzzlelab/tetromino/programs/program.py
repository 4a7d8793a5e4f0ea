"""Programs: ordered patterns, and their files."""

import html
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files
from puzzlelab.lab.io.text import read_text
from puzzlelab.lab.units import bytes_text
from puzzlelab.tetromino.programs import tile_machine
from puzzlelab.tetromino.programs.pattern import Pattern, comment_lines, parse_line
from puzzlelab.tetromino.rules import PIECES, piece_name

MAX_PATTERNS = 2000
FORMATS = ("text", "tile-machine")
MAX_FILE_BYTES = 10_000_000
SHOWN_PER_PIECE = 12
SHIPPED = {path.stem: path for path in sorted((files.shipped("data") / "programs").glob("*.txt"))}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Program:
    """An immutable list of patterns. For each piece, the first that matches anywhere is used.

    `header` and `footer` are the comment lines before and after them. Two programs are equal when
    each piece has the same patterns in the same order.
    """

    patterns: tuple[Pattern, ...]
    header: str
    footer: str

    def __init__(
        self, patterns: Iterable[Pattern] = (), *, header: str = "", footer: str = ""
    ) -> None:
        checked = [
            checks.instance("each pattern", item, Pattern)
            for item in checks.collection("patterns", patterns)
        ]
        _check_count(len(checked), "")
        object.__setattr__(self, "patterns", tuple(checked))
        object.__setattr__(self, "header", comment_lines("header", header))
        object.__setattr__(self, "footer", comment_lines("footer", footer))

    @classmethod
    def parse(cls, text: str, *, name: str = "the program") -> Self:
        """Read one pattern a line, or Tile Machine's JSON. Errors call the text by `name`."""
        text = checks.instance("text", text, str).replace("\ufeff", "")
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"{name} is over the limit of {bytes_text(MAX_FILE_BYTES)}")
        if text.lstrip().startswith(("[", "{")):
            columns = tile_machine.columns_in(text, name)
            _check_count(sum(len(column["sheets"]) for column in columns), f"{name}: ")
            text = tile_machine.to_text(columns, name)
        patterns: list[Pattern] = []
        header = ""
        comments: list[str] = []
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line[:1] in ("", ";"):
                comments.append(f"{line}\n")
                continue
            heading, comments = "".join(comments), []
            if not patterns:  # the header ends at its last blank line, if it has one
                end = heading.rfind("\n\n") + 1 or len(heading)
                header, heading = heading[:end], heading[end:]
            try:
                patterns.append(parse_line(line, heading))
                _check_count(len(patterns), "")
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
        rest = "".join(comments)
        return cls(patterns, header=header, footer=rest) if patterns else cls(header=rest)

    def for_piece(self, piece: str) -> tuple[Pattern, ...]:
        """The piece's patterns in order, with those that are off."""
        piece = piece_name(piece)
        return tuple(pattern for pattern in self.patterns if pattern.piece == piece)

    def text(self, *, format: str = "text") -> str:
        """What `save` writes: "text", which is `str(program)`, or "tile-machine" JSON."""
        if checks.choice("format", format, FORMATS) == "text":
            return str(self)
        return tile_machine.from_text(str(self))

    def save(
        self, path: files.PathLike, *, format: str | None = None, overwrite: bool = False
    ) -> None:
        """Write the program as "text" or as "tile-machine" JSON. Either keeps all of it.

        JSON is the default for a .json path, and for a file that the game saved. Without
        `overwrite`, only a writable program is replaced.
        """
        files.require_replaceable(path, "a program", _is_program, overwrite=overwrite)
        text = self.text(format=_format_for(files.as_path(path)) if format is None else format)
        if len(text.encode(errors="replace")) > MAX_FILE_BYTES:
            raise InputError(
                f"the file would not load again: it is over {bytes_text(MAX_FILE_BYTES)}"
            )
        files.write_text(path, text)

    def __len__(self) -> int:
        return len(self.patterns)

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self.patterns)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._columns() == other._columns()

    def __hash__(self) -> int:
        return hash(self._columns())

    def __str__(self) -> str:
        return (
            self.header
            + "".join(f"{pattern.heading}{pattern}\n" for pattern in self.patterns)
            + self.footer
        )

    def __repr__(self) -> str:
        return f"<Program of {len(self)} patterns>\n{self}".rstrip()

    def _repr_html_(self) -> str:
        rows = []
        for piece, column in zip(PIECES, self._columns(), strict=True):
            items = [
                f"<b>{piece}</b>",
                *(pattern._repr_html_() for pattern in column[:SHOWN_PER_PIECE]),
            ]
            if len(column) > SHOWN_PER_PIECE:
                items.append(html.escape(f"and {len(column) - SHOWN_PER_PIECE} more"))
            look = "display:flex;flex-wrap:wrap;align-items:flex-end;gap:20px;padding:6px;border-top:1px solid #8884"
            rows.append(f'<div style="{look}">{"".join(items)}</div>' if column else "")
        return f"<div>A program of {len(self)} patterns{''.join(rows)}</div>"

    def _columns(self) -> tuple[tuple[Pattern, ...], ...]:
        return tuple(self.for_piece(piece) for piece in PIECES)


def load(source: files.PathLike, *, encoding: str | None = None) -> Program:
    """A shipped program, such as "starter" or "champion", or a file in either format.

    The file's `encoding`, such as "cp1251", is detected unless it is given.
    """
    text = read_text(files.locate(source, SHIPPED), encoding=encoding, limit=MAX_FILE_BYTES)
    if not text.strip():
        warnings.warn(f"{source} is empty, so the program has no patterns", stacklevel=2)
    return Program.parse(text, name=str(source))


def _check_count(count: int, place: str) -> None:
    if count > MAX_PATTERNS:
        raise InputError(f"{place}{count:,} patterns are over the limit of {MAX_PATTERNS:,}")


def _is_program(path: Path) -> bool:
    with warnings.catch_warnings(action="ignore"):
        load(path)
    return True


def _format_for(path: Path) -> str:
    """Tile Machine's own files have no extension, and must still open there once they are saved."""
    with suppress(InputError, OSError):
        if path.is_file() and tile_machine.columns_in(read_text(path, limit=MAX_FILE_BYTES), ""):
            return "tile-machine"
    return "tile-machine" if path.suffix.lower() == ".json" else "text"
