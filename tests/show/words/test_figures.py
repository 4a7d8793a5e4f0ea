from itertools import combinations

import pandas as pd
import pytest
from matplotlib.figure import Figure

from puzzlelab import InputError, show, words

TABLE = pd.DataFrame(
    {
        "kind": ["packed", "dawg", "trie", "set", "$mine$"],
        "bytes": [1e5, 6e5, 6.2e5, 8e6, 8e6],
        "ns": [2e3, 90, 95, 200, 205],
    }
).assign(input="str", workload="words", size=9)


def test_the_frontiers_labels_keep_apart():
    ax = show.words.frontier(TABLE, budget=1e6, ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts if text.get_weight() == "bold"] == [
        "packed",
        "dawg",
    ]
    assert not any(
        a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(ax.texts, 2)
    )


def test_the_frontier_compares_like_with_like():
    with pytest.raises(InputError, match="rows of one input"):
        show.words.frontier(pd.concat([TABLE, TABLE.assign(input="encoded")]))


def test_one_word_is_singular(no_pixels):
    assert "trie: 1 word in" in show.words.structure_explorer("ox").status.text
    assert "1 word in" in repr(words.build(["ox"]))
    ax = show.words.frontier(TABLE.assign(size=1), ax=Figure().subplots())
    assert ax.get_title("left").startswith("1 word;")
