"""Two panels: one draws the structures for your words, and one times them on your list."""

import threading
from typing import Any

import ipywidgets
import pandas as pd

from puzzlelab import words
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.text import decode, numbered_lines
from puzzlelab.lab.units import bytes_text, seconds_text
from puzzlelab.lab.watch import Interrupted
from puzzlelab.show.panel import Background, Picture, Status
from puzzlelab.show.words import figures, structures
from puzzlelab.words.reader import SHIPPED, parse

SIZES = [("as it is", 0), *((f"{size:,} words", size) for size in (1_000, 10_000, 100_000, 1_000_000))]
BUDGETS = [(bytes_text(size), size) for size in (step * 10**power for power in range(3, 10) for step in (1, 2, 5))]
INPUTS = [("a list of str", "str"), ("encoded (our kinds only)", "encoded")]
OWN_QUERIES = "uploaded queries"


def _line(*controls: Any) -> Any:
    return ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})


class _Structures(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, text: str, query: str) -> None:
        self.words = ipywidgets.Text(text, description="Words", layout={"width": "604px", "max_width": "98%"})
        self.kind = ipywidgets.Dropdown(options=words.KINDS, value="trie", description="Structure")
        self.query = ipywidgets.Text(query, description="Look up")
        self.status, self.picture = Status(), Picture(7.2, 4.2)
        self.background = Background(self.status)
        super().__init__([self.words, _line(self.kind, self.query), self.status.widget, self.picture.widget])
        for control in (self.words, self.kind, self.query):
            # In the background, so that quick typing skips the texts that it has already passed.
            control.observe(lambda _: self.background.start(lambda _: self._draw()), "value")
        self.status.guard(self._draw)()

    def _draw(self) -> None:
        chosen, kind, query = self.words.value.replace(",", " ").split(), self.kind.value, self.query.value.strip()
        try:
            with self.picture.drawing() as ax:
                structures.structure(chosen, kind, query, ax=ax)
        except InputError:
            self.picture.widget.layout.display = "none"  # it shows some other words
            raise
        lexicon = words.build(chosen, kind)
        verdict = f" “{query}” is {'one' if query in lexicon else 'not one'} of them." if query else ""
        self.status.say(f"{kind}: {len(lexicon)} words in {bytes_text(lexicon.nbytes)}.{verdict}")


def structure_explorer(text: str = "bar bars bat bats cab car cars cat cats", query: str = "cars") -> ipywidgets.VBox:
    """Type a few words and a query, choose a structure, and see the look-up's path through it."""
    panel = _Structures(checks.instance("text", text, str), checks.instance("query", query, str))
    return panel.add_class("pl-words-structures")


class _Frontier(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        self.source = ipywidgets.Dropdown(options=list(SHIPPED), description="Word list")
        self.size = ipywidgets.Dropdown(options=SIZES, description="Size")
        self.workload = ipywidgets.Dropdown(options=words.WORKLOADS, value="words", description="Workload")
        self.input = ipywidgets.Dropdown(options=INPUTS, description="Queries as")
        self.budget = ipywidgets.SelectionSlider(options=BUDGETS, value=10**6, description="Budget")
        self.upload_words = ipywidgets.FileUpload(description="Word list").add_class("pl-upload-words")
        self.upload_queries = ipywidgets.FileUpload(description="Queries").add_class("pl-upload-queries")
        self.encoding, self.column = (
            ipywidgets.Text(description=name, placeholder="guessed", continuous_update=False)
            for name in ("Encoding", "Column")
        )
        self.raw = ipywidgets.Checkbox(description="Raw: keep lines as they are", indent=False)
        self.run, self.stop = ipywidgets.Button(description="Measure"), ipywidgets.Button(description="Stop")
        self.status, self.picture = Status(), Picture(7.2, 4.4)
        self.background, self.stop.disabled = Background(self.status), True
        self.file_options = _line(self.encoding, self.column, self.raw)
        self.file_options.layout.display = "none"
        self.uploads: dict[str, bytes] = {}
        self.queries = ("", b"")
        self.table: pd.DataFrame | None = None
        self.notes = ""
        super().__init__([_line(self.source, self.size), self.file_options, _line(self.workload, self.input)])
        self.children += (self.budget, _line(self.upload_words, self.upload_queries, self.run, self.stop))
        self.children += (self.status.widget, self.picture.widget)
        for control in (self.source, self.size, self.workload, self.input, self.encoding, self.column, self.raw):
            control.observe(self._start, "value")
        self.budget.observe(self._new_budget, "value")
        self.upload_words.observe(self.status.guard(self._take_words), "value")
        self.upload_queries.observe(self.status.guard(self._take_queries), "value")
        self.run.on_click(self._start)
        self.stop.on_click(lambda _: self.background.stop())
        self.status.say("Press Measure, change a setting, or upload a file of your own.")

    def _take_words(self) -> None:
        for file in self.upload_words.value:
            name = f"./{file.name}" if file.name in SHIPPED else file.name
            self.uploads[name] = bytes(file.content)
            self.source.options = [*SHIPPED, *self.uploads]
            self.source.value = name
            self._start()

    def _take_queries(self) -> None:
        for file in self.upload_queries.value:
            self.queries, self.workload.options = (file.name, bytes(file.content)), [*words.WORKLOADS, OWN_QUERIES]
            self.workload.value = OWN_QUERIES
            self._start()

    def _start(self, _event: object = None) -> None:
        self.table = None
        self.file_options.layout.display = None if self.source.value in self.uploads else "none"
        self.background.start(self._measure)

    def _new_budget(self, _event: object) -> None:
        if self.table is not None:  # or else the measurement under way will use it
            self.background.start(lambda _: self._draw())

    def _word_list(self) -> words.WordList:
        name, column = self.source.value, self.column.value.strip()
        if name not in self.uploads:
            return words.load(name)
        text = decode(self.uploads[name], name, encoding=self.encoding.value.strip() or None)
        return parse(text, name, raw=self.raw.value, column=int(column) if column.isdecimal() else column or None)

    def _workloads(self) -> Any:
        if self.workload.value != OWN_QUERIES:
            return [self.workload.value]
        name, content = self.queries
        return {name: [line for _, line in numbered_lines(decode(content, name))]}

    def _measure(self, stop: threading.Event) -> None:
        self.stop.disabled, self.picture.widget.layout.display = False, "none"
        self.status.say("Building and timing each kind… The first time, this waits for compilation.")
        try:
            chosen, sizes = self._word_list(), [self.size.value] if self.size.value else None
            options = {"inputs": [self.input.value], "sizes": sizes, "peers": self.input.value == "str"}
            table = words.compare(chosen, words.KINDS, self._workloads(), progress=False, stop=stop, **options)
        except Interrupted:
            self.status.say("Stopped.")
            return
        finally:
            self.stop.disabled = True
        notes = [f"{chosen.name} has {len(chosen):,} words."]
        if chosen.skipped:
            line, text, reason = chosen.skipped[0]
            notes[0] += (
                f" Lines skipped: {len(chosen.skipped):,}, the first being line {line}, {checks.brief(text)}: {reason}."
            )
        notes += [f"Left out {kind}: {why}." for kind, why in table.attrs["refused"].items()]
        if stop.is_set():  # a setting may have changed since
            self.status.say("Stopped.")
        else:
            self.table, self.notes = table, "\n".join(notes)
            self._draw()

    def _draw(self) -> None:
        table, budget = self.table, self.budget.value
        if table is None:
            return
        with self.picture.drawing() as ax:
            figures.frontier(table, budget=budget, ax=ax)
        try:
            best = words.recommend(table, budget).iloc[0]
            cost = f"{seconds_text(best.ns / 1e9)} a query in {bytes_text(best.bytes)}"
            advice = f"Fastest within {bytes_text(budget)}: {best.kind}, at {cost}, on the workload {best.workload}."
        except InputError as error:
            advice = f"With this budget {error}."
        self.status.say(f"{advice}\n{self.notes}")


def frontier_explorer() -> ipywidgets.VBox:
    """Time every kind on a shipped or uploaded list, draw the frontier, and name the fastest within a budget."""
    return _Frontier().add_class("pl-words-frontier")
