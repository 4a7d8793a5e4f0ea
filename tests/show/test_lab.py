import ipywidgets
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from puzzlelab import InputError, lab, show

RACE = pd.DataFrame(
    [
        (name, n, lap, cost * n * (1 + lap / 10))
        for name, cost in [("$x^$", 1), ("b", 4)]
        for n in (1, 100)
        for lap in range(3)
    ],
    columns=["variant", "size", "repeat", "seconds"],
)


def plotted(table, *y, **options):
    ax = show.lab.plot_race(table, *y, ax=Figure().subplots(), **options)
    ax.figure.draw_without_rendering()
    return ax


def control(widget, description):
    if getattr(widget, "description", None) == description:
        return widget
    return next(
        filter(None, (control(child, description) for child in getattr(widget, "children", ()))),
        None,
    )


def test_lines_are_medians_or_multiples_of_the_baseline():
    ax = plotted(RACE)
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


def test_the_explorer_draws_every_task_of_the_shipped_run():
    explorer = show.lab.explorer()
    for puzzle, task in lab.load_results("bench")[["puzzle", "task"]].drop_duplicates().to_numpy():
        control(explorer, "Puzzle").value = puzzle
        control(explorer, "Task").value = task
        assert not explorer._status.failed, explorer._status.text
        assert f"{puzzle}: {task}" in map(
            explorer._picture.figure.axes[0].get_title, ["left", "center"]
        )


def test_every_choice_of_axes_gives_a_figure_or_a_reason():
    table = lab.sweep(
        lambda n, who: {"won": n > 1, "path": [n], "score": n - 2}, {"n": [1, 2], "who": ["a", "b"]}
    )
    explorer = show.lab.explorer(table)
    for name in ("Across", "Up", "Lines", "Scale up", "Relative to"):
        menu = control(explorer, name)
        assert isinstance(menu, ipywidgets.Dropdown)
        for index in [*range(len(menu.options)), 0]:
            menu.index = index
            assert "Traceback" not in explorer._status.text
    assert not explorer._status.failed


def test_saving_a_figure_never_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "figure.svg").write_text("mine")
    control(show.lab.explorer(RACE), "Save SVG").click()
    assert (tmp_path / "figure.svg").read_text() == "mine"
    assert "<svg" in (tmp_path / "figure-2.svg").read_text("utf-8")


def drawn(explorer):
    assert not explorer._status.failed, explorer._status.text
    return explorer._picture.figure.axes[0]


def test_a_sweep_opens_with_its_amount_across_and_a_menu_for_a_third_parameter():
    grid = {"who": ["a", "bb"], "scale": [1, 100], "n": [1, 2, 3]}
    table = lab.sweep(lambda who, scale, n: len(who) * scale * n, grid)
    explorer = show.lab.explorer({"race": RACE.assign(who="x"), "sweep": table})
    control(explorer, "Across").value = "who"
    control(explorer, "Results").value = "sweep"
    assert [control(explorer, name).value for name in ("Across", "Up", "Lines")] == [
        "n",
        "value",
        "who",
    ]
    assert [list(line.get_ydata()) for line in drawn(explorer).lines] == [[1, 2, 3], [2, 4, 6]]
    control(explorer, "scale").index = 1
    assert list(drawn(explorer).lines[0].get_ydata()) == [100, 200, 300]
    assert "scale = 100" in map(drawn(explorer).get_title, ["left", "center"])
    control(explorer, "Lines").value = "scale"
    assert control(explorer, "who") and not control(explorer, "scale")


def test_a_sweep_of_estimates_is_one_line_with_their_intervals():
    highs = {1: 4, 2: 9, None: np.inf}
    table = lab.sweep(lambda depth: {"mean": lab.Estimate(3, 2, highs[depth], 9)}, {"depth": highs})
    explorer = show.lab.explorer(table)
    assert [label for label, _ in control(explorer, "Up").options] == ["mean"]
    for ax in (drawn(explorer), plotted(table, "mean", x="depth", by=None)):
        bars = [segment[:, 1].tolist() for segment in ax.collections[1].get_segments()]
        assert bars[:2] == [[2, 4], [2, 9]]
        assert bars[2][1] == pytest.approx(ax.get_ylim()[1])
        assert (len(ax.lines), ax.get_xticklabels()[2].get_text()) == (1, "None")


@pytest.mark.parametrize(
    ("typed", "saved"), [("x.PNG", "x.PNG"), ("x.SVG", "x.png"), ("v1.2", "v1.2.png")]
)
def test_a_figures_suffix_may_be_in_capitals(typed, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = show.lab.explorer(RACE)
    control(explorer, "Figure name").value = typed
    control(explorer, "Save PNG").click()
    assert [path.name for path in tmp_path.iterdir()] == [saved]


@pytest.mark.filterwarnings("error:Glyph")
def test_no_script_is_drawn_as_boxes():
    grid = {"骰": ["一", "二"], "色": ["红", "蓝"], "面": ["六", "八"]}
    explorer = show.lab.explorer(lab.sweep(lambda **point: {"分": 1}, grid))
    assert len(drawn(explorer).lines) == 2
