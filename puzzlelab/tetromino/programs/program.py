"""Programs: ordered patterns, and their files."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, overload

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files
from puzzlelab.lab.io.text import read_text
from puzzlelab.lab.units import bytes_text, count_text
from puzzlelab.tetromino.programs import tile_machine
from puzzlelab.tetromino.programs.pattern import Pattern, comment_lines, parse_line
from puzzlelab.tetromino.rules import PIECES, piece_name

MAX_PATTERNS = 2000
FORMATS = ("text", "tile-machine")
MAX_FILE_BYTES = 10_000_000
SHOWN_PER_PIECE = 12
ROW_STYLE = (
    "display:flex;flex-wrap:wrap;align-items:flex-end;gap:20px;padding:6px;"
    "border-top:1px solid #8884"
)
SHIPPED = {path.stem: path for path in sorted((files.shipped("data") / "programs").glob("*.txt"))}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Program(Sequence[Pattern]):
    """An immutable list of patterns. For each piece, the first that matches anywhere is used.

    Two programs are equal when each piece has the same patterns in the same order. An index gives
    a pattern. A slice, or `+` with a program or a list of patterns, gives a program without the
    header and footer, which spoke of the whole.

    Args:
        patterns: Up to 2,000 of `Pattern`. They are kept as the tuple `patterns`.
        header: The comment lines before them.
        footer: The comment lines after them.

    Example:
        >>> from puzzlelab import tetromino
        >>> program = tetromino.Program.parse("T ooo/#o#")
        >>> tetromino.Program([*program, tetromino.Pattern("O", "oo/oo/##")], header="Mine")
        <Program of 2 patterns>
        ; Mine
        T ooo/#o#
        O oo/oo/##
        >>> (program + program)[1]
        Pattern('T', 'ooo/#o#')
    """

    patterns: tuple[Pattern, ...]
    header: str
    footer: str

    def __init__(
        self, patterns: Iterable[Pattern] = (), *, header: str = "", footer: str = ""
    ) -> None:
        items = checks.collection("patterns", patterns)
        _check_count(len(items))
        vars(self).update(  # past the frozen class's __setattr__
            patterns=tuple(checks.instance("each pattern", item, Pattern) for item in items),
            header=comment_lines("header", header),
            footer=comment_lines("footer", footer),
        )

    @classmethod
    def parse(cls, text: str, *, name: str = "the program") -> Self:
        """Read a program from text.

        Args:
            text: One pattern a line, such as "T ooo/#o#  ; a comment", or Tile Machine's JSON.
            name: What an error message calls the text.

        Returns:
            The program, with its comments.
        """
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
            heading = "".join(comments)
            comments.clear()
            if not patterns:  # the header ends at its last blank line, if it has one
                end = heading.rfind("\n\n") + 1 or len(heading)
                header, heading = heading[:end], heading[end:]
            try:
                patterns.append(parse_line(line, heading))
                _check_count(len(patterns))
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
        rest = "".join(comments)
        return cls(patterns, header=header, footer=rest) if patterns else cls(header=rest)

    def for_piece(self, piece: str) -> tuple[Pattern, ...]:
        """One piece's patterns.

        Args:
            piece: One of "ITSZOJL".

        Returns:
            Its patterns in order, with those that are off.
        """
        piece = piece_name(piece)
        return tuple(pattern for pattern in self.patterns if pattern.piece == piece)

    def text(self, *, format: str = "text") -> str:
        """What `save` writes, without a file.

        Args:
            format: "text", which gives `str(program)`, or "tile-machine" for that game's JSON.

        Returns:
            The text, which `parse` reads back.
        """
        if checks.choice("format", format, FORMATS) == "text":
            return str(self)
        return tile_machine.from_text(str(self))

    def save(
        self, path: files.PathLike, *, format: str | None = None, overwrite: bool = False
    ) -> None:
        """Write the program to a file. Either format keeps all of it.

        Args:
            path: The file.
            format: "text" or "tile-machine". By default it is text, except for a .json path or a
                file that holds Tile Machine's JSON already.
            overwrite: Whether to replace any file. Otherwise only a writable program is replaced.
        """
        files.require_replaceable(path, "a program", _is_program, overwrite=overwrite)
        if format is None:
            format = _format_for(files.as_path(path))
        text = self.text(format=format)
        if len(text.encode(errors="replace")) > MAX_FILE_BYTES:
            raise InputError(
                f"the file would not load again: it is over {bytes_text(MAX_FILE_BYTES)}"
            )
        files.write_text(path, text)

    def __len__(self) -> int:
        return len(self.patterns)

    @overload
    def __getitem__(self, index: int) -> Pattern: ...

    @overload
    def __getitem__(self, index: slice) -> "Program": ...

    def __getitem__(self, index: int | slice) -> "Pattern | Program":
        return Program(self.patterns[index]) if isinstance(index, slice) else self.patterns[index]

    def __add__(self, other: Iterable[Pattern]) -> "Program":
        return Program([*self, *checks.collection("what is added to a program", other)])

    def __radd__(self, other: Iterable[Pattern]) -> "Program":
        return Program(other) + self

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self.patterns)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._by_piece() == other._by_piece()

    def __hash__(self) -> int:
        return hash(self._by_piece())

    def __str__(self) -> str:
        lines = "".join(f"{pattern.heading}{pattern}\n" for pattern in self.patterns)
        return self.header + lines + self.footer

    def __repr__(self) -> str:
        return f"<Program of {count_text(len(self), 'pattern')}>\n{self}".rstrip()

    def _repr_html_(self) -> str:
        rows = []
        for patterns in filter(None, self._by_piece()):
            pictures = "".join(pattern._repr_html_() for pattern in patterns[:SHOWN_PER_PIECE])
            hidden = len(patterns) - SHOWN_PER_PIECE
            more = f"and {hidden} more" if hidden > 0 else ""
            rows.append(
                f'<div style="{ROW_STYLE}"><b>{patterns[0].piece}</b>{pictures}{more}</div>'
            )
        return f"<div>A program of {count_text(len(self), 'pattern')}{''.join(rows)}</div>"

    def _by_piece(self) -> tuple[tuple[Pattern, ...], ...]:
        return tuple(map(self.for_piece, PIECES))


def read_program(source: files.PathLike, *, encoding: str | None = None) -> Program:
    """A shipped program, or a file of text or of Tile Machine's JSON."""
    text = read_text(files.locate(source, SHIPPED), encoding=encoding, limit=MAX_FILE_BYTES)
    if not text.strip():
        warnings.warn(f"{source} is empty, so the program has no patterns", stacklevel=2)
    return Program.parse(text, name=str(source))


def numbers_in_use(program: Program, piece: str) -> list[int]:
    """The places in `program.patterns` of the patterns that a piece tries, in order."""
    return [at for at, pattern in enumerate(program) if pattern.piece == piece and not pattern.off]


def _check_count(count: int, place: str = "") -> None:
    if count > MAX_PATTERNS:
        raise InputError(f"{place}{count:,} patterns are over the limit of {MAX_PATTERNS:,}")


def _is_program(path: Path) -> bool:
    """Its comments may be in a code page that chardet can't tell, and cp437 reads any of those."""
    with warnings.catch_warnings(action="ignore"):
        try:
            read_program(path)
        except InputError:
            read_program(path, encoding="cp437")
    return True


def _format_for(path: Path) -> str:
    """Tile Machine's own files have no extension, and must still open there once they are saved."""
    with suppress(InputError, OSError):
        if path.is_file() and tile_machine.columns_in(read_text(path, limit=MAX_FILE_BYTES), ""):
            return "tile-machine"
    return "tile-machine" if path.suffix.lower() == ".json" else "text"
