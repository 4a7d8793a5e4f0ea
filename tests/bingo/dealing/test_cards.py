import math
import tracemalloc
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, bingo
from puzzlelab.bingo import counting, reference, rules, study
from puzzlelab.bingo.auditing import fairness
from puzzlelab.bingo.dealing import numbers, uniform
from puzzlelab.lab.jit.random_streams import Stream
from tests.bingo.known import EXACT, fit
from tests.effort import cases

METHODS = ["uniform", "retry", "cells", "hints"]


def is_valid(ticket, numbering):
    edges = rules.NUMBERINGS[numbering]
    columns = [[n for n in column if n] for column in zip(*ticket, strict=True)]
    return all(row.count(0) == 4 for row in ticket) and all(
        column
        and column == sorted(set(column))
        and edges[c] <= column[0]
        and column[-1] < edges[c + 1]
        for c, column in enumerate(columns)
    )


def layout_places(tickets):
    """Each ticket's place in the list of all layouts."""
    bits = counting.pack((tickets > 0).transpose(0, 2, 1).reshape(-1, 27), 1)
    order = np.argsort(counting.layouts().bits)
    return order[np.searchsorted(counting.layouts().bits[order], bits)]


def worst_fit(tickets, known):
    counts = (tickets > 0).sum(axis=1)
    columns = [known["column_holds_1_2_3"][name] for name in ["first", *["middle"] * 7, "last"]]
    fits = [fit(np.bincount(counts[:, c])[1:], chances) for c, chances in enumerate(columns)]
    return min(
        *fits,
        fit(np.bincount((counts == 3).sum(axis=1), minlength=4), known["full_columns_0_1_2_3"]),
    )


@pytest.mark.parametrize("numbering", rules.NUMBERINGS)
def test_everything_dealt_is_valid(numbering):
    for method in METHODS:
        tickets = bingo.tickets(cases(200), method=method, numbering=numbering, seed=1)
        assert (tickets.dtype, tickets.shape[1:]) == (np.uint8, (3, 9))
        assert all(is_valid(ticket, numbering) for ticket in tickets.tolist())
    for strip in bingo.strips(cases(200), numbering=numbering, seed=1):
        assert all(is_valid(ticket, numbering) for ticket in strip.tolist())
        assert sorted(strip[strip > 0]) == list(range(1, 91))


@pytest.mark.parametrize("method", METHODS[1:])
def test_kernels_repeat_the_plain_methods(method):
    for card, ticket in enumerate(bingo.tickets(cases(200), method=method, seed=7)):
        assert [set(np.flatnonzero(row)) for row in ticket] == getattr(reference, method)(
            Stream(7, card)
        )


def test_each_method_follows_its_exact_law_over_all_layouts():
    groups = np.arange(735_210) // 70  # about 10,000 groups of layouts
    laws = {method: np.bincount(groups, study.layout_chances(method)) for method in METHODS}
    for method in METHODS:
        places = layout_places(bingo.tickets(400_000, method=method, seed=2))
        seen = np.bincount(groups[places], minlength=groups[-1] + 1)
        assert [name for name, law in laws.items() if fit(seen, law) > 0.001] == [method]


@pytest.mark.parametrize(
    ("places", "name"), [(1, "uniform_ticket"), (6, "ticket_in_uniform_strip")]
)
def test_the_weights_give_the_known_values(places, name):
    law, known = fairness._pattern_laws("uk", places, True)[0], EXACT[name]
    assert np.bincount(counting.FULL_COLUMNS, law) == pytest.approx(
        known["full_columns_0_1_2_3"], rel=1e-12
    )
    for column, which in [(0, "first"), (4, "middle"), (8, "last")]:
        holds = np.bincount(counting.PATTERNS[:, column], law)[1:]
        assert holds == pytest.approx(known["column_holds_1_2_3"][which], rel=1e-12)


def test_uniform_cards_fit_the_known_values_and_biased_ones_do_not():
    assert worst_fit(bingo.tickets(200_000, seed=3), EXACT["uniform_ticket"]) > 1e-4
    for method in METHODS[1:]:
        assert (
            worst_fit(bingo.tickets(20_000, method=method, seed=3), EXACT["uniform_ticket"]) < 1e-9
        )
    for tickets in bingo.strips(100_000, seed=3).swapaxes(0, 1):
        assert worst_fit(tickets, EXACT["ticket_in_uniform_strip"]) > 1e-4
        assert worst_fit(tickets, EXACT["uniform_ticket"]) < 1e-9


def test_plain_rejection_sampling_has_the_same_law():
    rng = Random(1)
    plain = [reference.uniform_ticket(rng) for _ in range(600)]
    assert worst_fit(np.array(plain), EXACT["uniform_ticket"]) > 1e-4
    assert bingo.audit(plain).verdict == "consistent"


def test_every_way_to_fill_a_column_is_as_likely_on_each_ticket_of_a_strip():
    for tickets in bingo.strips(60_000, seed=4).swapaxes(0, 1):
        last_column = tickets[:, :, 8].astype(int)
        masks = np.where(last_column > 0, 1 << (last_column - 80) % 64, 0).sum(axis=1)
        for count in (1, 2, 3):
            seen = np.bincount(masks, minlength=2048)[rules.subsets(11, count)]
            assert fit(seen, np.full(len(seen), 1 / math.comb(11, count))) > 1e-4


def alias_chances(table):
    shares, kept = np.zeros(uniform.SLOTS, np.int64), table >> uniform.SLOT_BITS
    np.add.at(shares, table & (uniform.SLOTS - 1), uniform.CAPACITY - kept)
    assert kept.min() >= 0
    assert kept.max() <= uniform.CAPACITY
    return (shares + kept).tolist()


@given(st.lists(st.integers(0, 3) | st.integers(0, 10**40), min_size=1, max_size=2048).filter(any))
def test_alias_tables_round_by_less_than_two_to_the_minus_62(weights):
    for share, weight in zip(
        alias_chances(uniform.alias_table(np.array(weights, object))), weights, strict=False
    ):
        assert abs(share - Fraction(weight * 2**62, sum(weights))) < 1
        assert weight or not share


def test_the_real_tables_round_as_little():
    ways = counting.strip_ways("uk")
    for table, weights in zip(uniform._strip_tables("uk")[0].slots, ways, strict=True):
        total = weights.sum()
        shares = np.array(alias_chances(table)[:1554], object)
        assert (abs(shares * total - weights * 2**62) < total).all()


def test_choices_from_one_fraction_are_exactly_even(monkeypatch):
    """With a fraction of only 12 bits, every one can be tried."""
    monkeypatch.setattr(numbers, "FRACTION_BITS", 12)
    monkeypatch.setattr(numbers, "ONE", 2**12)
    seen = np.zeros((9, 45), int)
    for fraction in range(2**12):
        first, rest = numbers.next_digit(fraction, 9)
        second, rest = numbers.next_digit(rest, 45)
        seen[first, second] += numbers.is_even(rest, 9 * 45)
    assert (seen == 2**12 // (9 * 45)).all()


def test_a_seed_gives_the_same_cards_however_the_work_is_shared():
    for make, n in [(bingo.tickets, 150_000), (bingo.strips, 25_000)]:
        cards = make(n, seed=5, workers=1)
        assert np.array_equal(cards, make(np.int64(n), seed=5, workers=3))
        assert np.array_equal(cards[:7], make(7, seed=5))
        assert not np.array_equal(cards[:7], make(7, seed=6))
        assert len(make(0)) == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "n"),
    [(bingo.tickets, 150_000), (bingo.strips, 25_000), (bingo.retry_pages, 20), (bingo.room, 20)],
)
def test_other_processes_give_the_same_results(process_pool, call, n):
    assert np.array_equal(call(n, seed=5, executor=process_pool), call(n, seed=5))


def test_a_million_strips_need_little_more_than_their_own_memory():
    bingo.strips(1)
    tracemalloc.start()
    try:
        bingo.strips(1_000_000, workers=1, progress=False)
        assert tracemalloc.get_traced_memory()[1] < 162e6 * 1.05
    finally:
        tracemalloc.stop()


def test_refusals():
    for make in (bingo.tickets, bingo.strips):
        with pytest.raises(InputError, match="of memory"):
            make(10**14)
        for n, options in [(-1, {}), (2.0, {}), (1, {"numbering": "us"}), (1, {"seed": -1})]:
            with pytest.raises(InputError):
                make(n, **options)
    with pytest.raises(InputError, match="'hints'"):
        bingo.tickets(1, method="best")
