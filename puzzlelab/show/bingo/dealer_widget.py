"""A panel that deals cards and saves them."""

import math
import os
import re
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets

from puzzlelab import bingo
from puzzlelab.bingo.export import MAX_PDF_TICKETS
from puzzlelab.bingo.rules import NUMBERINGS, STRIP, flat
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.files import as_path
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text
from puzzlelab.show.bingo import printing
from puzzlelab.show.panel import Panel, Status, button, free_name, on_change
from puzzlelab.show.picture import Picture
from puzzlelab.show.text_field import Field

_PRINTER = threading.Lock()  # one PDF at a time: each changes matplotlib's global settings
_promised: set[str] = set()  # the files that any panel has yet to finish


class _Dealer(Panel):
    """A deal goes into one PDF and one CSV file at most: guests with equal cards would tie."""

    def __init__(self, seed: int | None) -> None:
        super().__init__("pl-bingo-dealer")
        guard = self.status.guard
        self.seed = resolve_seed(seed)
        self._saved: dict[str, Path] = {}  # this deal's files, by suffix
        self.kind = ipywidgets.Dropdown(options=["strips", "tickets"], description="Deal")
        self.count = Field("How many", "4", input_type="number")
        self.numbering = ipywidgets.Dropdown(options=list(NUMBERINGS), description="Numbering")
        self.title = Field("Title", "Bingo")
        self.paper = ipywidgets.Dropdown(options=list(printing.PAPERS), description="Paper")
        self.large = ipywidgets.Checkbox(description="Large tickets, for children")
        self.name = Field("File name", "bingo", on_enter=guard(self._save_as_named))
        self.again = button("Deal again", guard(partial(self._deal, afresh=True)))
        self.save_pdf = button("Save PDF", guard(self._save_pdf))
        self.save_csv = button("Save CSV", guard(self._save_csv))
        self.reports: list[Status] = []  # one for each file, the newest first
        self._log = ipywidgets.VBox()
        self.picture = Picture(7.2, 4.1)
        dealing = [self.kind, self.count, self.numbering]
        page = [self.title, self.paper, self.large]
        buttons = [self.again, self.save_pdf, self.save_csv, self.stop]
        # What changes in height comes last, or the buttons would move under the pointer.
        results = [self.status.widget, self._log, self.picture.widget]
        self.arrange(dealing, page, [self.name], buttons, *results)
        on_change([*dealing, *page], guard(lambda: self._deal(afresh=bool(self._saved))))
        with self.status.catching():
            self._deal(afresh=False)

    def _deal(self, *, afresh: bool) -> None:
        note = " They are new: saved cards are not dealt again." if afresh and self._saved else ""
        if afresh:
            self.seed = resolve_seed(None)
            self._saved = {}
        deal = bingo.strips if self.kind.value == "strips" else bingo.tickets
        with self.picture.hidden_on_failure():
            numbering = self.numbering.value
            count = self._typed_count()
            self.cards = deal(count, numbering=numbering, seed=self.seed, workers=1, progress=False)
        shown = flat(self.cards)[:STRIP]
        with self.picture.drawing() as ax:
            printing.cards(shown, ax=ax)
        self.status.say(
            f"Showing {len(shown)} of {self._tickets_text()}, dealt from seed {self.seed}.{note}"
        )

    def _typed_count(self) -> int:
        name = f"The number of {self.kind.value}"
        if not re.fullmatch(r"-?[0-9]{1,18}", self.count.value):
            raise InputError(f"{name} must be a whole number")
        most = MAX_PDF_TICKETS // STRIP if self.kind.value == "strips" else MAX_PDF_TICKETS
        return checks.integer(name, int(self.count.value), 1, most)

    def _tickets_text(self) -> str:
        return count_text(len(flat(self.cards)), "ticket")

    def _save_as_named(self) -> None:
        if self.name.value.strip().lower().endswith(".csv"):
            self._save_csv()
        else:
            self._save_pdf()

    def _save_csv(self) -> None:
        path = self._prepare(".csv")
        finish = self._claim(path, f"{self._tickets_text()} as {path}")
        finish(partial(bingo.write_csv, self.cards))

    def _save_pdf(self) -> None:
        path = self._prepare(".pdf")
        pages = math.ceil(len(flat(self.cards)) / printing.tickets_per_page(self.large.value))
        what = f"{self._tickets_text()} as {path}, on {count_text(pages, 'page')}"
        finish = self._claim(path, what)
        look = {"title": self.title.value, "paper": self.paper.value, "large": self.large.value}
        write = partial(bingo.write_pdf, self.cards, progress=False, **look)

        def job(stop: threading.Event) -> None:
            with _PRINTER:
                finish(partial(write, stop=stop))

        self.background.enqueue(job)

    def _prepare(self, suffix: str) -> Path:
        """Have cards that no file of this format holds, and find a free path for them."""
        stem = re.sub(r"(?i)\.(pdf|csv)$", "", self.name.value.strip())
        if not stem or stem.endswith(("/", os.sep)):
            raise InputError("Type a file name first.")
        self._deal(afresh=suffix in self._saved)
        return as_path(free_name(stem, self._is_taken) + suffix)

    def _is_taken(self, stem: str) -> bool:
        """In either format, by another deal: so namesakes always hold the same cards."""
        paths = {as_path(stem + suffix) for suffix in (".pdf", ".csv")} - set(self._saved.values())
        return any(os.path.lexists(path) or os.path.realpath(path) in _promised for path in paths)

    def _claim(self, path: Path, what: str) -> Callable[[Callable[[str], None]], None]:
        """Claim the name and the cards now. The result runs a writer, or else gives them back."""
        saved = self._saved
        saved[path.suffix] = path
        target = os.path.realpath(path)
        _promised.add(target)
        report = Status()
        report.say(f"Writing {what}…")
        self.reports.insert(0, report)
        self._log.children = [report.widget, *self._log.children]

        def finish(write: Callable[[str], None]) -> None:
            with report.catching():
                try:
                    write(target)
                    report.say(f"Saved {what}.")
                except Interrupted:
                    report.say(f"Stopped {path}. No file was written.")
            _promised.remove(target)
            if not os.path.lexists(target):
                del saved[path.suffix]

        return finish


def dealer(*, seed: int | None = None) -> ipywidgets.VBox:
    """Deal fair strips or tickets, look at them, and save them as a PDF or a CSV file.

    Files go into the working folder, and none is replaced. Saved cards are not dealt again.

    Args:
        seed: Sets the first deal. By default it is a fresh one, which the panel shows.

    Returns:
        The panel. End a notebook's cell with it to show it.

    Example:
        >>> from puzzlelab import show
        >>> panel = show.bingo.dealer(seed=1)
    """
    return _Dealer(seed)
