"""The figures of runs that were kept as tables."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from puzzlelab import InputError, lab
from puzzlelab.show.tetromino import plot_convergence, plot_survival
from puzzlelab.tetromino import Rules, exact_lengths, heuristic, running_mean, simulate
from puzzlelab.tetromino.study import steady_tail, survival
from tests.tetromino.samples import IMMORTAL, MEDIUM, ONLY_O, STARTER

SMALL = Rules(width=4, height=5, ending="overflow")


def drawn(ax):
    bands = [path.vertices for band in ax.collections for path in band.get_paths()]
    return np.concatenate([*bands, *(line.get_xydata() for line in ax.lines)])


def lowest(field, piece, options):
    return min(options, key=lambda cells: max(y for _, y in cells))


@pytest.mark.parametrize(
    "size",
    [{"games": 200}, {"pieces": 40_000}, {"pieces": 5000}, {"games": 50, "max_pieces": 500}],
    ids=str,
)
def test_a_saved_table_draws_what_its_run_does(size, tmp_path):
    run = simulate(MEDIUM, seed=1, **size)
    lab.save_results(run.games, tmp_path / "games.csv")
    kept = lab.load_results(tmp_path / "games.csv")
    last = running_mean(kept).iloc[-1]
    assert (last["mean"], last["high"]) == pytest.approx((run.mean.value, run.mean.high))
    for plot in (plot_convergence, plot_survival):
        ours, theirs = (drawn(plot(each, ax=Figure().subplots())) for each in (run, kept))
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("player", "name"),
    [
        (STARTER, "starter"),
        (heuristic("dt20"), "dt20"),
        (STARTER[:5], "<Program of 5 patterns>"),
        (lowest, "lowest"),
    ],
    ids=range(4),
)
def test_a_saved_table_says_what_made_it(player, name, tmp_path):
    run = simulate(player, rules=Rules(width=5, height=6, dealer="bag"), games=5)
    lab.save_results(run.games, tmp_path / "games.csv")
    notes = lab.load_results(tmp_path / "games.csv").attrs
    assert notes["player"] == name
    again = simulate(player, rules=Rules(**notes["rules"]), games=5, seed=notes["seed"])
    assert again.games.equals(run.games)


def test_a_table_without_notes_is_a_lower_bound_if_a_game_is_unfinished():
    games = pd.DataFrame({"lines": [3, 1, 4, 1, 5, 900], "pieces": [9] * 5 + [999]})
    assert running_mean(games.assign(finished=True))["high"].max() < np.inf
    cut = running_mean(games.assign(finished=[True] * 5 + [False]))
    assert (cut["mean"].iloc[-1], cut["high"].min()) == (914 / 6, np.inf)


def test_games_can_go_across():
    ax = plot_convergence(simulate(STARTER, games=70, seed=1), x="games", ax=Figure().subplots())
    assert (ax.get_xlabel(), ax.lines[0].get_xdata()[-1]) == ("games played", 70)


def test_the_survival_band_is_clopper_and_pearsons():
    for row in survival(simulate(STARTER, games=40, seed=1).games).itertuples():
        ends = stats.binomtest(round(40 * row.share), 40).proportion_ci()
        assert (row.low, row.high) == pytest.approx(ends)


def test_the_steady_risk_follows_an_exact_tail():
    player = heuristic("dellacherie")
    longer = exact_lengths(player, rules=SMALL)["longer"]
    tail = steady_tail(simulate(player, rules=SMALL, games=50_000, seed=1).games)
    share = np.exp(np.interp(40, tail["lines"], np.log(tail["share"])))
    assert share == pytest.approx(longer[39], rel=0.1)


def test_games_that_never_end_have_no_steady_risk():
    run = simulate(IMMORTAL, rules=ONLY_O, games=5, max_pieces=100, seed=1)
    ax = plot_survival(run, steady_risk=True, ax=Figure().subplots())
    assert [len(line.get_xdata()) for line in ax.lines] == [2, 0]


def test_two_figures_fit_a_journals_page_side_by_side():
    runs = {
        "medium": simulate(MEDIUM, games=3000, seed=1),
        "b": simulate(STARTER, games=99, seed=1),
    }
    figure = Figure((7, 2.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot_convergence(runs, ax=left)
    plot_survival(runs, steady_risk=True, ax=right)
    figure.draw_without_rendering()
    assert [text.get_text() for text in right.get_legend().get_texts()].count("a steady risk") == 1
    for ax in (left, right):
        assert ax.yaxis.label.get_window_extent().height < ax.bbox.height
        ticks = [label.get_window_extent() for label in ax.get_xticklabels()]
        assert all(tick.count_overlaps(ticks) == 1 for tick in ticks)


@pytest.mark.parametrize(
    "bad",
    [
        {"x": "lines"},
        {"run": pd.DataFrame({"lines": [1] * 9})},
        {"run": pd.DataFrame({"lines": [1, np.nan] * 9, "pieces": 5, "finished": True})},
    ],
    ids=range(3),
)
def test_other_tables_and_axes_are_refused(bad):
    with pytest.raises(InputError):
        plot_convergence(**{"run": simulate(STARTER, games=9, seed=1)} | bad)
