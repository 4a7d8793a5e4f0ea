import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from puzzlelab import InputError, lab, show
from tests.show.lab.races import RACE, plotted


def test_lines_are_medians_or_multiples_of_the_baseline():
    ax = plotted(RACE)
    ax.figure.draw_without_rendering()  # a name is not read as mathematics
    assert np.allclose([line.get_ydata() for line in ax.lines], [[1.1, 110], [4.4, 440]])
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    ax = plotted(RACE.assign(unit="beans"), baseline="b", log_x=False)
    assert np.allclose([line.get_ydata() for line in ax.lines], [[0.25, 0.25], [1, 1]])
    assert (ax.get_xscale(), ax.get_xlabel()) == ("linear", "beans")


@pytest.mark.parametrize("name", ["n", "value", "low", "place"])
def test_a_column_may_have_the_name_of_a_statistic(name):
    for ax in (
        plotted(RACE.rename(columns={"size": name}), x=name),
        plotted(RACE.rename(columns={"variant": name}), by=name),
    ):
        assert np.allclose([line.get_xydata() for line in ax.lines][1], [[1, 4.4], [100, 440]])


def test_races_of_different_tasks_are_not_mixed():
    with pytest.raises(InputError, match="several tasks"):
        plotted(pd.concat([RACE.assign(task="a"), RACE.assign(task="b")]))


@pytest.mark.parametrize(
    ("column", "tick"), [("seconds", "2 s"), ("milliseconds", "2"), ("megabytes", "2")]
)
def test_only_seconds_and_bytes_are_ticked_as_such(column, tick):
    ax = plotted(RACE.rename(columns={"seconds": column}), column)
    assert ax.yaxis.get_major_formatter()(2) == tick


def test_a_sweep_plots_without_naming_its_columns():
    table = lab.sweep(lambda depth: depth**2, {"depth": [1, 2, 3]}, repeats=2)
    for ax in (plotted(table), plotted(table, "value", x="depth")):
        assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 1], [2, 4], [3, 9]]]
    table = lab.sweep(lambda who, n: len(who) * n, {"who": ["a", "bb"], "n": [1, 2]})
    assert [list(line.get_ydata()) for line in plotted(table).lines] == [[1, 2], [2, 4]]


def test_a_plain_tables_third_parameter_is_not_pooled():
    rows = [(a, b, n, n / 7 + b) for a in "xy" for b in (1, 8) for n in (1, 2, 3)]
    with pytest.raises(InputError, match="differ in 'threads'"):
        plotted(pd.DataFrame(rows, columns=["method", "threads", "n", "time"]))


def label_heights(ax):
    """Each visible label's bottom and top, in pixels."""
    ax.figure.draw_without_rendering()
    shown = [text for text in ax.texts if text.get_visible()]
    return {text.get_text(): Text.get_window_extent(text).intervaly for text in shown}


@pytest.mark.parametrize(
    "change",
    [
        lambda ax: ax.plot([1, 100], [1, 1e15]),
        lambda ax: ax.set(yscale="linear", ylim=(-500, 500)),
        lambda ax: ax.invert_yaxis(),
    ],
)
def test_labels_follow_their_lines_when_the_axes_change(change):
    ax = plotted(RACE.replace({"$x^$": "a"}))
    label_heights(ax)
    change(ax)
    heights = label_heights(ax)
    for line in ax.lines[:2]:
        end = ax.transData.transform(line.get_xydata()[-1])[1]
        assert heights[line.get_label()].mean() == pytest.approx(end, abs=8)


def test_labels_step_just_clear_of_their_lines_when_a_longer_one_is_added():
    ax = plotted(RACE.replace({"$x^$": "a"}))
    label_heights(ax)
    ax.plot([1, 1000], [1, 1e15])
    heights = label_heights(ax)
    for line in ax.lines[:2]:
        end = ax.transData.transform(line.get_xydata()[-1])[1]
        bottom, top = heights[line.get_label()]
        assert (bottom + top) / 2 == pytest.approx(end, abs=top - bottom)


def test_a_line_that_ends_early_is_named_beside_its_end_clear_of_the_others():
    lengths = {"slowest": 4, "slower": 4, "slow": 6, "quick": 9}
    rows = [
        (name, size, 10.0 ** (size * 4 / last) / (1 + at))
        for at, (name, last) in enumerate(lengths.items())
        for size in range(1, last + 1)
    ]
    ax = plotted(pd.DataFrame(rows, columns=["variant", "size", "seconds"]))
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    paths = [ax.transData.transform_path(line.get_path()) for line in ax.lines]
    for box, path in zip(boxes, paths, strict=True):
        assert box.padded(0.07 * ax.bbox.width).contains(*path.vertices[-1])
        assert box.count_overlaps(boxes) == 1
        assert not any(each.intersects_bbox(box, filled=False) for each in paths)


def test_labels_of_two_plots_keep_apart_and_a_line_out_of_view_has_none():
    ax = plotted(RACE.replace({"$x^$": "a"}))
    show.lab.plot_race(RACE[RACE["variant"] == "b"].assign(variant="c"), ax=ax)
    heights = label_heights(ax)
    assert heights["b"][1] <= heights["c"][0]
    ax.set_ylim(200, 1000)
    assert set(label_heights(ax)) == {"b", "c"}


def notes(ax):
    return " ".join(text.get_text() for text in ax.texts)


def test_zeros_are_drawn_unless_a_log_axis_is_asked_for_and_then_they_are_counted():
    table = pd.DataFrame(
        {"variant": [*"aaabb"], "size": [0, 10, 1000, 10, 1000], "swaps": [1, 50, 9000, 0, 0]}
    )
    ax = plotted(table)
    assert [list(line.get_ydata()) for line in ax.lines] == [[1, 50, 9000], [0, 0]]
    assert (ax.get_xscale(), ax.get_yscale()) == ("linear", "linear")
    assert "Rows" not in notes(ax)
    assert "no place on these axes: 2" in notes(plotted(table, log_y=True))
    assert "no place on these axes: 2" in notes(plotted(table.replace({"swaps": {0: np.inf}})))


def test_no_constant_is_chosen():
    table = pd.DataFrame({"threads": 1, "samples": 5, "length": [1, 2, 3], "work": [2.5, 4, 9]})
    assert plotted(table).lines[0].get_xydata().tolist() == [[1, 2.5], [2, 4], [3, 9]]
    table = lab.sweep(lambda n: {"tries": 5, "hits": n * n}, {"n": [1, 2, 3]})
    assert plotted(table).get_ylabel() == "hits"


def test_times_that_were_scaled_up_are_hollow_and_explained():
    is_sampled = RACE["variant"].eq("b") & RACE["size"].eq(100)
    ax = plotted(RACE.assign(share=np.where(is_sampled, 0.01, 1)))
    assert np.allclose(ax.collections[-1].get_offsets(), [[100, 440]])
    assert "scaled up" in notes(ax)
    assert "scaled up" not in notes(plotted(RACE.assign(share=1)))


def test_hits_are_averaged_in_a_figure_of_a_journals_size():
    rows = [(name, n, hit) for name in ("plain", "ours") for n in (5, 50) for hit in (0, 1, 1, 1)]
    table = pd.DataFrame(rows, columns=["variant", "size", "hits"])
    figure = Figure((7, 2.8), layout="constrained")
    ax = show.lab.plot_race(table, "hits", centre="mean", ax=figure.subplots())
    assert [list(line.get_ydata()) for line in ax.lines] == [[0.75, 0.75]] * 2
    figure.draw_without_rendering()
    box = ax.get_tightbbox()
    assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
    assert ax.bbox.height > 0.7 * figure.bbox.height
