import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from puzzlelab import InputError, bingo, lab, show


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_curve_and_the_bars_are_the_law_and_the_counts(ax):
    law, counts = bingo.retry_law(), bingo.retry_counts(1000, seed=1)
    assert show.bingo.attempts(law, counts, ax=ax) is ax
    x, y = ax.lines[0].get_data()
    assert y == pytest.approx(law.pmf(x))
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(
        [(counts["attempts"] == n).mean() for n in x]
    )


@pytest.mark.parametrize(
    "law", [None, 0.2, stats.nbinom(2, 0.5, loc=1), stats.zipf(1.5), bingo.retry_law()]
)
def test_anybodys_sampler_is_drawn_beside_any_law(law):
    tries = lab.retries(lambda rng: rng.random() < 0.3, 400, seed=1)
    twin = law if hasattr(law, "pmf") else stats.geom(law or tries.chance.value)
    for arguments in [(law, tries), (tries, law)]:
        ax = show.lab.attempts(*arguments, ax=Figure().subplots())
        x, y = ax.lines[0].get_data()
        step = round(x[1] - x[0])
        first_bin = np.arange(1, step + 1)
        assert y[0] == pytest.approx(twin.pmf(first_bin).mean())
        assert y[1] == pytest.approx(twin.pmf(first_bin + step).mean())
        assert ax.patches[0].get_height() == pytest.approx((tries.counts <= step).mean() / step)


def test_counts_far_beyond_the_law_are_still_in_view(ax):
    tries = lab.retries(lambda rng: rng.random() < 0.01, 100, seed=1)
    assert show.bingo.attempts(0.9, tries, ax=ax).get_xlim()[1] > np.median(tries.counts)


def test_a_large_mean_is_written_out(ax):
    show.bingo.attempts(bingo.retry_law(20, bingo.Shape(8, 20, 3)), ax=ax)
    assert ax.lines[1].get_label() == "mean, 259,498.5"


def test_each_attempt_is_labelled(ax):
    trace = bingo.rollbacks(seed=3)
    labels = [text.get_text() for text in show.bingo.rollbacks(trace, ax=ax).texts]
    assert (len(labels), labels[-1]) == (len(trace), f"{len(trace)}: valid")


def test_wrong_arguments_are_refused(ax):
    law, counts = bingo.retry_law(), bingo.retry_counts(5)
    for draw, arguments in [
        ("attempts", [counts]),
        ("attempts", [law, law]),
        ("attempts", [1.5]),
        ("attempts", [stats.geom]),
        ("attempts", [stats.norm(3)]),
        ("attempts", [lab.Retries(counts["attempts"].to_numpy()[:0], 9, 1)]),
        ("rollbacks", [counts]),
    ]:
        with pytest.raises(InputError):
            getattr(show.bingo, draw)(*arguments, ax=ax)
    with pytest.raises(InputError, match="from 1 to 24"):
        show.bingo.cards(bingo.strips(5), ax=ax)


def test_code_is_shown_as_text():
    assert "needed &lt;= r" in show.bingo.methods_code().data


def test_the_sliders_redraw_or_say_why_not():
    panel = show.bingo.law_explorer()
    assert "3.259807" in panel.status.text
    for slider, value, words in [
        (panel.sliders[3], "no limit", "3.85873"),
        (panel.sliders[0], "1", "no valid"),
        (panel.sliders[0], "2", "2×9×5"),
    ]:
        slider.value = value
        panel.background.wait()
        assert words in panel.status.text
        assert (
            (panel.picture.widget.layout.display == "none") == panel.status.failed == (value == "1")
        )


def test_one_of_a_thing_is_singular(no_pixels):
    panel = show.bingo.law_explorer()
    panel.sliders[1].value, panel.sliders[0].value = "5", "1"
    panel.background.wait()
    assert "1,000 cards: 1 attempt." in panel.status.text
    assert ": 1 attempt on average. Rows drawn: 1.\n" in panel.status.text
