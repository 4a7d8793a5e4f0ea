"""Two panels: one draws the structures for your words, and one times them on your list."""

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
from puzzlelab.show.lettering import lacks_font
from puzzlelab.show.panel import Background, Picture, Status
from puzzlelab.show.words import figures, structures
from puzzlelab.words.reading.word_files import SHIPPED, affix_name, parse, parse_queries

SIZES = [
    ("as it is", 0),
    *((f"{size:,} words", size) for size in (1_000, 10_000, 100_000, 1_000_000)),
]
BUDGETS = [
    (bytes_text(size), size)
    for size in (step * 10**power for power in range(3, 10) for step in (1, 2, 5))
]
INPUTS = [("a list of str", "str"), ("encoded (our kinds only)", "encoded")]
OWN_QUERIES = "uploaded queries"


def _line(*controls: Any) -> Any:
    return ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})


class _Structures(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, text: str, query: str) -> None:
        self.words = ipywidgets.Text(
            text, description="Words", layout={"width": "604px", "max_width": "98%"}
        )
        self.kind = ipywidgets.Dropdown(options=words.KINDS, value="trie", description="Structure")
        self.query = ipywidgets.Text(query, description="Look up")
        self.status, self.picture = Status(), Picture(7.2, 4.2)
        self.background = Background(self.status)
        super().__init__(
            [self.words, _line(self.kind, self.query), self.status.widget, self.picture.widget]
        )
        for control in (self.words, self.kind, self.query):
            # In the background, so that quick typing skips the texts that it has already passed.
            control.observe(lambda _: self.background.start(lambda _: self._draw()), "value")
        self.status.guard(self._draw)()

    def _draw(self) -> None:
        chosen, query = re.findall(r"[^\s,，、]+", self.words.value), self.query.value.strip()
        try:
            drawing = structures.Drawing(chosen, self.kind.value, query)
        except InputError:
            self.picture.widget.layout.display = "none"  # it shows some other words
            raise
        self.picture.size, lexicon = drawing.inches, drawing.lexicon
        with self.picture.drawing() as ax:
            drawing.draw(ax)
        size = count_text(len(lexicon), "word")
        text = f"{lexicon.kind}: {size} in {bytes_text(lexicon.nbytes)}."
        if query:
            text += f" “{query}” is {'one' if query in lexicon else 'not one'} of them."
        if any(lacks_font(letter) for letter in "".join([*chosen, query])):
            text += " Characters that matplotlib has no font for are drawn as their code points."
        self.status.say(text)


def structure_explorer(
    text: str = "bar bars bat bats cab car cars cat cats", query: str = "cars"
) -> ipywidgets.VBox:
    """Type a few words and a query, choose a structure, and see the look-up's path through it."""
    panel = _Structures(checks.instance("text", text, str), checks.instance("query", query, str))
    return panel.add_class("pl-words-structures")


@dataclass
class _Upload:
    """A file, with the options that were chosen for it and for no other."""

    name: str
    content: bytes = field(repr=False)
    encoding: str = field(default="", compare=False)
    column: str = field(default="", compare=False)
    raw: bool = field(default=False, compare=False)

    def read(self) -> Decoded:
        return decoded(self.content, self.name, encoding=self.encoding.strip() or None)


def _take_files(button: Any) -> list[_Upload]:
    """A button's files. It forgets them, or else the same file again would be no change."""
    files, button.value = button.value, ()
    return [_Upload("./" * (it.name in SHIPPED) + it.name, bytes(it.content)) for it in files]


def _option(label: str) -> Any:
    return ipywidgets.Text(description=label, placeholder="guessed", continuous_update=False)


def _for_panel(message: str) -> str:
    """A message of the reader's, with the panel's controls in place of its arguments."""
    message = re.sub(r"pass column=(.+?)(?=, or put|$)", r"type \1 in the Column box", message)
    return message.replace(" or column=", " or ").replace("raw=True", "the Raw box")


class _Frontier(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        self.source = ipywidgets.Dropdown(options=list(SHIPPED), description="Word list")
        self.size = ipywidgets.Dropdown(options=SIZES, description="Size")
        self.workload = ipywidgets.Dropdown(
            options=words.WORKLOADS, value="words", description="Workload"
        )
        self.input = ipywidgets.Dropdown(options=INPUTS, description="Queries as")
        self.budget = ipywidgets.SelectionSlider(options=BUDGETS, value=10**6, description="Budget")
        self.upload_words = ipywidgets.FileUpload(description="Word list", multiple=True)
        self.upload_queries = ipywidgets.FileUpload(description="Queries")
        self.upload_words.add_class("pl-upload-words")
        self.upload_queries.add_class("pl-upload-queries")
        self.encoding, self.column = _option("Encoding"), _option("Column")
        self.query_encoding = _option("Queries in")
        self.query_encoding.placeholder = "a guessed encoding"
        self.raw = ipywidgets.Checkbox(description="Raw: keep lines as they are", indent=False)
        self.run, self.stop = (
            ipywidgets.Button(description="Measure"),
            ipywidgets.Button(description="Stop"),
        )
        self.status, self.picture = Status(), Picture(7.2, 4.4)
        self.background, self.stop.disabled = Background(self.status), True
        self.file_options = _line(self.encoding, self.column, self.raw)
        self.file_options.layout.display = self.query_encoding.layout.display = "none"
        self.uploads: dict[str, _Upload] = {}
        self.affixes: dict[str, bytes] = {}
        self.queries = _Upload("", b"")
        self.table: pd.DataFrame | None = None
        self.notes = ""
        super().__init__([_line(self.source, self.size), self.file_options])
        self.children += (_line(self.workload, self.input, self.query_encoding), self.budget)
        self.children += (_line(self.upload_words, self.upload_queries, self.run, self.stop),)
        self.children += (self.status.widget, self.picture.widget)
        self._options = {self.encoding: "encoding", self.column: "column", self.raw: "raw"}
        for control in self._options:
            control.observe(self._new_option, "value")
        for control in (self.size, self.workload, self.input, self.query_encoding):
            control.observe(self._start, "value")
        self.source.observe(self._new_source, "value")
        self.budget.observe(self._new_budget, "value")
        self.upload_words.observe(self.status.guard(self._take_words), "value")
        self.upload_queries.observe(self.status.guard(self._take_queries), "value")
        self.run.on_click(self._start)
        self.stop.on_click(lambda _: self.background.stop())
        self.status.say("Press Measure, change a setting, or upload a file of your own.")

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
                self.queries, self.query_encoding.value = file, ""
            self.workload.options = [*words.WORKLOADS, OWN_QUERIES]
            self.workload.value = OWN_QUERIES
            self._start()

    def _new_source(self, _event: object = None) -> None:
        upload = self.uploads.get(self.source.value)
        self.file_options.layout.display = None if upload else "none"
        if upload:
            for control, option in self._options.items():
                control.value = getattr(upload, option)
        self._start()

    def _new_option(self, change: Any) -> None:
        if upload := self.uploads.get(self.source.value):
            setattr(upload, self._options[change.owner], change.new)
            self._start()

    def _start(self, _event: object = None) -> None:
        self.table = None
        self.query_encoding.layout.display = None if self.workload.value == OWN_QUERIES else "none"
        self.background.start(self._measure)

    def _new_budget(self, _event: object) -> None:
        if self.table is not None:  # or else the measurement under way will use it
            self.background.start(lambda _: self._draw())

    def _word_list(self, notes: list[str]) -> words.WordList:
        name = self.source.value
        if not (upload := self.uploads.get(name)):
            chosen = words.load(name)
            notes.append(f"{name} has {count_text(len(chosen), 'word')}.")
            return chosen
        heading, affixes = upload.column.strip(), self.affixes.get(affix_name(name), b"")
        column = int(heading) if heading.isdecimal() else heading or None
        chosen = parse(upload.read(), name, raw=upload.raw, column=column, affixes=affixes)
        span = f"{checks.brief(chosen[0])} to {checks.brief(chosen[-1])}"
        size = count_text(len(chosen), "word")
        notes.append(f"{name} has {size}, {span}, read as {chosen.encoding}.")
        if chosen.skipped:
            notes.append(f"Lines skipped: {len(chosen.skipped):,}, from {chosen.skipped[0]}.")
        if affix_name(name) != name and not affixes:
            notes.append(f"Upload {affix_name(name)} too, to leave out what it forbids.")
        return chosen

    def _workloads(self, chosen: words.WordList, notes: list[str]) -> Any:
        if self.workload.value != OWN_QUERIES:
            return [self.workload.value]
        upload = replace(self.queries, encoding=self.query_encoding.value)
        file = upload.read()
        notes.append(f"The queries in {upload.name} were read as {file.encoding}.")
        return {upload.name: parse_queries(file, upload.name, chosen)}

    def _measure(self, stop: threading.Event) -> None:
        self.stop.disabled, self.picture.widget.layout.display = False, "none"
        self.status.say(
            "Building and timing each kind… The first time, this waits for compilation."
        )
        notes: list[str] = []
        try:
            chosen, sizes = self._word_list(notes), [self.size.value] if self.size.value else None
            workloads = self._workloads(chosen, notes)
            options = {
                "inputs": [self.input.value],
                "sizes": sizes,
                "peers": self.input.value == "str",
            }
            table = words.compare(
                chosen, words.KINDS, workloads, progress=False, stop=stop, **options
            )
        except Interrupted:
            self.status.say("Stopped.")
            return
        except InputError as error:
            raise InputError(_for_panel(str(error))) from error
        finally:
            self.stop.disabled = True
        if sizes:
            notes.append(f"For this measurement the list was resized to {sizes[0]:,} words.")
        if self.workload.value == OWN_QUERIES:
            notes.append(f"{table.hits.median():.0%} of the queries are words.")
        notes += [f"Left out {kind}: {why}." for kind, why in table.attrs["refused"].items()]
        if stop.is_set():  # a setting may have changed since
            self.status.say("Stopped.")
        else:
            self.table, self.notes = table, "\n".join(map(_for_panel, notes))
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
