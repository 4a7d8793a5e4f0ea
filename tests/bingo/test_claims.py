"""The article's claims, as the notebook judges them."""

import pytest

from puzzlelab import bingo
from puzzlelab.bingo import reference
from puzzlelab.lab.jit.random_streams import Stream


def test_a_card_takes_three_attempts_on_average():
    assert round(bingo.retry_law().mean) == 3
    assert bingo.retry_counts(100_000, seed=1)["attempts"].mean() == pytest.approx(3.26, abs=0.03)


def test_many_cards_are_right_first_time():
    assert bingo.retry_law().pmf(1) == pytest.approx(0.3675, abs=1e-4)


def test_a_worst_of_25_is_what_a_few_thousand_cards_give():
    law = bingo.retry_law()
    assert round(1 / law.tail(25)) == 3156
    assert law.expected_worst(1000) < 25 < law.expected_worst(3000)
    worst = bingo.retry_counts(600_000, seed=1)["attempts"].to_numpy().reshape(-1, 2000).max(axis=1)
    assert worst.mean() == pytest.approx(law.expected_worst(2000), abs=0.7)


def test_retrying_does_more_work_than_building_a_valid_card():
    table = bingo.compare_methods(100, seed=1)
    assert table["rows"].round(2).to_dict() == {
        "retry": 5.49,
        "restart": 8.16,
        "cells": 3,
        "hints": 3,
        "uniform": 3,
    }


class Recorded:
    """A random stream that remembers its last draw."""

    def __init__(self, card):
        self.stream = Stream(1, card)
        self.last = None

    def below(self, options):
        self.last = self.stream.below(options)
        return self.last


def test_retrying_needs_less_logic_in_that_only_its_rivals_steer_the_last_row():
    steered = {}
    for method in (reference.retry, reference.cells, reference.hints):
        last_rows = {}
        for card in range(300):
            rng = Recorded(card)
            layout = method(rng)
            assert reference.is_valid(layout)
            last_rows.setdefault(rng.last, set()).add(layout[-1])
        # Unless the rows above have a say, one outcome of the last draw means one row.
        steered[method.__name__] = any(len(rows) > 1 for rows in last_rows.values())
    assert steered == {"retry": False, "cells": True, "hints": True}


def test_retrying_collapses_for_a_page():
    assert round(1 / bingo.page_law().chance) == 80_682
    assert bingo.page_law().mean > 20_000 * bingo.retry_law().mean
    assert bingo.retry_pages(200, budget=1000, seed=1)["finished"].mean() < 0.05


def test_beyond_the_article_the_law_jumps_at_six_and_every_method_is_biased():
    law, table = bingo.retry_law(), bingo.compare_methods(100, seed=1)
    assert law.pmf(6) > law.pmf(5)
    assert table.loc["retry", "layout bias"] == pytest.approx(law.bias, rel=1e-12)
    assert table.loc["hints", "layout bias"] == pytest.approx(bingo.retry_law(None).bias, rel=1e-12)
    assert table.loc["restart", "ticket bias"] == pytest.approx(0.144, abs=5e-4)
    assert (table["ticket bias"].drop("uniform") > 0.14).all()


def test_five_retries_draw_the_fewest_rows_and_restarting_makes_the_fewest_attempts():
    laws = {retries: bingo.retry_law(retries) for retries in [*range(1, 20), None]}
    assert min(laws, key=lambda retries: laws[retries].mean_draws) == 5
    assert min(laws, key=lambda retries: laws[retries].mean) == 1
