"""`search` and `suggest`: rounds in which the teacher watches a program, which is then refitted."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Any, NamedTuple

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.jit.random_streams import child_seed
from puzzlelab.lab.jit.simd import LANES
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.running.runner import Paused, Runner, usable_cores
from puzzlelab.lab.running.tallies import Parts
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.tetromino.means.plain_games import DEFAULT_CAP
from puzzlelab.tetromino.means.splitting import MeanLength, splitting_mean
from puzzlelab.tetromino.programs.pattern import Pattern
from puzzlelab.tetromino.programs.program import MAX_PATTERNS, Program, numbers_in_use
from puzzlelab.tetromino.rules import MIRRORED, PIECES, STANDARD, Rules, piece_name, refuse_bag
from puzzlelab.tetromino.searching.move_costs import (
    MAX_BOARDS,
    PLACE,
    TESTS,
    WORD,
    Boards,
    boards_of,
)
from puzzlelab.tetromino.searching.pattern_edits import Fit, PiecePatterns, candidates_of, fit
from puzzlelab.tetromino.searching.risk_model import Teacher, Weights
from puzzlelab.tetromino.simulation import simulate

MIN_EFFORT, MAX_EFFORT = 0.001, 10_000
ROUNDS, BOARDS = 20, 300_000  # at an effort of 1
TRIES, TRIES_A_PATTERN = 15, 0.25  # new patterns that are tried for each piece in a round
BOARD_STEP = LANES * WORD  # boards come in whole vectors of bits
BYTES_A_PLACE = TESTS // 8 + PLACE.itemsize
TRIAL_FIELDS, CHECK_FIELDS = 100, 1000
RELAPSE = 3  # a round is undone if its program loses this many times as often as an earlier one
BOARDS_A_PATTERN = 60  # fewer boards would throw away a start's rarer patterns
PIECES_A_BOARD = 20  # what scoring may spend on top of the fitting
FINAL_PIECES = 1_000_000  # the final score may have these too
ROUGH_PRECISION, FINEST_PRECISION = 0.15, 0.02
SUGGESTION_BOARDS, SUGGESTION_TRIES = 24_576, 60
FINALISTS, FINALIST_FIELDS = 12, 1000
_OWN_HEADER = re.compile(r"^; (Found by search\(|Mean game length: ).*\n", re.MULTILINE)


class Found(Program):
    """A `Program` from `search`.

    Attributes:
        seed: The seed that reproduces it.
        mean: Its mean game length in lines, as an `Estimate`.
    """

    seed: int
    mean: Estimate


class Suggestion(NamedTuple):
    """A new `pattern`, and the `position` in `program.patterns` at which to insert it."""

    pattern: Pattern
    position: int


class _Task(NamedTuple):
    piece: str
    program: Program
    limit: int


def _in_use(program: Program, piece: str) -> list[Pattern]:
    return [program.patterns[number] for number in numbers_in_use(program, piece)]


def _games_in(fields: int, program: Program, rules: Rules, seed: int) -> int:
    """How many games it takes to play a piece for each cell of so many fields."""
    pieces = fields * rules.width * rules.height
    run = simulate(program, rules=rules, pieces=pieces, seed=seed, workers=1, progress=False)
    return len(run.records)


def _can_teach(program: Program, rules: Rules, seed: int) -> bool:
    """Do its games have more pieces than the field has cells? Shorter ones teach nonsense."""
    return _games_in(TRIAL_FIELDS, program, rules, seed) < TRIAL_FIELDS


def _hints(program: Program, piece: str) -> list[Pattern]:
    """What works for a piece's mirror image is worth trying, under any rules."""
    return [pattern.mirrored() for pattern in _in_use(program, MIRRORED[piece])]


def _fitting(
    boards: Boards, weights: Weights, seed: int, task: _Task
) -> Generator[None, None, Fit]:
    patterns = PiecePatterns(boards, task.piece, seed)
    yield from patterns.prepare(weights, _in_use(task.program, task.piece))
    tries = TRIES + int(TRIES_A_PATTERN * task.limit)
    return (yield from fit(patterns, _hints(task.program, task.piece), task.limit, tries))


def _work(
    start: "partial[Generator[None, None, Fit]]",
    pauses: bool,
    job: _Task | Generator[None, None, Fit],
) -> Fit | Paused:
    """A generator can't go to another process, so on an executor a fit runs without `pauses`."""
    steps = start(job) if isinstance(job, _Task) else job
    try:
        next(steps)
        while not pauses:
            next(steps)
    except StopIteration as end:
        return Fit(*end.value)
    return Paused(steps)


def _plan(effort: float) -> list[int]:
    """The boards of each round. They grow, as the program's faults become rarer."""
    usual = ROUNDS * math.sqrt(math.sqrt(effort))
    fewest = 2 * BOARDS * effort / MAX_BOARDS
    rounds = math.ceil(max(usual, fewest))
    steps = 2 * BOARDS * effort / BOARD_STEP / rounds / (rounds + 1)
    return [
        min(BOARD_STEP * (2 + int(steps * number)), MAX_BOARDS) for number in range(1, rounds + 1)
    ]


def _shares(worths: dict[str, list[int]], room: int) -> Counter[str]:
    """How many patterns each piece may have. The most useful get the room; the rest is shared."""
    ranked = sorted(((worth, piece) for piece in worths for worth in worths[piece]), reverse=True)
    pieces = [piece for _, piece in ranked[:room]]
    return Counter([*pieces, *islice(cycle(worths), room - len(pieces))])


def _merged(start: Program, fitted: list[Pattern], rules: Rules) -> Program:
    """The fitted patterns, with what `start` has and doesn't use near its old place."""
    patterns: list[Pattern] = []
    for piece in PIECES:
        old = start.for_piece(piece)
        new = [pattern for pattern in fitted if pattern.piece == piece]
        for at, pattern in enumerate(old):
            if pattern.off or piece not in rules.pieces:
                new.insert(at, pattern)
        if new and old and old[0].heading:  # the first heading is about the whole piece
            new = [replace(p, heading="") if p.heading == old[0].heading else p for p in new]
            new[0] = replace(new[0], heading=old[0].heading + new[0].heading)
        patterns += new
    return Program(patterns)


class _Search:
    """A search under way. `best` and `mean` are what it would hand back now."""

    def __init__(self, start: Program, rules: Rules, seed: int, call: str, runner: Runner) -> None:
        self.start, self.rules, self.seed = start, rules, seed
        self.call = call
        self.runner = runner
        self.best, self.mean = start, Estimate.of([])
        self.scored_on = "the games that chose it"
        self._scores = 0

    def result(self) -> Found:
        header = (
            f"; Found by {self.call}\n"
            f"; Mean game length: {self.mean} lines, on {self.scored_on}.\n"
            f"{_OWN_HEADER.sub('', self.start.header)}"
        )
        found = Found(self.best, header=header, footer=self.start.footer)
        vars(found).update(seed=self.seed, mean=self.mean)
        return found

    def run(self, max_patterns: int, plan: list[int], watch: Watch) -> None:
        programs = self._rounds(max_patterns, plan, watch)
        if self.start:
            self._choose_by_splitting(programs)
        else:
            self._choose_by_games(programs)
        mean = self._split(self.best, ROUGH_PRECISION)
        budget = FINAL_PIECES + PIECES_A_BOARD * sum(plan)
        affordable = mean.precision * math.sqrt(mean.pieces / budget)
        if affordable < ROUGH_PRECISION / 2:
            mean = self._split(self.best, max(affordable, FINEST_PRECISION))
        self.mean, self.scored_on = mean, "fresh games"

    def _choose_by_games(self, programs: Iterator[tuple[Program, int]]) -> None:
        """Keep the latest that isn't clearly worse: scores are noisy, and rounds tend to help."""
        floor = 0.0
        for program, pieces in programs:
            run = simulate(program, pieces=pieces, max_pieces=pieces + 1, **self._options())
            lines = int(run.records["lines"].sum())
            losses = int(run.records["finished"].sum())
            doubt = 2 * math.sqrt(losses + 1)
            if lines >= floor * (losses - doubt):
                self.best, self.mean = program, run.mean
                floor = max(floor, lines / (losses + 1 + doubt))
            may_be_endless = not losses and self.rules.pieces != PIECES
            if may_be_endless:
                one_game = simulate(program, games=1, max_pieces=DEFAULT_CAP, **self._options())
                if one_game.cut:
                    return

    def _choose_by_splitting(self, programs: Iterator[tuple[Program, int]]) -> None:
        """The same, but the start must be clearly beaten, however strong it is.

        That is too costly to test every round, so a score waits until it is paid for.
        """
        self.mean = first = latest = self._split(self.start, ROUGH_PRECISION)
        floor = first.low
        allowance = 0
        unscored = None

        def consider(program: Program) -> MeanLength:
            nonlocal floor
            mean = self._split(program, ROUGH_PRECISION)
            if math.isinf(mean.high) or (mean.low > first.value and mean.high >= floor):
                self.best, self.mean = program, mean
                floor = max(floor, mean.low)
            return mean

        if math.isinf(first.high):
            return
        for program, pieces in programs:
            unscored = program
            allowance += pieces
            if allowance >= latest.pieces:
                latest = consider(program)
                if math.isinf(latest.high):
                    return
                allowance = 0
                unscored = None
        if unscored is not None:
            consider(unscored)

    def _split(self, program: Program, precision: float) -> MeanLength:
        return splitting_mean(program, precision=precision, **self._options())

    def _options(self) -> dict[str, Any]:
        """For a score on games of its own. The rounds have the even seeds."""
        self._scores += 1
        seed = child_seed(self.seed, 2 * self._scores - 1)
        return {"rules": self.rules, "seed": seed, **vars(self.runner)}

    def _rounds(
        self, max_patterns: int, plan: list[int], watch: Watch
    ) -> Iterator[tuple[Program, int]]:
        """Each round's program, and the pieces that may be spent on scoring it."""
        program = self.start
        teacher = Teacher(self.rules)
        worths = {piece: [0] * len(_in_use(program, piece)) for piece in self.rules.pieces}
        used = sum(map(len, worths.values()))
        room = max_patterns - len(program) + used
        fewest_games = math.inf
        for number, count in enumerate(plan):
            seed = child_seed(self.seed, 2 * number)
            done = sum(plan[:number]) / sum(plan)
            watch.step(done)
            learns = 2 * number >= len(plan) or _can_teach(program, self.rules, seed)
            step = partial(watch.step, done, news=False)
            columns = teacher.watch(program, count, seed, step, learns=learns)
            if count < min(BOARDS_A_PATTERN * used, plan[-len(plan) // 4]):
                continue
            # The room opens over the first half of the rounds.
            opened = used + 2 * len(PIECES) + 2 * room * (number + 1) // len(plan)
            shares = _shares(worths, min(room, opened))
            tasks = [_Task(piece, program, shares[piece]) for piece in worths]
            start = partial(_fitting, boards_of(self.rules, columns), teacher.weights, seed)
            work = partial(_work, start, self.runner.executor is None)
            fits = self.runner.run("", work, tasks, Parts[list[Fit]](len(tasks), list))
            patterns = [pattern for fitted in fits for pattern in fitted.patterns]
            proposed = _merged(self.start, patterns, self.rules)
            # Once no deal can beat the program, the teacher sees no losses, drifts, and wrecks it.
            games = _games_in(CHECK_FIELDS, proposed, self.rules, seed)
            if games <= RELAPSE * (fewest_games + 2):
                program = proposed
                fewest_games = min(games, fewest_games)
                worths = {piece: fitted.worths for piece, fitted in zip(worths, fits, strict=True)}
                yield program, count * PIECES_A_BOARD


def search(
    *,
    max_patterns: int = 70,
    start: Program | None = None,
    rules: Rules = STANDARD,
    effort: float = 1,
    seed: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> Found:
    """Find a strong program, from nothing or by improving one.

    Args:
        max_patterns: The most that it may have, from 1 to 2,000, and at least `len(start)`.
        start: A program to improve. Its patterns come back unless clearly better ones are found.
        rules: The field, the pieces and the ending.
        effort: How much work to do, from 0.001 to 10,000. At 0.02 it takes a few seconds.
        seed: With the options above, it decides the result. By default a fresh one is drawn.
        workers: How many threads, by default one for each core. Only seven can be busy.
        executor: A `concurrent.futures.Executor` to work on instead. The result is the same.
        progress: Whether to show a bar, or a function that is given the best program so far.
        stop: A `threading.Event`. Setting it raises `lab.Interrupted`, with the best so far.

    Returns:
        A `Program` that also has its `seed`, and a `mean` from games that played no part in
        choosing it.

    Example:
        >>> from puzzlelab import tetromino
        >>> found = tetromino.search(max_patterns=14, effort=0.001, seed=1)
        >>> len(found), found.mean
        (14, 5.38 ± 0.18)
    """
    max_patterns = checks.integer("max_patterns", max_patterns, 1, MAX_PATTERNS)
    start = Program() if start is None else checks.instance("start", start, Program)
    if len(start) > max_patterns:
        raise InputError(
            f"start has {len(start):,} patterns, so max_patterns must be at least that, "
            f"not {max_patterns}"
        )
    effort = checks.number("effort", effort, MIN_EFFORT, MAX_EFFORT)
    rules = checks.instance("rules", rules, Rules)
    refuse_bag(rules, "the search")
    seed = resolve_seed(seed)
    runner = Runner(workers, executor, progress, stop)
    plan = _plan(effort)
    at_once = min(runner.workers or usable_cores(), len(rules.pieces))
    bytes_a_board = at_once * 4 * rules.width * BYTES_A_PLACE + 2 * max_patterns
    what = f"a search at this effort with workers={at_once}"
    checks.require_memory(what, plan[-1] * bytes_a_board)

    options = f"max_patterns={max_patterns}, effort={str(effort).removesuffix('.0')}, seed={seed}"
    if start:
        options += ", start=..."
    if rules != STANDARD:
        options += f", rules={rules}"
    state = _Search(start, rules, seed, f"search({options})", runner.quiet())
    with runner.watch("searching", state.result) as watch:
        state.run(max_patterns, plan, watch)
    return state.result()


def suggest(
    program: Program,
    piece: str,
    *,
    rules: Rules = STANDARD,
    seed: int | None = None,
    stop: threading.Event | None = None,
) -> Suggestion | None:
    """The most useful new pattern for `piece` that a short search finds, and its place; or None."""
    program = checks.instance("program", program, Program)
    piece = piece_name(piece)
    seed = resolve_seed(seed)
    teacher = Teacher(checks.instance("rules", rules, Rules))
    refuse_bag(rules, "a suggestion")
    if piece not in rules.pieces or len(program) == MAX_PATTERNS:
        return None
    learns = _can_teach(program, rules, seed)
    with Watch("", stop=stop) as watch:
        step = partial(watch.step, 0.0)
        columns = teacher.watch(program, SUGGESTION_BOARDS, seed, step, learns=learns)
        piece_patterns = PiecePatterns(boards_of(rules, columns), piece, seed)
        for _ in piece_patterns.prepare(teacher.weights, _in_use(program, piece)):
            step()
        ranked = _proposals(program, piece_patterns, step)
        if learns:
            return ranked[0] if ranked else None

        # The teacher only guessed. But such short games are cheap, so they can judge.
        def games(suggestion: Suggestion | None) -> int:
            step()
            patterns = list(program)
            if suggestion:
                patterns.insert(suggestion.position, suggestion.pattern)
            return _games_in(FINALIST_FIELDS, Program(patterns), rules, seed)

        return min([None, *ranked[:FINALISTS]], key=games)


def _proposals(
    program: Program, patterns: PiecePatterns, step: Callable[[], None]
) -> list[Suggestion]:
    """New patterns for one piece, the most useful first."""
    positions = numbers_in_use(program, patterns.piece)
    positions.append(positions[-1] + 1 if positions else len(program))
    hints = candidates_of(_hints(program, patterns.piece))
    worths: dict[Suggestion, int] = {}
    for _ in range(SUGGESTION_TRIES):
        bar = max(worths.values(), default=0) // 4
        if found := patterns.propose(hints, bar):
            at, entry = found
            worths[Suggestion(entry.pattern, positions[at])] = entry.worth
        step()
    return sorted(worths, key=worths.__getitem__, reverse=True)
