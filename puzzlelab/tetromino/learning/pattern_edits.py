"""Fitting one piece's patterns to a lesson: adding, editing, moving and deleting them to lower its total cost."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.jit.simd import LANES, Words
from puzzlelab.tetromino.engine.matching import matcher_of, new_planes
from puzzlelab.tetromino.learning import move_costs
from puzzlelab.tetromino.learning.move_costs import (
    BELOW,
    LEFT,
    NO_MATCH,
    ROWS,
    TESTS,
    WORD,
    Boards,
    Costs,
)
from puzzlelab.tetromino.learning.risk_model import Weights
from puzzlelab.tetromino.programs.pattern import (
    EMPTY,
    FILLED,
    MAX_SIDE,
    PIECE,
    Pattern,
    picture_of,
    piece_cells,
)
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import FALLBACK_X, PIECES, SHAPE_NUMBERS, SHAPES

Tests = frozenset[int]

CELLS = [
    ((lane - LEFT, y - BELOW), kind)
    for kind in (FILLED, EMPTY)
    for y in range(ROWS)
    for lane in range(LANES)
]
TEST_NUMBERS = {cell: test for test, cell in enumerate(CELLS)}
FULL_CAUTION = 8
CAUTIONS = (2, 3, 4, 6, FULL_CAUTION)  # a new pattern minds its mistakes little at first
PRICE = (
    1.5  # of a test, for each unit of the square root of the boards: to save less is to fit noise
)
BOARDS_TRIED = 32  # a new pattern grows from the worst played of so many
PASSES = 3  # over a pattern's tests, when polishing it


class Draft(NamedTuple):
    """A pattern as tests on a window."""

    shape: int
    tests: Tests


@cache
def _own_tests(shape: int) -> tuple[int, Tests, Tests]:
    """The test that keeps the piece in the field, those that hold it up, and those on the cells that touch it."""
    cells = SHAPES[shape].cells
    under = {(x, y - 1) for x, y in cells} - cells
    beside = {(x + side, y) for x, y in cells for side in (-1, 1)} - cells
    return (
        TEST_NUMBERS[max(sorted(cells), key=lambda cell: cell[1]), EMPTY],
        frozenset(TEST_NUMBERS[cell, FILLED] for cell in under),
        frozenset(TEST_NUMBERS[cell, FILLED] for cell in under | beside),
    )


def draft_of(pattern: Pattern) -> Draft | None:
    """None if tests on a window can't say what the pattern says."""
    shape = SHAPE_NUMBERS[piece_cells(pattern)]
    tests = frozenset(
        TEST_NUMBERS.get(cell, -1) for cell in pattern.cells.items() if cell[1] != PIECE
    )
    if pattern.nowalls or pattern.nofloor or -1 in tests or not tests & _own_tests(shape)[1]:
        return None
    return Draft(shape, tests)


def drafts_of(patterns: Sequence[Pattern]) -> list[Draft]:
    return [draft for draft in map(draft_of, patterns) if draft]


def pattern_of(draft: Draft) -> Pattern:
    shape = SHAPES[draft.shape]
    return Pattern(
        shape.piece,
        picture_of(dict(CELLS[test] for test in draft.tests) | dict.fromkeys(shape.cells, PIECE)),
    )


def _addable(draft: Draft) -> NDArray[np.bool_]:
    """The tests that lie outside the piece, and would not make the picture too large."""
    shape = SHAPES[draft.shape]
    xs, ys = zip(
        (0, 0),
        (shape.width - 1, shape.height - 1),
        *[CELLS[test][0] for test in draft.tests],
        strict=True,
    )
    return _in_box(
        draft.shape, max(xs) - MAX_SIDE, min(xs) + MAX_SIDE, max(ys) - MAX_SIDE, min(ys) + MAX_SIDE
    )


@cache
def _in_box(shape: int, left: int, right: int, bottom: int, top: int) -> NDArray[np.bool_]:
    piece = SHAPES[shape].cells
    return np.array(
        [left < x < right and bottom < y < top and (x, y) not in piece for (x, y), _ in CELLS]
    )


@dataclass
class Entry:
    pattern: Pattern
    costs: Costs  # on each board, or NO_MATCH
    worth: int = 0  # what it saved when that was last worked out


class Column:
    """One piece's patterns in order, with the one that each board uses (its owner) and what that costs."""

    def __init__(self, boards: Boards, piece: str, seed: int) -> None:
        self.boards, self.piece, self.seed, self.random = boards, piece, seed, Stream(seed, -1)
        self.sheets = {
            at: move_costs.new_sheet(boards, at)
            for at, shape in enumerate(SHAPES)
            if shape.piece == piece
        }
        self.entries: list[Entry] = []
        self.count = len(boards.columns) - 2
        self.owners = np.zeros(self.count, np.int16)
        self._everywhere, self._room = self._reaching(0), np.zeros((WORD, LANES), np.uint32)
        self.price = int(PRICE * math.sqrt(self.count))

    def prepare(self, weights: Weights, patterns: Sequence[Pattern]) -> Iterator[None]:
        """Fill the sheets, and start from these patterns. It yields between short steps."""
        self.least = np.full(self.count, move_costs.MAX_COST, np.int16)
        for sheet in self.sheets.values():
            yield from move_costs.fill(self.boards, weights, self.seed, sheet)
            for costs in sheet.places["cost"].T:
                np.minimum(self.least, costs, out=self.least)
        places = self.sheets[min(self.sheets)].places
        self.fallback: Costs = places["cost"][places["x"] == FALLBACK_X[self.piece]]
        self.costs = self.fallback.copy()
        for pattern in reversed(patterns):
            self.insert(0, Entry(pattern, self.costs_of(draft_of(pattern) or pattern)))
            yield

    def costs_of(self, pattern: Draft | Pattern) -> Costs:
        costs = np.full(self.count, NO_MATCH, np.int16)
        if isinstance(pattern, Draft):
            move_costs.cost_matches(
                self.sheets[pattern.shape], self._matches(pattern, self._everywhere), costs
            )
        else:
            sheet, matcher = (
                self.sheets[SHAPE_NUMBERS[piece_cells(pattern)]],
                matcher_of(Program([pattern])),
            )
            planes = new_planes(self.boards.frame)
            move_costs.cost_by_matcher(
                self.boards, sheet, matcher, PIECES.index(self.piece), planes, costs
            )
        return costs

    def weigh(self, draft: Draft, among: Words, caution: int) -> NDArray[np.int32]:
        """For each test, what the draft with it added would save on the boards `among` these."""
        sheet, matches, gains = (
            self.sheets[draft.shape],
            self._matches(draft, among),
            np.zeros(TESTS, np.int32),
        )
        move_costs.weigh_tests(
            self.boards, sheet, matches, self.costs, caution, gains.view(np.uint32), self._room
        )
        return gains

    def insert(self, at: int, entry: Entry) -> None:
        later = self.owners >= at
        taken = np.flatnonzero(later & (entry.costs != NO_MATCH))
        entry.worth = int((self.costs[taken] - entry.costs[taken]).sum(dtype=np.int64))
        self.owners += later
        self.owners[taken], self.costs[taken] = at, entry.costs[taken]
        self.entries.insert(at, entry)

    def remove(self, at: int) -> Entry:
        entry, orphans = self.entries.pop(at), np.flatnonzero(self.owners == at)
        freed = orphans
        self.owners -= self.owners > at
        for owner, costs in enumerate(
            [*(later.costs for later in self.entries[at:]), self.fallback], at
        ):
            found = costs[orphans]
            matched = found != NO_MATCH
            taken, orphans = orphans[matched], orphans[~matched]
            self.owners[taken], self.costs[taken] = owner, found[matched]
            if not orphans.size:
                break
        entry.worth = int((self.costs[freed] - entry.costs[freed]).sum(dtype=np.int64))
        return entry

    def best_position(self, costs: Costs) -> tuple[int, int]:
        """Where a pattern with these costs would save most, and how much."""
        matched = np.flatnonzero(costs != NO_MATCH)
        savings = np.bincount(
            self.owners[matched], self.costs[matched] - costs[matched], len(self.entries) + 1
        )
        from_the_end = savings[::-1].cumsum()
        return len(self.entries) - int(from_the_end.argmax()), int(from_the_end.max())

    def revise(self, at: int) -> None:
        """Edit a pattern and move it to its best place, or delete it if it saves nothing."""
        entry = self.remove(at)
        if draft := draft_of(entry.pattern):
            edited = self._polish(draft, self._reaching(at))
            if edited != draft:
                entry = Entry(
                    replace(entry.pattern, picture=pattern_of(edited).picture),
                    self.costs_of(edited),
                )
        at, saving = self.best_position(entry.costs)
        if saving > 0:
            self.insert(at, entry)

    def propose(self, hints: Sequence[Draft], bar: int) -> tuple[int, Entry] | None:
        """A new pattern that would save more than `bar`, and its position."""
        draft = (
            hints[self.random.below(len(hints))]
            if hints and self.random.below(4) == 0
            else self._grow()
        )
        at, saving = self.best_position(self.costs_of(draft))
        if saving * 3 <= bar:
            return None
        draft = self._polish(draft, self._reaching(at))
        costs = self.costs_of(draft)
        at, saving = self.best_position(costs)
        return (
            (at, Entry(pattern_of(draft), costs, saving))
            if saving > bar + self.price * len(draft.tests)
            else None
        )

    def prune(self, limit: int) -> Generator[None, None, list[int]]:
        """Delete the least useful patterns until `limit` are left, and return their worths."""
        lost = []
        while len(self.entries) > limit:
            at = min(range(len(self.entries)), key=lambda at: self.entries[at].worth)
            entry = self.remove(at)
            if any(
                other.worth < entry.worth for other in self.entries
            ):  # its worth was out of date
                self.insert(at, entry)
            else:
                lost.append(entry.worth)
            yield
        return lost

    def _grow(self) -> Draft:
        """Take a board that is played badly, and narrow a pattern down to the boards like it."""
        tried = np.array([self.random.below(self.count) for _ in range(BOARDS_TRIED)])
        number = int(tried[(self.costs[tried] - self.least[tried]).argmax()])
        sheet = min(self.sheets.values(), key=lambda sheet: sheet.places["cost"][number].min())
        rank = sheet.places["cost"][number].argmin()
        true = sheet.passed[:, rank, number // WORD] >> number % WORD & 1 == 1
        _, supports, touching = _own_tests(sheet.shape)
        tests = frozenset(
            t for t in sorted(touching) if true[t] and (t in supports or self.random.below(2))
        )
        draft, among = (
            Draft(sheet.shape, tests),
            self._reaching(self.random.below(int(self.owners[number]) + 1)),
        )
        for caution in CAUTIONS:
            while (step := self._add_test(draft, among, caution, true))[2] > step[1] + self.price:
                draft = step[0]
        return draft

    def _polish(self, draft: Draft, among: Words) -> Draft:
        """Add, drop and swap tests while that pays."""
        supports = _own_tests(draft.shape)[1]
        longer, saving, longer_saving = self._add_test(draft, among)
        for _ in range(PASSES):
            before = draft
            while longer_saving > saving + self.price:
                draft = longer
                longer, saving, longer_saving = self._add_test(draft, among)
            for test in sorted(draft.tests):
                shorter = Draft(draft.shape, draft.tests - {test})
                if shorter.tests & supports:
                    swapped, shorter_saving, swapped_saving = self._add_test(shorter, among)
                    if shorter_saving + self.price >= max(saving, swapped_saving):
                        draft, saving = shorter, shorter_saving
                    elif swapped_saving > saving + self.price // 2:
                        draft, saving = swapped, swapped_saving
            if draft == before:
                break
            longer, saving, longer_saving = self._add_test(draft, among)
        return draft

    def _add_test(
        self,
        draft: Draft,
        among: Words,
        caution: int = FULL_CAUTION,
        allowed: NDArray[np.bool_] | bool = True,
    ) -> tuple[Draft, int, int]:
        """The draft with the best test added, and the savings without and with that test."""
        gains = self.weigh(draft, among, caution)
        saving = gains[_own_tests(draft.shape)[0]]
        gains = np.where(_addable(draft) & allowed, gains, saving)
        test = int(gains.argmax())
        return Draft(draft.shape, draft.tests | {test}), int(saving), int(gains[test])

    def _reaching(self, at: int) -> Words:
        """As bits, the boards that no pattern before this position takes."""
        return np.packbits(self.owners >= at, bitorder="little").view(np.uint32)

    def _matches(self, draft: Draft, among: Words) -> Words:
        sheet = self.sheets[draft.shape]
        matches = np.empty(sheet.passed.shape[1:], np.uint32)
        move_costs.find_matches(
            sheet, np.array([_own_tests(draft.shape)[0], *draft.tests], np.int64), among, matches
        )
        return matches


class Fit(NamedTuple):
    patterns: list[Pattern]
    worths: list[int]  # of these, and of those for which there was no room


def fit(
    column: Column, hints: Sequence[Pattern], limit: int, tries: int
) -> Generator[None, None, Fit]:
    """Revise every pattern, try some new ones, and keep the best `limit`. It yields between short steps."""
    drafts = drafts_of(hints)
    for entry in column.entries[::-1]:
        column.revise(next(at for at, other in enumerate(column.entries) if other is entry))
        yield
    for _ in range(tries):
        worths = sorted((entry.worth for entry in column.entries), reverse=True)
        if found := column.propose(
            drafts, max(worths[limit], 0) // 2 if len(worths) > limit else 0
        ):
            column.insert(*found)
        yield
    lost = yield from column.prune(limit)
    return Fit(
        [entry.pattern for entry in column.entries],
        [entry.worth for entry in column.entries] + lost,
    )
