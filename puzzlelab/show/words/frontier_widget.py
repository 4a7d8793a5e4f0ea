"""A panel that times every kind of lexicon on your list, and recommends one."""

import re
import threading
from dataclasses import dataclass, field, replace
from typing import Any

import ipywidgets
import pandas as pd

from puzzlelab import words
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.text import Decoded, decoded
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.units import bytes_text, count_text, seconds_text
from puzzlelab.show.panel import Panel, button, on_change, row, set_visible, with_readout
from puzzlelab.show.picture import Picture
from puzzlelab.show.text_field import Field
from puzzlelab.show.words import figures
from puzzlelab.words.reading.hunspell import affix_name, declared_encoding
from puzzlelab.words.reading.word_files import SHIPPED, parse, parse_queries

SIZES = {"as it is": 0} | {f"{size:,} words": size for size in (10**3, 10**4, 10**5, 10**6)}
BUDGETS = [step * 10**power for power in range(3, 10) for step in (1, 2, 5)]
INPUTS = [("a list of str", "str"), ("encoded (our kinds only)", "encoded")]
OWN_QUERIES = "uploaded queries"


@dataclass
class _Upload:
    """A file, with the options that were chosen for it and for no other."""

    name: str
    content: bytes = field(repr=False)
    encoding: str = field(default="", compare=False)
    column: str = field(default="", compare=False)
    frequency: str = field(default="", compare=False)
    raw: bool = field(default=False, compare=False)

    def read(self, affixes: bytes = b"") -> Decoded:
        encoding = self.encoding.strip() or declared_encoding(affixes)
        return decoded(self.content, self.name, encoding=encoding)


def _take_files(control: ipywidgets.FileUpload) -> list[_Upload]:
    """A control's files. It forgets them, or else the same file again would be no change."""
    files = control.value
    control.value = ()
    return [
        _Upload(f"./{file.name}" if file.name in SHIPPED else file.name, bytes(file.content))
        for file in files
    ]


def _column(typed: str) -> str | int | None:
    heading = typed.strip()
    return int(heading) if heading.isdecimal() else heading or None


def _zipf_note(chosen: words.WordList) -> str:
    known = chosen.frequencies or {}
    if len(set(known.values())) < 2:
        return "The list has no frequencies to tell its words apart, so zipf ranks them at random."
    return f"zipf follows the frequencies of {count_text(len(known), 'word')}."


def _for_panel(message: str) -> str:
    """A message of the reader's, with the panel's controls in place of its arguments."""
    message = re.sub(r"pass column=(.+?)(?= if line|$)", r"type \1 in the Column box", message)
    message = re.sub(r"encoding='(\w+)'", r"\1 as the encoding", message)
    return message.replace(" or column=", " or ").replace("raw=True", "the Raw box")


class _FrontierExplorer(Panel):
    def __init__(self) -> None:
        super().__init__("pl-words-frontier")
        self.uploads: dict[str, _Upload] = {}
        self.affixes: dict[str, bytes] = {}
        self.queries = _Upload("", b"")
        self.table: pd.DataFrame | None = None
        self.notes = ""

        self.source = ipywidgets.Dropdown(options=list(SHIPPED), description="Word list")
        self.size = ipywidgets.Dropdown(options=SIZES, description="Size")
        self.encoding = Field("Encoding", placeholder="guessed")
        self.column = Field("Column", placeholder="guessed")
        self.frequency = Field("Frequency", placeholder="a guessed column")
        self.raw = ipywidgets.Checkbox(description="Raw: keep lines as they are", indent=False)
        self._options = {
            self.encoding: "encoding",
            self.column: "column",
            self.frequency: "frequency",
            self.raw: "raw",
        }
        self._options_row = row(*self._options)
        self.workload = ipywidgets.Dropdown(
            options=words.WORKLOADS, value="words", description="Workload"
        )
        self.input = ipywidgets.Dropdown(options=INPUTS, description="Queries as")
        self.query_encoding = Field("Queries in", placeholder="a guessed encoding")
        budgets = {bytes_text(size): size for size in BUDGETS}
        self.budget = ipywidgets.SelectionSlider(options=budgets, value=10**6, description="Budget")
        self.upload_words = ipywidgets.FileUpload(description="Word list", multiple=True)
        self.upload_words.add_class("pl-upload-words")
        self.upload_queries = ipywidgets.FileUpload(description="Queries")
        self.upload_queries.add_class("pl-upload-queries")
        self.picture = Picture(7.2, 4.4)
        self.arrange(
            [self.source, self.size],
            self._options_row,
            [self.workload, self.input, self.query_encoding],
            with_readout(self.budget, "label"),
            [self.upload_words, self.upload_queries, button("Measure", self._start), self.stop],
            self.status.widget,
            self.picture.widget,
        )
        self._hide_idle_controls()

        on_change([self.source], self._new_source)
        on_change(self._options, self._new_option)
        on_change([self.size, self.workload, self.input, self.query_encoding], self._start)
        on_change([self.budget], self._new_budget)
        on_change([self.upload_words], self.status.guard(self._take_words))
        on_change([self.upload_queries], self.status.guard(self._take_queries))
        self.status.say("Press Measure, change a setting, or upload a file of your own.")

    def _hide_idle_controls(self) -> None:
        set_visible(self._options_row, self.source.value in self.uploads)
        set_visible(self.query_encoding, self.workload.value == OWN_QUERIES)

    def _take_words(self) -> None:
        for file in _take_files(self.upload_words):
            if file.name.lower().endswith(".aff"):
                self.affixes[file.name] = file.content
            else:
                if self.uploads.get(file.name) != file:  # the same file again keeps its options
                    self.uploads[file.name] = file
                self.source.options = [*SHIPPED, *self.uploads]
                self.source.value = file.name
            self._new_source()

    def _take_queries(self) -> None:
        for file in _take_files(self.upload_queries):
            if file != self.queries:
                self.queries = file
                self.query_encoding.value = ""
            self.workload.options = [*words.WORKLOADS, OWN_QUERIES]
            self.workload.value = OWN_QUERIES
            self._start()

    def _new_source(self, _event: object = None) -> None:
        if upload := self.uploads.get(self.source.value):
            for control, option in self._options.items():
                control.value = getattr(upload, option)
        self._start()

    def _new_option(self, change: Any) -> None:
        if upload := self.uploads.get(self.source.value):
            setattr(upload, self._options[change.owner], change.new)
            self._start()

    def _start(self, _event: object = None) -> None:
        self.table = None
        self._hide_idle_controls()
        self.background.start(self._measure)

    def _new_budget(self, _event: object) -> None:
        if self.table is not None:  # or else the measurement under way will use it
            self.background.start(lambda _: self._draw())

    def _word_list(self, notes: list[str]) -> words.WordList:
        name = self.source.value
        upload = self.uploads.get(name)
        if upload is None:
            chosen = words.load(name)
            notes.append(f"{name} has {count_text(len(chosen), 'word')}.")
            return chosen
        affixes = self.affixes.get(affix_name(name), b"")
        chosen = parse(
            upload.read(affixes),
            name,
            raw=upload.raw,
            column=_column(upload.column),
            frequency=_column(upload.frequency),
            affixes=affixes,
        )
        span = f"{checks.brief(chosen[0])} to {checks.brief(chosen[-1])}"
        size = count_text(len(chosen), "word")
        notes.append(f"{name} has {size}, {span}, read as {chosen.encoding}.")
        if chosen.skipped:
            notes.append(f"Lines skipped: {len(chosen.skipped):,}, from {chosen.skipped[0]}.")
        if affix_name(name) != name and not affixes:
            notes.append(f"Upload {affix_name(name)} too, to leave out what it forbids.")
        return chosen

    def _workloads(self, chosen: words.WordList, notes: list[str]) -> Any:
        if self.workload.value == "zipf":
            notes.append(_zipf_note(chosen))
        if self.workload.value != OWN_QUERIES:
            return [self.workload.value]
        upload = replace(self.queries, encoding=self.query_encoding.value)
        file = upload.read()
        notes.append(f"The queries in {upload.name} were read as {file.encoding}.")
        return {upload.name: parse_queries(file, upload.name, chosen)}

    def _timings(self, notes: list[str], stop: threading.Event) -> pd.DataFrame:
        chosen = self._word_list(notes)
        size = self.size.value
        table = words.compare(
            chosen,
            words.KINDS,
            self._workloads(chosen, notes),
            inputs=[self.input.value],
            sizes=[size] if size else None,
            peers=self.input.value == "str",
            progress=False,
            stop=stop,
        )
        if size:
            notes.append(f"For this measurement the list was resized to {size:,} words.")
        if self.workload.value == OWN_QUERIES:
            notes.append(f"{table.hits.median():.0%} of the queries are words.")
        notes += [f"Left out {kind}: {why}." for kind, why in table.attrs["refused"].items()]
        return table

    def _measure(self, stop: threading.Event) -> None:
        self.picture.hide()
        self.status.say(
            "Building and timing each kind… The first time, this waits for compilation."
        )
        notes: list[str] = []
        try:
            table = self._timings(notes, stop)
        except Interrupted:
            table = None
        except InputError as error:
            raise InputError(_for_panel(str(error))) from error
        if table is None or stop.is_set():  # a setting may have changed since
            self.status.say("Stopped.")
            return
        self.notes = "\n".join(map(_for_panel, notes))
        self.table = table
        self._draw()

    def _draw(self) -> None:
        table = self.table
        budget = self.budget.value
        if table is not None:
            with self.picture.drawing() as ax:
                figures.frontier(table, budget=budget, ax=ax)
            self.status.say(f"{_advice(table, budget)}\n{self.notes}")


def _advice(table: pd.DataFrame, budget: int) -> str:
    try:
        best = words.recommend(table, budget).iloc[0]
    except InputError as error:
        return f"With this budget {error}."
    spread = " to ".join(seconds_text(ns / 1e9) for ns in (best.ns_low, best.ns_high))
    advice = (
        f"Fastest within {bytes_text(budget)}: {best.kind}, at {seconds_text(best.ns / 1e9)} "
        f"a query ({spread}) in {bytes_text(best.bytes)}, on the workload {best.workload}."
    )
    if best.tied_with:
        advice += f" These timings can't tell it from {best.tied_with}."
    return advice


def frontier_explorer() -> ipywidgets.VBox:
    """Time every kind on a shipped or uploaded list, and name the fastest within a memory budget.

    Nothing is measured until you press Measure, change a setting or upload a file.

    Returns:
        The panel. End a notebook's cell with it to show it.

    Example:
        >>> from puzzlelab import show
        >>> panel = show.words.frontier_explorer()
    """
    return _FrontierExplorer()
