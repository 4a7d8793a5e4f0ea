"""The search: its kernels against cell-by-cell twins, its bookkeeping, and what it promises its callers."""

import math
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.jit.simd import load
from puzzlelab.tetromino import Pattern, Program, Rules, reference
from puzzlelab.tetromino.engine.bitboard import cells_in, columns_of, frame_of
from puzzlelab.tetromino.engine.moves import tables_of
from puzzlelab.tetromino.learning import move_costs, pattern_edits, risk_model, rounds
from puzzlelab.tetromino.learning.pattern_edits import CELLS, Column, Draft
from puzzlelab.tetromino.learning.risk_model import ONE, Teacher
from puzzlelab.tetromino.learning.rounds import BOARD_STEP, suggest
from puzzlelab.tetromino.rules import SHAPES, STANDARD, corner, moved
from tests.tetromino.samples import (
    IMMORTAL,
    LOWEST,
    MEDIUM,
    ONLY_O,
    STARTER,
    STRONG,
    generators,
    random_cells,
    random_pattern,
    random_rules,
)

QUICK = {"max_patterns": 14, "effort": 0.001, "seed": 1, "progress": False}


def finish(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def mean_of(program, rules=STANDARD):
    return tetromino.simulate(program, rules=rules, precision=0.03, seed=99, progress=False).mean


# The teacher


@kernel
def log_danger(frame, weights, columns, sight):
    return risk_model.log_danger(frame, weights, load(columns, 0), sight)


def plain_sight(filled, rules):
    """The counts that the first weights multiply, and the weights that are picked from the tables."""
    xs = range(rules.width)
    heights = [max((y + 1 for column, y in filled if column == x), default=0) for x in xs]
    above = (
        max(heights, default=0) + 1
    )  # `features` wants a placement, so it gets one cell that is there already
    features = reference.features(frozenset([min(filled, default=(-1, above))]), filled, rules)[2:9]
    steps = {x: min(max(heights[x + 1] - heights[x], -4), 4) + 4 for x in xs[:-1]}
    entries = []
    for x in xs:
        left, right, further = (steps.get(x + side, risk_model.WALL) for side in (-1, 0, 1))
        top_hole = max(
            (y for y in range(heights[x]) if (x, y) not in filled), default=heights[x] - 1
        )
        pair = left * 16 + right
        entries += [
            risk_model.BY_THREE_STEPS + pair * 16 + further,
            risk_model.BY_PLACE + x * 256 + pair,
            risk_model.BY_COVER + min(heights[x] - 1 - top_hole, 7) * 256 + pair,
            risk_model.BY_HEIGHT + x * 32 + heights[x],
        ]
    levels = (min(heights), max(heights), features[5])
    entries += [risk_model.BY_WHOLE + at * 32 + level for at, level in enumerate(levels)]
    return [features[0] - 2 * rules.height, *features[1:], len(filled), 1], entries


def plain_log_danger(weights, filled, rules):
    counts, entries = plain_sight(filled, rules)
    return int(weights[: len(counts)] @ counts + weights[entries].sum())


def plain_danger(weights, outcome, rules):
    return (
        1.0
        if outcome.lost
        else risk_model.exp(min(plain_log_danger(weights, outcome.filled, rules), 0))
    )


def random_weights(rng, rules):
    noise = np.random.default_rng(rng.randrange(2**32)).integers(
        -ONE // 20, ONE // 20, risk_model.WEIGHTS
    )
    noise[: risk_model.COUNTS] //= 10
    return risk_model.first_weights(rules) + noise


def test_our_exp_is_close_to_the_real_one():
    for power in (-8, -1, 0, 0.5, 3):
        assert risk_model.exp(int(power * ONE)) == pytest.approx(math.exp(power), rel=0.04)
    assert risk_model.exp(-(10**6) * ONE) > 0


def test_danger_is_the_sum_of_what_is_seen_cell_by_cell():
    for rng in generators(100):
        rules = random_rules(rng)
        frame, weights, filled = (
            frame_of(rules),
            random_weights(rng, rules),
            random_cells(rng, rules),
        )
        found = log_danger(frame, weights, columns_of(filled), risk_model.new_sight(frame))
        assert found == plain_log_danger(weights, filled, rules)


def test_a_move_of_practice_learns_and_deals_as_its_plain_twin_does():
    for rng in generators(25):
        rules, seed = random_rules(rng), rng.randrange(1000)
        filled = frozenset((x, y) for x, y in random_cells(rng, rules) if y < rules.height - 1)
        weights, practice = random_weights(rng, rules), risk_model.new_practice(frame_of(rules))

        high, low = divmod(Stream(seed, 0).draw(), 2**32)
        options = [reference.placements(MEDIUM, filled, piece, rules) for piece in rules.pieces]
        outcomes = [
            reference.settle(places[low * len(places) >> 32], filled, rules) for places in options
        ]
        dangers = np.array([plain_danger(weights, outcome, rules) for outcome in outcomes])
        dealt = outcomes[dangers.cumsum().searchsorted(dangers.sum() * high / 2**32)]
        alarm = max(plain_log_danger(weights, frozenset(), rules) / ONE - risk_model.SAFE, 0)
        discount = max(
            1 - 2 / (rules.width * rules.height) - risk_model.IMPATIENCE * alarm,
            risk_model.DEEPEST_DISCOUNT,
        )
        error = min(
            discount * dangers.mean() / risk_model.exp(plain_log_danger(weights, filled, rules))
            - 1,
            2,
        )
        counts, entries = plain_sight(filled, rules)
        change = np.bincount(entries, minlength=risk_model.WEIGHTS).astype(float)
        change[: len(counts)] = risk_model.PACES * counts
        expected = weights + change * 0.5 * ONE * error / (
            len(entries) + risk_model.PACES @ np.square(counts)
        )

        practice.boards[0], seen = columns_of(filled), np.zeros_like(practice.boards[:1])
        risk_model.practise(tables_of(MEDIUM, rules), weights, 0.5, seed, practice, seen)
        assert cells_in(seen[0]) == filled
        assert cells_in(practice.boards[0]) == (frozenset() if dealt.lost else dealt.filled)
        assert np.abs(weights - expected).max() <= rules.width  # each pick of a weight rounds


def test_the_cheating_dealer_shows_a_strong_program_high_stacks():
    teacher = Teacher(STANDARD)
    for seed in range(2):
        boards = teacher.watch(STRONG, 8192, seed, lambda: None, learns=True)
    assert 0.1 < np.mean(boards.max(axis=1) >= 1 << 15) < 0.9


# Lessons


def random_column(rng):
    """A column with no pattern yet, on a few different boards many times over."""
    rules = random_rules(rng)
    fields = [
        frozenset((x, y) for x, y in random_cells(rng, rules) if y < rules.height - 1)
        for _ in range(7)
    ]
    columns = np.resize(np.array([columns_of(filled) for filled in fields]), (2 * BOARD_STEP, 16))
    column = Column(
        move_costs.boards_of(frame_of(rules), columns), rng.choice("ITSZOJL"), rng.randrange(1000)
    )
    weights = random_weights(rng, rules)
    finish(column.prepare(weights, []))
    numbers = rng.sample(range(len(columns)), 6)
    return column, rules, weights, {number: fields[number % len(fields)] for number in numbers}


def plain_cost(weights, cells, filled, rules):
    outcome = reference.settle(cells, filled, rules)
    after = 0 if outcome.lost else min(plain_log_danger(weights, outcome.filled, rules), 0)
    ratio = risk_model.exp(after - min(plain_log_danger(weights, filled, rules), 0))
    return int(min(move_costs.PAR * ratio, move_costs.MAX_COST))


def played_column(piece="T", program=MEDIUM):
    teacher = Teacher(STANDARD)
    boards = teacher.watch(program, 4 * BOARD_STEP, 1, lambda: None, learns=False)
    column = Column(move_costs.boards_of(teacher.frame, boards), piece, 1)
    finish(column.prepare(teacher.weights, program.for_piece(piece)))
    return column


def test_a_lesson_ranks_costs_and_tests_every_resting_place():
    for rng in generators(8):
        column, rules, weights, fields = random_column(rng)
        shape, sheet = rng.choice(list(column.sheets.items()))
        for number, filled in fields.items():
            places = sheet.places[number].tolist()
            assert sorted(x for x, _, _ in places) == list(
                range(rules.width - SHAPES[shape].width + 1)
            )
            assert [y for _, y, _ in places] == sorted(y for _, y, _ in places)
            for rank, (x, y, cost) in enumerate(places):
                cells = reference.drop(moved(SHAPES[shape].cells, x, 0), filled, rules)
                assert (corner(cells), cost) == ((x, y), plain_cost(weights, cells, filled, rules))
                expected = [
                    passes(x + right, y + up, kind, filled, rules) for (right, up), kind in CELLS
                ]
                assert (sheet.passed[:, rank, number // 32] >> number % 32 & 1).tolist() == expected


def passes(x, y, kind, filled, rules):
    solid = x in (-1, rules.width) or y == -1 or (x, y) in filled
    return -1 <= x <= rules.width and -1 <= y < rules.height and solid == (kind == "#")


def test_a_pattern_costs_what_the_place_that_it_chooses_costs():
    matched = {True: 0, False: 0}
    for rng in generators(12):
        column, rules, weights, fields = random_column(rng)
        drawn = [replace(random_pattern(rng), off=False) for _ in range(20)]
        for pattern in Program([*drawn, *LOWEST, *rng.sample(STRONG.patterns, 50)]).for_piece(
            column.piece
        ):
            draft = pattern_edits.draft_of(pattern)
            assert draft is None or pattern_edits.pattern_of(draft) == pattern
            costs = column.costs_of(draft or pattern)
            for number, filled in fields.items():
                used, places = reference.decide(Program([pattern]), filled, column.piece, rules)
                if used is None:
                    assert costs[number] == move_costs.NO_MATCH
                else:
                    tied = [plain_cost(weights, cells, filled, rules) for cells in places]
                    assert costs[number] in (tied if draft else [sum(tied) // len(tied)])
                    matched[bool(draft)] += 1
    assert min(matched.values()) > 30


@pytest.mark.parametrize("caution", [2, 8])
def test_all_tests_weighed_at_once_are_worth_what_each_is_alone(caution):
    column = played_column()
    everywhere = np.full(column.count // 32, 2**32 - 1, np.uint32)
    for draft in pattern_edits.drafts_of(STRONG.for_piece("T"))[-3:]:
        gains = column.weigh(draft, everywhere, caution)
        for test in range(move_costs.TESTS):
            costs = column.costs_of(Draft(draft.shape, draft.tests | {test}))
            savings = (column.costs - costs)[costs != move_costs.NO_MATCH].astype(int)
            assert gains[test] == np.where(savings > 0, savings, savings * caution // 8).sum()
        assert len(set(gains)) > 20


def test_fitting_lowers_the_cost_and_keeps_its_books():
    column = played_column()
    before = column.costs.sum()
    fitted = finish(pattern_edits.fit(column, [], 8, 20))
    assert len(fitted.patterns) == 8
    assert column.costs.sum() < 0.97 * before
    rows = [
        *(
            column.costs_of(pattern_edits.draft_of(pattern) or pattern)
            for pattern in fitted.patterns
        ),
        column.fallback,
    ]
    owners = (np.array(rows) != move_costs.NO_MATCH).argmax(axis=0)
    assert (column.owners == owners).all()
    assert (column.costs == np.choose(owners, rows)).all()


# search


@pytest.fixture(scope="module")
def found():
    return tetromino.search(**QUICK, workers=1)


def test_a_short_search_beats_the_article():
    program = tetromino.search(max_patterns=70, effort=0.05, seed=2, progress=False)
    mean = mean_of(program)
    assert len(program) <= 70
    assert mean.low > 300
    assert program.mean.low < mean.high
    assert mean.low < program.mean.high


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_seventy_patterns_reach_a_thousand_lines_at_the_default_effort(seed):
    assert mean_of(tetromino.search(max_patterns=70, seed=seed, progress=False)).low > 2000


def test_the_result_names_its_call_and_survives_saving(found, tmp_path):
    assert found.header.startswith("; Found by search(max_patterns=14, effort=0.001, seed=1)\n")
    assert f"{found.mean} lines, on fresh games" in found.header
    found.save(tmp_path / "found.txt")
    assert str(tetromino.load(tmp_path / "found.txt")) == str(found)
    assert pickle.loads(pickle.dumps(found)).mean == found.mean


def test_the_seed_alone_decides_the_result(found):
    assert str(tetromino.search(**QUICK, workers=3)) == str(found)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert str(tetromino.search(**QUICK, executor=pool, workers=1)) == str(found)
    fresh = tetromino.search(**QUICK | {"seed": None})
    assert fresh != found
    assert tetromino.search(**QUICK | {"seed": fresh.seed}) == fresh


def test_from_nothing_splitting_has_no_say_in_the_patterns(found, monkeypatch):
    def other(program, **options):
        return tetromino.splitting_mean(LOWEST, **options)

    monkeypatch.setattr(rounds, "splitting_mean", other)
    assert tetromino.search(**QUICK) == found


def test_a_start_is_improved_and_keeps_what_it_does_not_use():
    rules, off = (
        Rules(height=12, pieces="TSZJLO"),
        Pattern("T", "ooo/#o#", off=True, comment="for later"),
    )
    start = Program([*STARTER, off], header="mine", footer="the end")
    better = tetromino.search(
        start=start, rules=rules, **QUICK | {"max_patterns": 50, "effort": 0.01}
    )
    assert mean_of(better, rules).low > 1.5 * mean_of(start, rules).high
    assert len(better) <= 50
    assert list(map(str, better.for_piece("I"))) == list(map(str, start.for_piece("I")))
    assert {str(pattern) for pattern in better if pattern.off} == {
        str(pattern) for pattern in start if pattern.off
    }
    again = tetromino.search(start=better, rules=rules, **QUICK | {"max_patterns": 50})
    assert (again.header.count("Found by"), again.header.count("; mine\n"), again.footer) == (
        1,
        1,
        "; the end\n",
    )


def test_a_program_that_outgrows_its_teacher_is_not_wrecked():
    found = tetromino.search(
        start=tetromino.load("starter"), rules=Rules(pieces="JL"), effort=0.15, seed=1
    )
    assert found.mean.low > 5000  # the start makes 550


def test_a_start_that_is_not_beaten_comes_back():
    assert (
        tetromino.search(start=STRONG, rules=Rules(height=12), **QUICK | {"max_patterns": 210})
        == STRONG
    )


def test_a_program_that_never_loses_ends_the_search():
    endless = tetromino.search(rules=Rules(pieces="O"), seed=1, progress=False)
    assert math.isinf(endless.mean.high)
    assert endless.mean.value > 1e6
    assert tetromino.search(start=IMMORTAL, rules=ONLY_O, **QUICK) == IMMORTAL


@pytest.mark.parametrize(
    "rules", [Rules(width=4, height=4, ending="overflow"), Rules(width=16, height=24)], ids=str
)
def test_the_smallest_and_largest_fields(rules):
    program = tetromino.search(rules=rules, **QUICK | {"max_patterns": 40, "effort": 0.005})
    assert mean_of(program, rules).low > mean_of(LOWEST, rules).high


@pytest.mark.parametrize("limit", [1, 6])
def test_fewer_patterns_than_pieces(limit):
    assert len(tetromino.search(**QUICK | {"max_patterns": limit})) == limit


def test_stopping_keeps_the_best_so_far():
    stop, reports = threading.Event(), []

    def report(program):
        reports.append(program)
        if program.mean.value > 20:
            stop.set()

    with pytest.raises(lab.Interrupted) as stopped:
        tetromino.search(seed=1, progress=report, stop=stop)
    assert stopped.value.partial == reports[-1] == lab.last_partial()
    assert mean_of(stopped.value.partial).value > 15
    with pytest.raises(lab.Interrupted) as stopped:
        tetromino.search(start=MEDIUM, stop=stop)
    assert stopped.value.partial == MEDIUM


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_patterns": 0}, "max_patterns must be from 1 to 2,000"),
        ({"max_patterns": 2001}, "max_patterns must be from 1 to 2,000"),
        ({"start": MEDIUM, "max_patterns": 41}, "start has 42 patterns"),
        ({"start": "medium"}, "start must be a Program"),
        ({"effort": 0.0009}, "effort must be from 0.001 to 10000"),
        ({"effort": 10_001}, "effort must be from 0.001 to 10000"),
        ({"effort": math.nan}, "effort must be a finite number"),
        ({"rules": (10, 20)}, "rules must be a Rules"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tetromino.search(**options)


def test_a_search_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(checks, "usable_memory", lambda: 10**8)
    with pytest.raises(InputError, match="workers=2 would need"):
        tetromino.search(effort=100, workers=2)


# suggest


@pytest.mark.parametrize(
    ("program", "piece"), [(STARTER, "s"), (MEDIUM, "T")], ids=["starter", "medium"]
)
def test_a_suggestion_lengthens_the_games(program, piece):
    pattern, position = suggest(program, piece, seed=1)
    longer = Program([*program.patterns[:position], pattern, *program.patterns[position:]])
    assert pattern.piece == piece.upper()
    assert mean_of(longer).low > mean_of(program).high


@pytest.mark.parametrize("piece", "TO")
def test_a_weak_program_gets_no_suggestion_that_harms_it(piece):
    patterns = list(STARTER)
    if suggestion := suggest(STARTER, piece, seed=1):
        patterns.insert(suggestion.position, suggestion.pattern)
    assert mean_of(Program(patterns)).high > mean_of(STARTER).value


def test_a_suggestion_for_an_empty_program_is_reproducible():
    first = suggest(Program(), "O", rules=Rules(pieces="O"), seed=1)
    assert first.position == 0
    assert first == suggest(Program(), "O", rules=Rules(pieces="O"), seed=1)


def test_nothing_is_suggested_where_nothing_can_help():
    assert suggest(MEDIUM, "T", rules=ONLY_O) is None
    assert suggest(Program([Pattern("O", "oo/oo")] * 2000), "T") is None


def test_suggest_checks_its_input_and_stops():
    with pytest.raises(InputError, match="the piece must be one of"):
        suggest(MEDIUM, "X")
    stop = threading.Event()
    stop.set()
    with pytest.raises(lab.Interrupted):
        suggest(MEDIUM, "T", stop=stop)
