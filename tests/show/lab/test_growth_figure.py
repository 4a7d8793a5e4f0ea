import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from puzzlelab import InputError, lab, show

SIZES = np.array([10, 20, 40, 80, 160, 320])
PAIRS = pd.DataFrame({"variant": "pairs", "size": SIZES, "seconds": 3.0 * SIZES**2 + 500})


def drawn(table, **options):
    ax = show.lab.plot_growth(table, ax=Figure().subplots(), **options)
    ax.figure.draw_without_rendering()
    return ax


def test_it_draws_the_measurements_the_law_and_the_band():
    ax = drawn(PAIRS, to=1000)
    dots, fitted, beyond = ax.lines
    assert dots.get_xydata().tolist() == PAIRS[["size", "seconds"]].to_numpy().tolist()
    for line, ends in [(fitted, [10, 320]), (beyond, [320, 1000])]:
        x, y = line.get_data()
        assert x[[0, -1]] == pytest.approx(ends)
        assert y == pytest.approx(3 * x**2 + 500, rel=0.01)
    assert [text.get_text() for text in ax.texts] == ["pairs: polynomial\n3·n² + 500"]
    expected = lab.fit_growth(SIZES, PAIRS["seconds"]).predict(1000, interval=True)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert [y[x == 1000].min(), y.max()] == pytest.approx([expected.low, expected.high])


def test_an_undecided_fit_draws_each_open_law():
    table = pd.DataFrame({"n": [100, 140, 200, 280, 400], "time": [100, 152, 205, 310, 440]})
    growth = lab.fit_growth(table["n"], table["time"])
    ax = drawn(table)
    assert len(growth.candidates) > 1
    assert [text.get_text().split("?")[0] for text in ax.texts] == [
        f"time: {law}" for law in growth.candidates
    ]
    assert not ax.collections


def test_zeros_gaps_and_too_few_sizes_do_not_stop_the_rest():
    others = pd.DataFrame(
        {"variant": ["$x^$", "few", "few", "few", "none"], "size": [5, 0, 5, 9, 5]}
    ).assign(seconds=[1, 1, 2, 3, np.nan])
    labels = [text.get_text().split("\n")[0] for text in drawn(pd.concat([others, PAIRS])).texts]
    assert labels == [
        r"\$x^\$: one size, so no fit",
        "few: no law is ruled out",
        "pairs: polynomial",
    ]


@pytest.mark.filterwarnings("error")
def test_a_law_that_overflows_leaves_the_figure():
    ax = drawn(pd.DataFrame({"n": range(2, 10), "calls": 3 ** np.arange(2, 10)}), to=1e6)
    assert 1e100 < ax.get_ylim()[1] < 1e120


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAIRS, {"to": -1}, "to must be"),
        (PAIRS, {"x": "variant", "by": None}, "must hold sizes"),
        (PAIRS, {"y": "steps"}, "no column 'steps'"),
        (PAIRS.assign(seconds=0), {}, "above zero"),
        (PAIRS[:0], {}, "no rows"),
    ],
)
def test_bad_input_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        drawn(table, **options)
