import numpy as np
import pytest
from matplotlib.figure import Figure

from puzzlelab import InputError, arithmetic, show


def test_the_tree_counts_what_the_sorted_memo_does():
    ax = show.arithmetic.search_tree([3, 4, 6], 42, ax=Figure().subplots())
    states = arithmetic.count_work([3, 4, 6], "sorted-memo").states
    assert f"61 hands, but only {states} different" in ax.get_title("left") + ax.get_title()
    assert {"3, 4, 6", "6, 7", "42", "−1"} <= {text.get_text() for text in ax.texts}


@pytest.mark.parametrize("numbers", [[1, 2], [1, 2, 3, 4], [1, 2, 100]])
def test_other_trees_are_refused(numbers):
    with pytest.raises(InputError):
        show.arithmetic.search_tree(numbers)


@pytest.mark.parametrize("targets", [range(100, 1000), range(24, 25), range(5, 116, 3)])
def test_the_map_has_a_cell_for_each_target(targets):
    table = arithmetic.census(arithmetic.Rules(dealt=3, targets=targets))
    cells = show.arithmetic.census_map(table, ax=Figure().subplots()).images[0].get_array()
    assert np.allclose(cells.compressed(), table.mean())
    with pytest.raises(InputError, match="census"):
        show.arithmetic.census_map(table.iloc[:0])


def test_one_of_a_thing_is_singular():
    assert "with 1 number." in str(arithmetic.reach([5], 5))
    with pytest.raises(InputError, match=r"^1 number cannot be dealt from 0 tiles"):
        arithmetic.census(arithmetic.Rules(dealt=1, tiles=()))
    with pytest.raises(InputError, match=r"from 1 tile$"):
        arithmetic.census(arithmetic.Rules(tiles=(1,)))
    table = arithmetic.census(arithmetic.Rules(dealt=2, tiles=(1, 2), targets=range(1, 4)))
    ax = show.arithmetic.census_map(table, ax=Figure().subplots())
    assert "of 1 hand can" in ax.get_title("left") + ax.get_title()
