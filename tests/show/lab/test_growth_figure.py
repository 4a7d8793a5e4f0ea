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
    assert [text.get_text() for text in ax.texts] == ["pairs: O(n²)"]
    expected = lab.fit_growth(SIZES, PAIRS["seconds"]).predict(1000, interval=True)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert [y[x == 1000].min(), y.max()] == pytest.approx([expected.low, expected.high])


def test_a_label_has_a_question_mark_while_other_orders_are_open():
    table = pd.DataFrame({"n": [100, 140, 200, 280, 400], "time": [100, 152, 205, 310, 440]})
    orders = lab.fit_growth(table["n"], table["time"]).orders
    assert len(orders) > 1
    assert [text.get_text() for text in drawn(table).texts] == [f"time: O({orders[0]})?"]


def test_costs_that_fall_get_no_curve():
    ax = drawn(PAIRS.assign(seconds=1 / SIZES))
    assert [text.get_text() for text in ax.texts] == ["pairs: the costs fall, so no law fits"]
    assert len(ax.lines) == 1


def test_by_default_the_measurements_fill_most_of_the_figure():
    rows = [("loop", n, 2 * n) for n in 2 ** np.arange(2, 12)]
    rows += [("recursion", n, 1.618**n) for n in range(4, 26, 3)]
    table = pd.DataFrame(rows, columns=["variant", "size", "steps"])
    ax = drawn(table)
    places = (ax.transScale + ax.transLimits).transform(table[["size", "steps"]].to_numpy())
    assert np.ptp(places, axis=0).min() > 0.6
    assert ax.get_xlim()[1] > 2 * table["size"].max()
    assert len(drawn(PAIRS, to=SIZES[-1]).lines) == 2


def test_two_sizes_get_a_line_for_each_value_of_the_second():
    def nested(pair):
        return sum(1 for _ in range(pair[0]) for _ in range(pair[1]))

    grid = {"n": [4, 8, 16, 32], "m": [5, 10, 20, 40]}
    race = lab.race({"nested": nested}, grid, lambda n, m: (n, m), steps=True, repeats=1)
    labels = ["nested: O(n·m)\nm = 40", "m = 20", "m = 10", "m = 5"]
    ax = drawn(race, y="steps")
    assert [text.get_text() for text in ax.texts] == labels
    dots, fitted = ax.lines[:2]
    assert fitted.get_xydata()[[0, -1]] == pytest.approx(dots.get_xydata()[[0, -1]], rel=0.02)
    turned = drawn(race[["n", "m", "steps"]], x=["m", "n"])
    assert (turned.get_xlabel(), turned.texts[0].get_text()) == ("m", "steps: O(m·n)\nn = 32")


def test_zeros_gaps_and_too_few_sizes_do_not_stop_the_rest():
    others = pd.DataFrame(
        {"variant": ["$x^$", "few", "few", "few", "none"], "size": [5, 0, 5, 9, 5]}
    ).assign(seconds=[1, 1, 2, 3, np.nan])
    labels = [text.get_text().split("\n")[0] for text in drawn(pd.concat([others, PAIRS])).texts]
    assert labels == [
        r"\$x^\$: too few sizes",
        "few: O(n)?",
        "pairs: O(n²)",
    ]


@pytest.mark.filterwarnings("error")
def test_a_law_that_overflows_leaves_the_figure():
    ax = drawn(pd.DataFrame({"n": range(2, 10), "calls": 3 ** np.arange(2, 10)}), to=1e6)
    assert 1e80 < ax.get_ylim()[1] < 1e120


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAIRS, {"to": -1}, "to must be"),
        (PAIRS, {"x": "variant", "by": None}, "must hold sizes"),
        (PAIRS, {"x": ["size", "m"]}, "no column 'm'"),
        (PAIRS, {"x": []}, "columns in x"),
        (PAIRS, {"y": "steps"}, "no column 'steps'"),
        (PAIRS.assign(seconds=0), {}, "above zero"),
        (PAIRS[:0], {}, "no rows"),
    ],
)
def test_bad_input_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        drawn(table, **options)
