"""A panel that deals cards and saves them."""

import asyncio
import math
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from puzzlelab import bingo
from puzzlelab.bingo.export import MAX_PDF_TICKETS
from puzzlelab.bingo.rules import NUMBERINGS, STRIP, Cards, flat
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.files import as_path
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text
from puzzlelab.show.bingo import printing
from puzzlelab.show.panel import Picture, Status, on_enter

ENTER_SECONDS = 0.25  # a field reports Enter just before it reports its new text
_PRINTER = ThreadPoolExecutor(1)  # one PDF at a time: each changes matplotlib's global settings
_promised: set[str] = set()  # the files that any panel has yet to finish


def _line(*controls: Any) -> Any:
    return ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})


def _is_taken(path: Path) -> bool:
    return os.path.realpath(path) in _promised or os.path.lexists(path)


class _Dealer(ipywidgets.VBox):  # type: ignore[misc]
    """A deal goes into one PDF and one CSV file at most: guests with equal cards would tie."""

    def __init__(self, seed: int | None) -> None:
        self.kind = ipywidgets.Dropdown(options=["strips", "tickets"], description="Deal")
        self.count = ipywidgets.IntText(4, description="How many")
        self.numbering = ipywidgets.Dropdown(options=list(NUMBERINGS), description="Numbering")
        # Text that is sent key by key can arrive after the click that follows it.
        self.title = ipywidgets.Text("Bingo", description="Title", continuous_update=False)
        self.name = ipywidgets.Text("bingo", description="File name", continuous_update=False)
        self.paper = ipywidgets.Dropdown(options=list(printing.PAPERS), description="Paper")
        self.large = ipywidgets.Checkbox(description="Large tickets, for children")
        self.again = ipywidgets.Button(description="Deal again")
        self.save_pdf = ipywidgets.Button(description="Save PDF")
        self.save_csv = ipywidgets.Button(description="Save CSV")
        self.stop = ipywidgets.Button(description="Stop", disabled=True)
        self.status, self.picture = Status(), Picture(7.2, 4.1)
        self.picture.widget.layout.margin = "0"  # or a narrow panel scrolls sideways
        self.reports: list[Status] = []  # one for each file, the newest first
        self.seed = resolve_seed(seed)
        self._saved: dict[str, Path] = {}  # this deal's files, by suffix
        self._printing: dict[Future[None], threading.Event] = {}
        self._log = ipywidgets.VBox()
        # The picture comes after the buttons, which would move under the pointer as it changes.
        super().__init__(
            [
                _line(self.kind, self.count, self.numbering),
                _line(self.title, self.paper, self.large),
                _line(self.name),
                _line(self.again, self.save_pdf, self.save_csv, self.stop),
                self.status.widget,
                self._log,
                self.picture.widget,
            ]
        )
        guard = self.status.guard
        settings = (self.kind, self.count, self.numbering, self.title, self.paper, self.large)
        for control in settings:
            control.observe(guard(lambda: self._deal(afresh=bool(self._saved))), "value")
        self.again.on_click(guard(partial(self._deal, afresh=True)))
        self.save_pdf.on_click(guard(partial(self._save, ".pdf")))
        self.save_csv.on_click(guard(partial(self._save, ".csv")))
        self.stop.on_click(guard(self._stop_printing))
        save = guard(self._save_as_named)
        on_enter(self.name, lambda: asyncio.get_running_loop().call_later(ENTER_SECONDS, save))
        guard(self._deal)()

    def wait(self) -> None:
        """Block until no PDF is left to write."""
        wait(list(self._printing))

    def _deal(self, *, afresh: bool = False) -> None:
        note = " They are new: saved cards are not dealt again." if afresh and self._saved else ""
        if afresh:
            self.seed, self._saved = resolve_seed(None), {}
        make, size = (bingo.strips, STRIP) if self.kind.value == "strips" else (bingo.tickets, 1)
        try:
            name = f"The number of {self.kind.value}"
            n = checks.integer(name, self.count.value, 1, MAX_PDF_TICKETS // size)
        except InputError:
            self.picture.widget.layout.display = "none"  # it shows some other deal
            raise
        numbering = self.numbering.value
        self.cards = make(n, numbering=numbering, seed=self.seed, workers=1, progress=False)
        shown = flat(self.cards)[:STRIP]
        with self.picture.drawing() as ax:
            printing.cards(shown, ax=ax)
        tickets = count_text(n * size, "ticket")
        self.status.say(f"Showing {len(shown)} of {tickets}, dealt from seed {self.seed}.{note}")

    def _save_as_named(self) -> None:
        self._save(".csv" if self.name.value.strip().lower().endswith(".csv") else ".pdf")

    def _save(self, suffix: str) -> None:
        stem = re.sub(r"(?i)\.(pdf|csv)$", "", self.name.value.strip())
        if not stem or stem.endswith(("/", os.sep)):
            raise InputError("Type a file name first.")
        self._deal(afresh=suffix in self._saved)
        path, cards = self._free_path(stem, suffix), self.cards
        what = f"{count_text(len(flat(cards)), 'ticket')} as {path}"
        if suffix == ".csv":
            self._job(path, what, partial(bingo.write_csv, cards))()
        else:
            self._print(cards, path, what)

    def _free_path(self, stem: str, suffix: str) -> Path:
        """A name that is taken in either format gets a number, so namesakes hold the same cards."""
        name, copy = stem, 1
        while True:
            paths = {as_path(name + end) for end in (".pdf", ".csv")}
            if not any(map(_is_taken, paths - set(self._saved.values()))):
                return as_path(name + suffix)
            copy += 1
            name = f"{stem}-{copy}"

    def _print(self, cards: Cards, path: Path, what: str) -> None:
        pages = math.ceil(len(flat(cards)) / printing.tickets_per_page(self.large.value))
        stop = threading.Event()
        options = {"title": self.title.value, "paper": self.paper.value, "large": self.large.value}
        write = partial(bingo.write_pdf, cards, progress=False, stop=stop, **options)
        job = _PRINTER.submit(self._job(path, f"{what}, on {count_text(pages, 'page')}", write))
        self._printing[job] = stop
        self.stop.disabled = False
        job.add_done_callback(self._printed)

    def _printed(self, job: Future[None]) -> None:
        del self._printing[job]
        self.stop.disabled = not self._printing

    def _stop_printing(self) -> None:
        for stop in list(self._printing.values()):
            stop.set()

    def _job(self, path: Path, what: str, write: Callable[[str], None]) -> Callable[[], None]:
        """Claim the name and the cards now. The job writes them, or else gives them back."""
        report, saved, target = Status(), self._saved, os.path.realpath(path)
        saved[path.suffix] = path
        _promised.add(target)
        report.say(f"Writing {what}…")
        self.reports.insert(0, report)
        self._log.children = [report.widget for report in self.reports]

        def job() -> None:
            with report.catching():
                try:
                    write(target)
                    report.say(f"Saved {what}.")
                except KeyboardInterrupt:
                    report.say(f"Stopped {path}. No file was written.")
            _promised.remove(target)
            if not os.path.lexists(target):
                del saved[path.suffix]

        return job


def dealer(*, seed: int | None = None) -> ipywidgets.VBox:
    """Deal fair strips or tickets, look at them, and save them as a PDF or a CSV file.

    `seed` sets the first deal. Cards that have been saved are not dealt again.
    """
    return _Dealer(seed).add_class("pl-bingo-dealer")
