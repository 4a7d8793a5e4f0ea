"""Opening and saving programs from the editor, without replacing anything unasked."""

import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab.io import files
from puzzlelab.lab.io.text import read_bytes
from puzzlelab.lab.units import count_text
from puzzlelab.tetromino.programs.program import MAX_FILE_BYTES, SHIPPED, Program, read_program


class ProgramFile(NamedTuple):
    """The `path` to offer for the next save, and its `digest` when the program was made from it."""

    path: str = "my-program.txt"
    digest: str = ""

    @classmethod
    def at(cls, path: files.PathLike) -> "ProgramFile":
        """The file as it is now."""
        place = os.fsencode(os.path.realpath(files.as_path(path)))
        content = read_bytes(path, limit=MAX_FILE_BYTES)
        return cls(os.fspath(path), hashlib.sha256(place + content).hexdigest())

    def unrelated(self) -> "ProgramFile":
        """For a program that is no edit of what the file holds."""
        return ProgramFile(self.path)


class Question(NamedTuple):
    """Why saving to `path` needs a yes, in `words`. `text` is the program there, if it is one."""

    path: str
    words: str
    text: str | None


def question(path: str, origin: ProgramFile) -> Question | None:
    """What to ask before saving to `path` a program that was made from `origin`, if anything."""

    target = files.as_path(path)
    if target.name.lower() in SHIPPED:  # beside such a file, that name could mean either
        raise InputError(f"{target.name} is a shipped name. Choose another, such as {path}.txt.")

    def is_origin(path: files.PathLike) -> bool:
        return ProgramFile.at(path).digest == origin.digest

    with suppress(InputError):
        files.require_replaceable(target, "this program's file", is_origin, overwrite=False)
        return None
    try:
        with caveats():
            theirs = read_program(target)
    except InputError:
        return Question(path, "already exists, and is not a program.", None)
    if is_origin(path):
        return Question(path, "is read-only.", str(theirs))
    has_changed = origin.digest and path == origin.path
    cause = "has changed since this program was made from it" if has_changed else "already exists"
    return Question(path, f"{cause}, and holds {patterns_text(theirs)}.", str(theirs))


def patterns_text(program: Program) -> str:
    return count_text(len(program), "pattern")


@contextmanager
def caveats() -> Iterator[list[str]]:
    """A list that gets the block's warnings, which Jupyter would hide in a callback."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield notes
    notes += [str(warning.message) for warning in caught]
