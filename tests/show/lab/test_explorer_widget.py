import numpy as np
import pytest

from puzzlelab import lab, show
from tests.show.lab.races import RACE, plotted


def control(widget, description):
    if getattr(widget, "description", None) == description:
        return widget
    return next(
        filter(None, (control(child, description) for child in getattr(widget, "children", ()))),
        None,
    )


@pytest.mark.slow
def test_the_explorer_draws_every_task_of_the_shipped_run():
    explorer = show.lab.explorer()
    for puzzle, task in lab.load_results("bench")[["puzzle", "task"]].drop_duplicates().to_numpy():
        control(explorer, "Puzzle").value = puzzle
        control(explorer, "Task").value = task
        assert not explorer.status.failed, explorer.status.text
        assert f"{puzzle}: {task}" in map(
            explorer.picture.figure.axes[0].get_title, ["left", "center"]
        )


def test_every_choice_of_axes_gives_a_figure_or_a_reason(no_pixels):
    table = lab.sweep(
        lambda n, who: {"won": n > 1, "path": [n], "score": n - 2}, {"n": [1, 2], "who": ["a", "b"]}
    )
    explorer = show.lab.explorer(table)
    for name in ("Across", "Up", "Lines", "Scale up", "Relative to"):
        menu = control(explorer, name)
        assert menu.kind == "menu"
        for option in [*menu.options, menu.options[0]]:
            menu.value = option
            assert "Traceback" not in explorer.status.text
    assert not explorer.status.failed


def test_saving_a_figure_never_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "figure.svg").write_text("mine")
    control(show.lab.explorer(RACE), "Save SVG").click()
    assert (tmp_path / "figure.svg").read_text() == "mine"
    assert "<svg" in (tmp_path / "figure-2.svg").read_text("utf-8")


def drawn(explorer):
    assert not explorer.status.failed, explorer.status.text
    return explorer.picture.figure.axes[0]


def test_a_sweep_opens_with_its_amount_across_and_a_menu_for_a_third_parameter(no_pixels):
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
    control(explorer, "scale").value = "100"
    assert list(drawn(explorer).lines[0].get_ydata()) == [100, 200, 300]
    assert "scale = 100" in map(drawn(explorer).get_title, ["left", "center"])
    control(explorer, "Lines").value = "scale"
    assert control(explorer, "who") and not control(explorer, "scale")


def test_a_sweep_of_estimates_is_one_line_with_their_intervals():
    highs = {1: 4, 2: 9, None: np.inf}
    table = lab.sweep(lambda depth: {"mean": lab.Estimate(3, 2, highs[depth], 9)}, {"depth": highs})
    explorer = show.lab.explorer(table)
    assert control(explorer, "Up").options == ["mean"]
    for ax in (drawn(explorer), plotted(table, "mean", x="depth", by=None)):
        bars = [segment[:, 1].tolist() for segment in ax.collections[1].get_segments()]
        assert bars[:2] == [[2, 4], [2, 9]]
        assert bars[2][1] == pytest.approx(ax.get_ylim()[1])
        assert (len(ax.lines), ax.get_xticklabels()[2].get_text()) == (1, "None")


@pytest.mark.parametrize(
    ("typed", "saved"), [("x.PNG", "x.PNG"), ("x.SVG", "x.png"), ("v1.2", "v1.2.png")]
)
def test_a_figures_suffix_may_be_in_capitals(typed, saved, tmp_path, monkeypatch, no_pixels):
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


def test_the_explorer_opens_on_the_shipped_run_and_hides_a_figure_that_no_longer_fits(no_pixels):
    explorer = show.lab.explorer()
    assert drawn(explorer).get_title("left").startswith(control(explorer, "Puzzle").value)
    explorer = show.lab.explorer(RACE[RACE["variant"] == "b"])
    control(explorer, "b").value = False
    assert explorer.status.text == "tick at least one line"
    assert explorer.picture.widget.layout.display == "none"


def test_an_empty_task_column_gives_no_title(no_pixels):
    assert drawn(show.lab.explorer(RACE.assign(task=None))).get_title("left") == ""
