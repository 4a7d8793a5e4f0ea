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

    Args:
        cards: Tickets or strips, as `tickets` and `strips` give them; at most 1,200,000 tickets.
        path: The file to write.
        overwrite: Whether to replace any file. Otherwise it replaces only a writable bingo CSV
            file to which nobody has added a column or a note.

    Example:
        >>> from puzzlelab import bingo
        >>> bingo.write_csv(bingo.strips(2, seed=1), "cards.csv")
        >>> bingo.read_cards("cards.csv").shape
        (2, 6, 3, 9)
    """
    cards = _playable(cards, MAX_CSV_TICKETS)
    require_replaceable(path, "an unedited bingo CSV file", _is_our_csv, overwrite=overwrite)
    names = ["strip", "ticket", "row"][1 - cards.ndim :]
    places = [range(1, size + 1) for size in cards.shape[:-1]]
    labels = pd.MultiIndex.from_product(places, names=names)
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
    """Save valid tickets or strips as a vector PDF, to print.

    Args:
        cards: Tickets or strips, as `tickets` and `strips` give them; at most 6,000 tickets.
        path: The file to write.
        title: Heads each page as typed: up to 100 Latin, Greek or Cyrillic characters.
        paper: "A4" or "Letter".
        large: Whether a page has two large tickets, for children, and not a strip's six.
        overwrite: Whether to replace any file. Otherwise it replaces only a writable PDF of its
            own, which no other program has saved.
        progress: Whether to show a bar after a second, or a function to call as pages are made.
        stop: An event that, once set, raises `lab.Interrupted` and leaves the file as it was.

    Example:
        >>> from pathlib import Path
        >>> from puzzlelab import bingo
        >>> bingo.write_pdf(bingo.tickets(2, seed=1), "party.pdf", title="Friday", large=True)
        >>> Path("party.pdf").read_bytes()[:4]
        b'%PDF'
    """
    from puzzlelab.show.bingo.printing import is_our_pdf, print_pages

    cards = _playable(cards, MAX_PDF_TICKETS)
    require_replaceable(path, "an unedited bingo PDF", is_our_pdf, overwrite=overwrite)
    print_pages(cards, path, title, paper, large, progress, stop)
