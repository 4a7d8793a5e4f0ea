import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, bingo, lab
from puzzlelab.bingo import counting, reference
from puzzlelab.lab.jit.random_streams import Stream
from tests.bingo.known import fit
from tests.effort import cases

RUNS = [
    (5, (3, 9, 5)),
    (1, (3, 9, 5)),
    (None, (3, 9, 5)),
    (5, (4, 12, 5)),
    (2, (5, 11, 3)),
    (3, (6, 60, 28)),
    (5, (1, 3, 3)),
]


def plain_counts(draw, pieces, retries, is_valid):
    drawn = 0
    for attempt, (stack, new) in enumerate(reference.attempts(draw, pieces, retries), 1):
        drawn += new
        if is_valid(stack):
            return [attempt, drawn]
    raise AssertionError("the attempts never end")


@pytest.mark.parametrize(("retries", "shape"), RUNS)
def test_the_kernel_repeats_the_plain_generator(retries, shape):
    shape = bingo.Shape(*shape)
    counts = bingo.retry_counts(cases(60), retries=retries, shape=shape, seed=3)
    for card, made in enumerate(counts.to_numpy().tolist()):
        draw = partial(reference.random_row, Stream(3, card), shape)
        assert made == plain_counts(
            draw, shape.rows, retries, partial(reference.is_valid, shape=shape)
        )
    trace = bingo.rollbacks(retries=retries, shape=shape, seed=3)
    assert [len(trace), trace["new"].sum()] == counts.iloc[0].tolist()
    assert (trace["empty"] == 0).tolist() == [False] * (len(trace) - 1) + [True]


@pytest.mark.parametrize(("retries", "shape"), RUNS[:-1])
def test_simulations_fit_their_own_law_and_no_other(retries, shape):
    shape = bingo.Shape(*shape)
    counts = bingo.retry_counts(100_000, retries=retries, shape=shape, seed=1)
    seen = np.bincount(counts["attempts"])
    law, other = bingo.retry_law(retries, shape), bingo.retry_law(4, shape)
    assert fit(seen, law.pmf(range(len(seen)))) > 0.001
    assert fit(seen, other.pmf(range(len(seen)))) < 1e-9
    assert abs(counts["rows"].mean() - float(law.mean_draws)) < 3.3 * counts["rows"].sem()


def test_pages_repeat_the_plain_generator():
    patterns = np.repeat(counting.PATTERNS, counting.layouts().per_pattern, axis=0)
    rng = Stream(4, 0)
    totals = [9, *[10] * 7, 11]
    expected = plain_counts(
        lambda: patterns[rng.below(len(patterns))], 6, 5, lambda six: sum(six).tolist() == totals
    )
    assert bingo.retry_pages(1, seed=4).iloc[0].tolist() == [*expected, True]


@pytest.mark.parametrize(
    ("retries", "numbering"),
    [pytest.param(1, "uk", marks=pytest.mark.slow), (5, "tambola"), (100, "uk")],
)
def test_pages_finish_within_the_budget_as_often_as_the_law_says(retries, numbering):
    pages = bingo.retry_pages(400, retries=retries, budget=20_000, numbering=numbering, seed=2)
    late = bingo.page_law(retries, numbering=numbering).tail(20_001)
    assert fit(np.bincount(pages["finished"]), [late, 1 - late]) > 0.001
    assert (pages["attempts"][~pages["finished"]] == 20_000).all()


def test_a_card_that_outlasts_a_kernel_call_is_the_same_on_any_workers():
    shape = bingo.Shape(4, 20, 5)
    run = partial(bingo.retry_counts, 3, retries=300, shape=shape, seed=5)
    counts = run(workers=1)
    assert counts["rows"].max() > 2**20
    with ThreadPoolExecutor(2) as pool:
        pd.testing.assert_frame_equal(counts, run(executor=pool))
    pd.testing.assert_frame_equal(counts, run(workers=3))


def test_a_fresh_seed_is_recorded():
    counts = bingo.retry_counts(50)
    assert counts.equals(bingo.retry_counts(50, seed=counts.attrs["seed"]))
    assert bingo.retry_counts(0).shape == (0, 2)


def test_stopping_keeps_the_finished_prefix():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        bingo.retry_counts(10**6, seed=1, workers=1, stop=stop, progress=lambda _: stop.set())
    done = caught.value.partial
    assert 0 < len(done) < 10**6
    assert done.equals(bingo.retry_counts(len(done), seed=1))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (partial(bingo.retry_counts, 1, shape=bingo.Shape(6, 30, 5)), r"hopeless.*e\+11 rows"),
        (partial(bingo.retry_counts, 10**15), "would take"),
        (partial(bingo.retry_counts, 1, retries=None, shape=bingo.Shape(4, 10, 4)), "can hang"),
        (partial(bingo.retry_counts, 1, shape=(3, 9, 5)), "must be a Shape"),
        (partial(bingo.retry_pages, 1, retries=None), "can hang"),
        (partial(bingo.retry_pages, 10**6), "hopeless"),
        (partial(bingo.retry_pages, 1, budget=0), "budget"),
        (partial(bingo.rollbacks, shape=bingo.Shape(6, 30, 5), seed=1), "10,000 attempts"),
    ],
)
def test_refusals(call, reason):
    with pytest.raises(InputError, match=reason):
        call()
