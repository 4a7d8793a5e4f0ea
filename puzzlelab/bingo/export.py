"""Cards for a game: a PDF to print, and a CSV file that `audit` reads back."""

import re
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.bingo.auditing.card_files import FORMAT, GRID_NAMES, MAX_BYTES, STAMP
from puzzlelab.bingo.rules import COLUMNS, Cards, as_cards, faults, flat, likeliest_numbering
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.files import PathLike, require_replaceable, write_text
from puzzlelab.lab.io.text import read_text
from puzzlelab.lab.running.progress import Progress

MAX_CSV_TICKETS = 1_200_000  # about 130 MB, well inside what `read_cards` accepts
MAX_PDF_TICKETS = 6000
BYTES_PER_TICKET = 700  # while a CSV file is written
_OUR_CSV = re.compile(f"{STAMP} {FORMAT},*\n(strip,)?ticket,row,{','.join(GRID_NAMES)}\n[0-9,\n]*")


def _playable(cards: Any, limit: int) -> Cards:
    """The cards, if there are some, and not too many, and none breaks a rule."""
    checked = as_cards(cards)
    checks.integer("the number of tickets in one file", len(flat(checked)), 1, limit)
    for rule, breaking in faults(checked, likeliest_numbering(checked)).items():
        if breaking.any():
            raise InputError(f"ticket {breaking.argmax() + 1:,} is not valid: {rule}")
    return checked


def _is_our_csv(file: Path) -> bool:
    """With a column or a note added, it is somebody's own record."""
    return bool(_OUR_CSV.fullmatch(read_text(file, encoding="utf-8", limit=MAX_BYTES)))


def write_csv(cards: Any, path: PathLike, *, overwrite: bool = False) -> None:
    """Save valid tickets or strips, a row of a ticket on each line, with blanks left empty.

    Without `overwrite`, the only file that it replaces is a writable one that it wrote.
    """
    cards = _playable(cards, MAX_CSV_TICKETS)
    require_replaceable(path, "an unedited bingo CSV file", _is_our_csv, overwrite=overwrite)
    checks.require_memory(f"writing {path}", BYTES_PER_TICKET * len(flat(cards)))
    names = ["strip", "ticket", "row"][1 - cards.ndim :]
    labels = pd.MultiIndex.from_product(
        [range(1, size + 1) for size in cards.shape[:-1]], names=names
    )
    texts = np.array(["", *map(str, range(1, 256))], object)[cards.reshape(-1, COLUMNS)]
    table = pd.DataFrame(texts, labels, GRID_NAMES, object).to_csv(lineterminator="\n")
    write_text(path, f"{STAMP} {FORMAT}\n{table}")


def write_pdf(
    cards: Any,
    path: PathLike,
    *,
    title: str = "",
    paper: str = "A4",
    large: bool = False,
    overwrite: bool = False,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> None:
    """Save valid tickets or strips as a vector PDF for "A4" or "Letter" paper.

    A page has six tickets, which is one strip, or two `large` ones for children. The `title` heads
    each page exactly as typed. Without `overwrite`, the only file that it replaces is a writable
    one that it wrote.
    """
    from puzzlelab.show.bingo.printing import is_our_pdf, print_pages

    cards = _playable(cards, MAX_PDF_TICKETS)
    require_replaceable(path, "an unedited bingo PDF", is_our_pdf, overwrite=overwrite)
    print_pages(cards, path, title, paper, large, progress, stop)
