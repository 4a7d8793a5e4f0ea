"""The editor's widget: it takes the front end's actions, runs the background work, and publishes the state."""

import os
import re
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.io import files
from puzzlelab.lab.io.text import decode
from puzzlelab.lab.running.progress import Interrupted
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.show.panel import Background, Status
from puzzlelab.show.tetromino.editing import drafts, front_state, hints, program_files
from puzzlelab.show.tetromino.editing.drafts import Draft, Origin
from puzzlelab.show.tetromino.editing.program_files import (
    ProgramFile,
    Question,
    caveats,
    patterns_text,
)
from puzzlelab.show.tetromino.editing.replay_viewer import Viewer
from puzzlelab.show.tetromino.editing.scoring import Measurement
from puzzlelab.show.tetromino.editing.workspace import State, Version, Workspace
from puzzlelab.tetromino.learning.rounds import Found, search, suggest
from puzzlelab.tetromino.programs.program import (
    MAX_FILE_BYTES,
    MAX_PATTERNS,
    SHIPPED,
    Program,
    load,
)
from puzzlelab.tetromino.rules import PIECES, STANDARD, Rules

FRONT_END = Path(__file__).with_name("front")
SCRIPTS = (
    "dom",
    "cells",
    "canvas",
    "patterns",
    "painter",
    "replay",
    "text",
    "score",
    "toolbar",
    "editor",
)
SEARCHING = "The search takes about a minute. Stop keeps the best program so far."
# The actions that are a method of the workspace, and of the editor.
EDITS = "select step paint toggle describe add duplicate mirror delete clear reorder undo redo pin restore discard_text"
COMMANDS = (
    "rules challenge reset take_draft text open upload save download dismiss "
    "refine stop suggest improve seek shortest unmatched hole place"
)


def _bundle() -> str:
    """The scripts as one module, since anywidget loads it from memory, where it can import no files."""
    sources = "\n".join((FRONT_END / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return re.sub(r'(?m)^import .* from "\./\w+\.js";$', "", sources)


class Editor(anywidget.AnyWidget):
    """The widget that `editor` returns."""

    _esm = _bundle()
    _css = (FRONT_END / "editor.css").read_text("utf-8")
    _constants = traitlets.Dict(front_state.CONSTANTS).tag(sync=True)
    _document = traitlets.Dict().tag(sync=True)
    _play = traitlets.Dict().tag(sync=True)
    _score = traitlets.Dict().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)
    _message = traitlets.Dict().tag(sync=True)

    def __init__(self, loaded: State, draft_stem: Path, cell_program: str) -> None:
        super().__init__()
        self._lock = threading.RLock()
        self._space, self._seed = Workspace(loaded), resolve_seed(None)
        self._draft = Draft(draft_stem, cell_program, self._space)
        self._status = Status()
        self._background = Background(self._status)
        self._viewer: Viewer | None = None
        self._question: Question | None = None
        self._job: object = None
        self._search: object = None
        self._busy, self._retired, self._acted = "", False, 0
        self._status.widget.observe(lambda _change: self._publish_message(), "value")
        if proposed := hints.first_edit(self.program, self.rules):
            self._space.select(*proposed[0])
        with self._lock:
            self._measure()
            self._publish()
        self.on_msg(lambda _widget, action, buffers: self._act(*action, *buffers))

    @property
    def program(self) -> Program:
        """The program as it now stands."""
        return self._space.now.program

    @property
    def rules(self) -> Rules:
        """The rules as they now stand."""
        return self._space.now.rules

    def wait(self) -> Estimate:
        """Wait for the background work to end, and return the mean that it reached."""
        self._background.wait()
        return self._measurement.mean

    def close(self) -> None:
        """Stop the background work, and remove the widget."""
        if hasattr(self, "_background"):  # not if __init__ failed
            self._retired = True
            self._background.stop()
        super().close()

    def _retire(self) -> None:
        """Make way for a newer editor, which now owns the draft."""
        with self._lock:
            self._retired, self._job, self._busy = True, None, ""
            self._background.stop()
            self._publish()

    def _act(self, action: str, *arguments: Any) -> None:
        with self._lock:
            self._acted += 1
            if self._retired:
                return
            space, before, self._question = self._space, self._space.state, None
            with self.hold_sync():
                self._status.say("")
                with caveats() as notes, self._status.catching():
                    checks.choice("action", action, f"{EDITS} {COMMANDS}".split())
                    (
                        getattr(space, action)
                        if action in EDITS.split()
                        else getattr(self, f"_on_{action}")
                    )(*arguments)
                if notes and not self._status.failed:
                    self._status.say("\n".join([self._status.text, *notes]).strip())
                self._follow(edited=action != "reset" and not space.state.reads_like(before))

    def _follow(self, *, edited: bool) -> None:
        """After any change: keep the draft, measure again if the play could differ, and redraw."""
        if edited:
            self._draft.keep(edited=True)
        baseline = self._space.state.baseline
        has_new_rival = baseline not in (self._measurement.baseline, self.program)
        if has_new_rival or not self._measurement.version.plays_like(self._space.now):
            self._record()
            self._measure()
        self._publish()

    # Background work. Only the newest job may touch the state.

    def _start(self, busy: str, work: Callable[[threading.Event], None]) -> None:
        measurement = self._measurement

        def job(stop: threading.Event) -> None:
            try:
                self._take_sample(measurement)
                work(stop)
            finally:
                with self._lock:
                    if self._job is job:
                        self._job, self._busy = None, ""
                        self._record()
                        self._draft.keep(edited=False)
                        self._publish()

        self._job, self._busy = job, busy
        self._background.start(job)

    def _record(self) -> None:
        version, now = self._measurement.version, self._space.now
        if self._measurement.sample:
            version = version._replace(program=now.program) if version.plays_like(now) else version
            self._space.record(version, self._measurement.mean)

    def _measure(self) -> None:
        def report() -> None:
            with self._lock:
                if measurement is self._measurement:
                    self._publish_score()

        state = self._space.state
        self._measurement = measurement = Measurement(state.now, state.baseline, self._seed, report)
        self._start("Measuring", measurement.measure)

    def _take_sample(self, measurement: Measurement) -> None:
        if measurement.sample is None:
            sample = measurement.take_sample()
            with self._lock:
                if measurement is self._measurement:
                    self._viewer = Viewer(measurement.version.program, sample, self._viewer)
                    self._frame = self._viewer.frame()
                    self._publish()

    def _on_refine(self, precision: float) -> None:
        work = partial(self._measurement.measure, precision=precision)
        self._start(f"Refining to ±{precision * 100:g}%", work)

    def _on_stop(self) -> None:
        self._background.stop()

    def _on_suggest(self) -> None:
        start, piece = self._space.now, self._space.place.piece
        if piece not in start.rules.pieces:
            raise InputError(f"{piece} is not dealt, so no pattern for it can help.")

        def work(stop: threading.Event) -> None:
            found = suggest(start.program, piece, rules=start.rules, stop=stop)
            with self._lock:
                if stop.is_set():
                    return
                if found is None:
                    self._status.say(f"No new pattern for {piece} was found that would help.")
                    return
                rank = sum(
                    pattern.piece == piece for pattern in start.program.patterns[: found.position]
                )
                self._space.insert(found.pattern, rank, "suggested {}")
                self._status.say(
                    f"{self._space.place} is the suggestion. Keep it, paint on it, or undo it."
                )
                self._follow(edited=True)

        self._start("Searching for a pattern", work)

    def _on_improve(self, limit: int) -> None:
        program, rules, _ = start = self._space.now
        if self._job and self._job is self._search:  # the second click of two
            self._status.say(SEARCHING)
            return
        checks.integer("The most patterns", limit, max(len(program), len(PIECES)), MAX_PATTERNS)

        def report(found: Found) -> None:
            with self._lock:
                if self._job is job and found != program:
                    self._busy = f"Best so far: about {float(f'{found.mean:.2g}'):,.10g}"
                    self._publish_score()

        def work(stop: threading.Event) -> None:
            try:
                found = search(
                    max_patterns=limit, start=program, rules=rules, progress=report, stop=stop
                )
            except Interrupted as stopped:
                found = stopped.partial
            with self._lock:
                if not self._retired:
                    self._take_found(found, start)

        self._start("Searching", work)
        self._search = job = self._job
        self._status.say(SEARCHING)

    def _take_found(self, found: Found, start: Version) -> None:
        now = self._space.now
        # The search's own header states a mean, which the next edit would make untrue.
        program = Program(found, header=now.program.header, footer=now.program.footer)
        version = Version(program, start.rules, "improved by search")
        if found == start.program:
            self._status.say("The search ended with nothing clearly better.")
        elif now.plays_like(start):
            self._space.adopt(version)
            self._status.say(
                f"The search found this program of {patterns_text(found)}. Undo brings yours back."
            )
            self._follow(edited=True)
        else:
            self._space.record(version, found.mean)
            self._status.say("Your edit ended the search. Its best program is in the history.")

    # Rules and history

    def _on_rules(self, changes: dict[str, Any]) -> None:
        self._space.set_rules(replace(self.rules, **changes))

    def _on_challenge(self, name: str) -> None:
        self._space.set_rules(hints.CHALLENGES[name].rules if name else self.rules, challenge=name)

    def _on_reset(self) -> None:
        self._space.reset()
        self._draft.discard()
        self._status.say("Back to the loaded program. Undo brings your version back.")

    def _on_take_draft(self, name: str) -> None:
        self._draft.take(name)
        self._status.say("This is the earlier draft. Undo goes back.")

    def _on_dismiss(self) -> None:
        """Any action clears the message, and the question about overwriting."""

    # Text and files

    def _on_text(self, text: str) -> None:
        self._space.set_text(text)

    def _on_open(self, source: str) -> None:
        source = source.strip()
        self._receive(source, *_opened(source, self._space.state.file))

    def _on_upload(self, name: str, content: memoryview) -> None:
        program = Program.parse(decode(bytes(content), name, limit=MAX_FILE_BYTES), name=name)
        self._receive(name, program, self._space.state.file.unrelated())

    def _receive(self, name: str, program: Program, file: ProgramFile) -> None:
        if not len(program):
            raise InputError(f"{name} has no patterns, so your program stays.")
        self._space.set_program(program, f"opened {Path(name).name}", file=file)
        self._status.say(f"Opened {name}: {patterns_text(program)}.")

    def _on_save(self, path: str, confirmed: bool = False) -> None:
        path, state = path.strip(), self._space.state
        self._question = None if confirmed else program_files.question(path, state.file)
        if not self._question:
            self.program.save(path, overwrite=True)
            self._space.saved(ProgramFile.at(path))
            self._say_written("Saved", path)

    def _on_download(self, path: str) -> None:
        name = Path(path.strip()).name or ProgramFile().path
        format = "tile-machine" if name.lower().endswith(".json") else "text"
        self.send({"name": name, "text": self.program.text(format=format)})
        self._say_written("Downloaded", name)

    def _say_written(self, verb: str, path: str) -> None:
        unparsed = " The Text tab has an error, so this is the last valid program." * bool(
            self._space.text_fault
        )
        self._status.say(f"{verb} {patterns_text(self.program)} to {path}.{unparsed}")

    # Replay

    def _on_seek(self, game: int, number: int) -> None:
        self._view(lambda viewer: viewer.seek(game, number))

    def _on_shortest(self) -> None:
        self._view(Viewer.shortest)

    def _on_unmatched(self) -> None:
        self._view(lambda viewer: viewer.unmatched(self._space.place.piece))

    def _on_hole(self) -> None:
        self._view(lambda viewer: viewer.hole(self._space.place))

    def _on_place(self, option: int) -> None:
        self._view(
            lambda viewer: self._space.insert(*viewer.pattern_for(option), "made {} from a board")
        )

    def _view(self, go: Callable[[Viewer], None]) -> None:
        if self._viewer is None or self._measurement.sample is None:
            raise InputError(
                "The first games of this version are still being played: try again in a moment."
            )
        if self._measurement.run:
            self._viewer.extend(self._measurement.run)
        go(self._viewer)
        self._frame = self._viewer.frame()

    # Publishing

    def _publish(self) -> None:
        offer = self._draft.offer([other._draft.path for _, other in list(_OPEN.values())])
        with self.hold_sync():
            self._document = front_state.document(self._space) | {
                "acted": self._acted,
                "retired": self._retired,
                "draft": {"note": self._draft.note, "failed": self._draft.failed},
                "offer": offer._asdict() if offer else None,
                "question": self._question._asdict() if self._question else None,
            }
            sample = self._measurement.sample
            hint = hints.hint(self._space, sample, self._measurement.mean)
            # Until the new sample is in, the old usage and hint stay on show, so that nothing flickers.
            self._play = {
                "usage": front_state.usage(sample) if sample else self._play.get("usage"),
                "hint": hint._asdict() if hint else self._play.get("hint"),
                "stale_hint": hint is None,
                "stale": sample is None,
                "history": front_state.history(self._space),
            }
            self._publish_score()

    def _publish_message(self) -> None:
        with self._lock:
            self._message = {"text": self._status.text, "failed": self._status.failed}

    def _publish_score(self) -> None:
        self._score = front_state.score(self._space, self._measurement) | {"busy": self._busy}


def _opened(source: files.PathLike, last: ProgramFile) -> tuple[Program, ProgramFile]:
    """A shipped program or a file's, and where saving it would go."""
    program = load(source)
    return program, last.unrelated() if source in SHIPPED else ProgramFile.at(source)


_OPEN: dict[Path, tuple[Origin, Editor]] = {}


def editor(
    program: Program | files.PathLike = "starter",
    *,
    rules: Rules = STANDARD,
    name: str | None = None,
) -> Editor:
    """The pattern editor, opened on a program, a shipped name or a file.

    Its `program` and `rules` are the edited ones, and `wait()` gives their mean. Edits are kept as a draft,
    which running the cell again restores. A draft belongs to its cell, or to its `name` if it is given one.
    """
    origin, file = Origin.here(), ProgramFile()
    if isinstance(program, Program):
        title, source = "program", str(program)
    else:
        title, source = files.as_path(program).stem, os.fspath(program)
        program, file = _opened(program, file)
    loaded = State(
        Version(program, checks.instance("rules", rules, Rules), "as loaded"), program, file=file
    )
    if name is None:
        siblings = sum(bool(origin.execution) and other == origin for other, _ in _OPEN.values())
        stem = origin.draft_stem(title, origin.cell, siblings, source)
    else:
        stem = origin.draft_stem(checks.instance("name", name, str), name)
    for path, (other, _) in list(_OPEN.items()):
        if path == stem or (other.cell == origin.cell and other.execution != origin.execution):
            _OPEN.pop(path)[1]._retire()
    _OPEN[stem] = origin, Editor(loaded, stem, drafts.digest(source))
    return _OPEN[stem][1]
