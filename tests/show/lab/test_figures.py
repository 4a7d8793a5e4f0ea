import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError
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
