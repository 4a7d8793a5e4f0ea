"""What the user is working on: a program and its rules, the edits, and the scores so far."""

from collections import deque
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count
from typing import Any, NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab.estimate import Estimate
from puzzlelab.show.tetromino.editing.program_files import ProgramFile
from puzzlelab.tetromino.programs.pattern import FILLED, PIECE, Pattern, picture_of
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import PIECES, SHAPES, Rules

MAX_UNDO = 500
MAX_SCORES = 50
TEXT_EDIT = "edited the text"


class Version(NamedTuple):
    """A program under some rules. `label` names the edit that made it."""

    program: Program
    rules: Rules
    label: str

    def plays_like(self, other: "Version") -> bool:
        return (self.program.patterns, self.rules) == (other.program.patterns, other.rules)

    def reads_like(self, other: "Version") -> bool:
        return (str(self.program), self.rules) == (str(other.program), other.rules)


class Place(NamedTuple):
    """A pattern's piece, and its `rank` among that piece's patterns, from 0."""

    piece: str
    rank: int

    def __str__(self) -> str:
        return f"{self.piece} {self.rank + 1}"


class Score(NamedTuple):
    version: Version
    mean: Estimate


def places(program: Program) -> list[Place]:
    """The place of each pattern, in the program's order."""
    ranks = {piece: count() for piece in PIECES}
    return [Place(pattern.piece, next(ranks[pattern.piece])) for pattern in program]


class State(NamedTuple):
    """All that Undo brings back and a draft keeps.

    `now` is the version on show, `unparsed` any text with an error, and `file` where Save goes.
    """

    now: Version
    baseline: Program
    unparsed: str | None = None
    challenge: str = ""
    file: ProgramFile = ProgramFile()

    def reads_like(self, other: "State") -> bool:
        return self.now.reads_like(other.now) and self[1:] == other[1:]


class Step(NamedTuple):
    """The `state` and `place` on the other side of the edit that `label` names."""

    label: str
    state: State
    place: Place


def merged(base: str, *edits: str) -> str:
    """`base` with every edit's changes. Where two of them rewrite a line, both new lines stay."""
    lines = base.splitlines()
    slots = [[line] for line in lines] + [[]]
    additions: list[list[str]] = [[] for _ in slots]
    for edit in map(str.splitlines, edits):
        for change, start, end, first, last in SequenceMatcher(None, lines, edit).get_opcodes():
            if change != "equal":
                additions[start] += edit[first:last]
                slots[start:end] = [[]] * (end - start)
    result = [line for new, old in zip(additions, slots, strict=True) for line in new + old]
    return "".join(f"{line}\n" for line in result)


def fresh_pattern(piece: str) -> Pattern:
    """The piece, with filled cells to rest on."""
    shape = next(shape for shape in SHAPES if shape.piece == piece)
    cells = {(x, y - 1): FILLED for x, y in shape.cells} | dict.fromkeys(shape.cells, PIECE)
    return Pattern(piece, picture_of(cells))


class Workspace:
    """A `state` and the steps to it. `place` is the selected pattern, and `scores` the history."""

    def __init__(self, loaded: State) -> None:
        self.loaded = self.state = loaded
        self.place = Place(loaded.now.rules.pieces[0], 0)
        self.scores: list[Score] = []
        self.past: deque[Step] = deque(maxlen=MAX_UNDO)
        self.future: deque[Step] = deque()
        self._typed = self._fork = ("", "")

    @property
    def now(self) -> Version:
        return self.state.now

    def select(self, piece: str, rank: int = 0) -> None:
        self.place = Place(piece, max(0, min(rank, len(self.now.program.for_piece(piece)) - 1)))

    def step(self, by: int) -> None:
        self.select(self.place.piece, self.place.rank + by)

    def become(self, state: State, label: str) -> None:
        """Every change of state comes through here, and so can be undone."""
        if state.reads_like(self.state):
            return
        self.past.append(Step(label, self.state, self.place))
        self.future.clear()
        self.state = state
        self.select(*self.place)
        if known := self.score_of(self.now):  # so that restoring it won't take back a comment
            renewed = known.version._replace(program=self.now.program)
            self.scores[self.scores.index(known)] = known._replace(version=renewed)

    def adopt(self, version: Version, **changes: Any) -> None:
        """Put a whole other program on show, also in place of any text with an error."""
        self.become(self.state._replace(now=version, unparsed=None, **changes), version.label)

    def set_program(self, program: Program, label: str, file: ProgramFile) -> None:
        self.adopt(Version(program, self.now.rules, label), file=file)

    def set_rules(self, rules: dict[str, Any], **changes: Any) -> None:
        now = Version(self.now.program, replace(self.now.rules, **rules), "new rules")
        self.become(self.state._replace(now=now, **changes), now.label)
        if self.place.piece not in now.rules.pieces:
            self.select(now.rules.pieces[0])

    def deal(self, piece: str, is_dealt: bool) -> None:
        others = self.now.rules.pieces.replace(piece, "")
        self.set_rules({"pieces": others + piece if is_dealt else others})

    @property
    def text(self) -> str:
        return self.state.unparsed or str(self.now.program)

    def set_text(self, typed: str, base: str) -> None:
        """Take text that was typed over `base`, and keep any edits that `base` did not show."""
        if (base, self.text) != self._typed:  # or else the same typing goes on
            self._fork = base, self.text
        shown, actual = self._fork
        text = typed if shown == actual else merged(shown, typed, actual)
        self.become(_with_text(self.state, text), TEXT_EDIT)
        self._typed = typed, self.text

    @property
    def text_fault(self) -> str:
        try:
            Program.parse(self.state.unparsed or "", name="the text")
        except InputError as error:
            return str(error)
        return ""

    def discard_text(self) -> None:
        self.become(self.state._replace(unparsed=None), "discarded the text")

    def pin(self) -> None:
        self.become(self.state._replace(baseline=self.now.program), "pinned the baseline")

    def restore(self, number: int) -> None:
        """Go back to a version in the history."""
        version = self.scores[number].version
        file = self.state.file
        self.adopt(version, file=file if version.reads_like(self.now) else file.unrelated())

    def reset(self) -> None:
        self.become(self._with_last_path(self.loaded), "reset")

    def saved(self, file: ProgramFile) -> None:
        self.state = self.state._replace(file=file)

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, ahead: deque[Step], behind: deque[Step]) -> None:
        if ahead:
            step = ahead.pop()
            behind.append(Step(step.label, self.state, self.place))
            self.state, self.place = self._with_last_path(step.state), step.place

    def _with_last_path(self, state: State) -> State:
        """A program that has no file of its own is offered the name that was used last."""
        return state if state.file.digest else state._replace(file=self.state.file.unrelated())

    def paint(self, picture: str) -> None:
        self._change("painted", replace(self._selected, picture=picture))

    def toggle(self, flag: str) -> None:
        old = self._selected
        verbs = {
            "off": "switched on" if old.off else "switched off",
            "nowalls": "changed the walls of",
            "nofloor": "changed the floor of",
        }
        change: dict[str, Any] = {flag: not getattr(old, flag)}
        self._change(verbs[flag], replace(old, **change))

    def describe(self, comment: str) -> None:
        self._change("described", replace(self._selected, comment=comment))

    def add(self) -> None:
        self.insert(fresh_pattern(self.place.piece), self.place.rank, "added {}")

    def duplicate(self) -> None:
        self.insert(replace(self._selected, heading=""), self.place.rank, "duplicated {}")

    def mirror(self) -> None:
        """Add the mirror image: after the original, or at its rank among the other piece's."""
        image = self._selected.mirrored()
        others = self.now.program.for_piece(image.piece)
        if image in others:
            self.select(image.piece, others.index(image))
            raise InputError(f"The mirror image is already there: it is {self.place}.")
        rank = self.place.rank + 1 if image.piece == self.place.piece else self.place.rank
        self.insert(image, rank, f"mirrored {self.place} as {{}}")

    def insert(self, pattern: Pattern, rank: int, label: str) -> None:
        """`label` names the edit, with {} for the new pattern's place."""
        column = self._column(pattern.piece)
        place = Place(pattern.piece, min(rank, len(column)))
        column.insert(place.rank, pattern)
        self._set_column(column, place, label.format(place))

    def delete(self) -> None:
        self._change("deleted")

    def clear(self) -> None:
        """Delete the patterns of every piece that is dealt."""
        program, rules, _ = self.now
        kept = [pattern for pattern in program if pattern.piece not in rules.pieces]
        self.set_program(Program(kept), "started from nothing", self.state.file.unrelated())

    def reorder(self, by: int) -> None:
        piece, rank = self.place
        column = self._column(piece)
        to = rank + by
        if 0 <= to < len(column):
            column.insert(to, column.pop(rank))
            self._set_column(column, Place(piece, to), f"moved {self.place} to {to + 1}")

    def record(self, version: Version, mean: Estimate) -> None:
        """Keep a version's most precise score. Of too many, the oldest that is not marked goes."""
        known = self.score_of(version)
        if known is None:
            self.scores.append(Score(version, mean))
        elif not known.mean.n or mean.precision < known.mean.precision:
            self.scores[self.scores.index(known)] = known._replace(mean=mean)
        if len(self.scores) > MAX_SCORES:
            marked = (self.best, self.score_of(self.pinned))
            self.scores.remove(next(score for score in self.scores if score not in marked))

    def score_of(self, version: Version) -> Score | None:
        return next((score for score in self.scores if score.version.plays_like(version)), None)

    @property
    def pinned(self) -> Version:
        """The baseline, under the rules on show."""
        return Version(self.state.baseline, self.now.rules, "the baseline")

    @property
    def best(self) -> Score | None:
        """The highest score under the rules on show."""
        rivals = [
            score
            for score in self.scores
            if score.version.rules == self.now.rules and score.mean.value >= 0
        ]
        return max(rivals, key=lambda score: score.mean.value, default=None)

    @property
    def _selected(self) -> Pattern:
        if column := self._column(self.place.piece):
            return column[self.place.rank]
        raise InputError(f"{self.place.piece} has no pattern yet: add one first.")

    def _change(self, verb: str, *replacement: Pattern) -> None:
        column, rank = self._column(self.place.piece), self.place.rank
        column[rank : rank + 1] = replacement
        self._set_column(column, self.place, f"{verb} {self.place}")

    def _column(self, piece: str) -> list[Pattern]:
        """The piece's patterns, less the comment above the first, which heads them all."""
        column = list(self.now.program.for_piece(piece))
        return [replace(first, heading="") for first in column[:1]] + column[1:]

    def _set_column(self, column: list[Pattern], place: Place, label: str) -> None:
        """Put `column` where the piece's patterns stand, so that the rest of the text stays."""
        program = self.now.program
        slots = [number for number, pattern in enumerate(program) if pattern.piece == place.piece]
        title = program[slots[0]].heading if slots else ""
        end = slots[-1] + 1 if slots else len(program)
        new = iter(
            [replace(first, heading=title + first.heading) for first in column[:1]] + column[1:]
        )
        earlier = [next(new, None) if old.piece == place.piece else old for old in program[:end]]
        patterns = [*filter(None, earlier), *new, *program[end:]]
        edited = Program(patterns, header=program.header, footer=program.footer)
        state = self.state._replace(now=Version(edited, self.now.rules, label))
        if state.unparsed:  # it takes the same edit, or mending its error would undo that
            state = _with_text(state, merged(str(program), state.unparsed, str(edited)))
        self.become(state, label)
        self.select(*place)


def _with_text(state: State, text: str) -> State:
    try:
        program = Program.parse(text)
    except InputError:
        return state._replace(unparsed=text)
    return state._replace(now=Version(program, state.now.rules, TEXT_EDIT), unparsed=None)
