"""The article's claims, as the notebooks judge them."""

import math
from pathlib import Path

import nbformat
import numpy as np
import pytest

from puzzlelab import tetromino
from puzzlelab.tetromino import Rules, simulate
from tests.tetromino.samples import IMMORTAL, MEDIUM


def runs(pieces, count):
    return [simulate(MEDIUM, pieces=pieces, seed=pieces + seed, workers=1) for seed in range(count)]


def test_runs_of_50000_pieces_scatter_by_10_and_a_quarter_of_the_pieces_doubles_that():
    assert np.std([run.mean.value for run in runs(50_000, 150)]) == pytest.approx(10.2, rel=0.15)
    assert np.std([run.mean.value for run in runs(12_500, 150)]) == pytest.approx(20.4, rel=0.15)


def test_one_percent_takes_eight_million_pieces():
    run = simulate(MEDIUM, precision=0.01, seed=1)
    assert run.pieces == pytest.approx(8.2e6, rel=0.05)
    assert run.games["lines"].std() / run.mean.value == pytest.approx(0.70, abs=0.02)


def test_counting_the_unfinished_games_lines_inflates_a_short_run():
    means = [run.games["lines"].sum() / max(run.mean.n, 1) for run in runs(2000, 2000)]
    assert np.mean(means) / 155.8 == pytest.approx(1.22, abs=0.06)


def test_the_mean_exists_when_s_and_z_are_dealt_and_need_not_otherwise():
    assert (
        tetromino.optimal_mean(rules=Rules(width=6, height=4, pieces="SZ", ending="overflow")) < 5
    )
    assert (
        tetromino.optimal_mean(rules=Rules(width=6, height=4, pieces="S", ending="overflow"))
        == math.inf
    )
    assert tetromino.exact_mean(IMMORTAL, rules=Rules(pieces="O")) == math.inf


@pytest.fixture
def article():
    """The article's algorithm as the notebook writes it, and the searches that it makes in some real moves."""
    cells = nbformat.read(
        Path(__file__).parents[2] / "notebooks/01_tetromino.ipynb", as_version=4
    ).cells
    names = {
        "np": np,
        "register_jitable": lambda function: function,
        "tetromino": tetromino,
        "medium": MEDIUM,
    }
    names["run"] = simulate(MEDIUM, games=5, seed=1)
    for mark in ("def fits(", "searches, filterings, drops =", "def hoisted("):
        exec(next(cell.source for cell in cells if mark in cell.source), names)
    return names


def test_matching_is_most_of_the_work_and_dropping_next_to_none(article):
    tried = sum(
        np.prod(np.subtract(grid.shape, picture.shape) + 1) for grid, picture in article["searches"]
    )
    sifted = sum(len(regions) for _, regions in article["filterings"])
    assert tried > 10 * sifted > 20 * len(article["drops"])


def test_the_hoisted_bound_as_printed_misses_most_regions(article):
    searches, hoisted = article["searches"][:100], article["hoisted"]
    found = [hoisted(*search) for search in searches]
    assert found == [article["in_the_loop"](*search) for search in searches]
    assert sum(hoisted(*search, as_printed=True) for search in searches) < sum(found) / 5
