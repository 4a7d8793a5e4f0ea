import random
import warnings
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.figure import Figure

from puzzlelab import InputError, show, words
from puzzlelab.show.lettering import lettering
from puzzlelab.show.words.array_tables import ARRAY_TABLES
from puzzlelab.show.words.graphs import GRAPHS, RUN, LookUp
from puzzlelab.show.words.structures import INCHES, LIT
from puzzlelab.words.coding.alphabet import Alphabet

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
FEW = ["bar", "bars", "bat", "bats", "cab", "car", "cars", "cat", "cats"]


def look_up(kind, held, query):
    held = sorted(held)
    return LookUp(words.build(held, kind).tables, held, Alphabet.of(held).letters, query)


def array_table(kind, held, query):
    return ARRAY_TABLES[kind](look_up(kind, held, query))


@pytest.mark.parametrize(
    ("kind", "read"),
    [
        ("scan", "b b b b c a b c a r"),
        ("two-letter", "ca cab car"),
        ("sparse", "2 8 10•"),
        ("bitmap", "1 1 1 8 1 9"),
        ("louds", "110 0 1 c 10 5 4 a 1110 10 7 r•"),
        ("direct", "1"),
    ],
)
def test_the_cells_that_a_look_up_reads(kind, read):
    _, rows, lit = array_table(kind, FEW, "car")
    assert " ".join(rows[row][column] for row, column in sorted(lit)) == read


@given(
    st.sets(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=8),
    st.text("abcd", max_size=5),
)
def test_array_tables_show_the_real_words_and_paths(held, query):
    held = sorted(held)
    for kind in ARRAY_TABLES:
        _, rows, lit = array_table(kind, held, query)
        assert all(column < len(rows[row]) for row, column in lit)
    assert [text for _, text, bit in array_table("direct", held, query).rows if bit == "1"] == held
    _, rows, lit = array_table("double-array", held, held[0])
    assert sorted(rows[row][1] for row, column in lit if column == 1) == sorted(held[0])


@pytest.mark.parametrize("kind", words.KINDS)
def test_every_kind_is_drawn_with_its_verdict(kind):
    ax = show.words.structure([*FEW, "$^$"], kind, "cars", ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert ax.get_title("left") == f"{kind}: “cars” is a word"
    if kind not in ARRAY_TABLES:
        lit = sum((it.get_marker(), it.get_markerfacecolor()) == ("o", LIT) for it in ax.lines)
        assert lit == 1 + len("bcars" if kind == "ternary" else "cars")


@pytest.mark.parametrize("kind", GRAPHS)
@given(st.sets(st.text("abcde", min_size=1, max_size=4), min_size=1, max_size=8))
def test_a_graph_spells_its_words(kind, held):
    last = max(held)
    graph = GRAPHS[kind](look_up(kind, held, last))

    def spelt(node, before):
        word = before + graph.labels[node][:1]
        if graph.labels[node].endswith("•"):
            yield word
        for child in graph.children[node]:
            yield from spelt(child, before if graph.links.get(child) in ("<", ">") else word)

    assert sorted(spelt(0, "")) == sorted(held)
    assert graph.labels[graph.path[-1]] == last[-1] + "•"
    assert len(set(map(tuple, graph.places))) == len(graph.labels)


def clearance(ax):
    """The least distance, in radii, from an arrow to the middle of a circle."""
    ax.figure.draw_without_rendering()
    circles = [line for line in ax.lines if line.get_marker() == "o"]
    middles = ax.transData.transform([circle.get_xydata()[0] for circle in circles])
    radius = circles[0].get_markersize() / 2 * ax.figure.dpi / 72
    strokes = [
        arrow.get_path().to_polygons(ax.transData, closed_only=False)[0] for arrow in ax.patches
    ]
    spots = np.vstack([np.linspace(*ends, 50) for line in strokes for ends in pairwise(line)])
    return np.linalg.norm(spots[:, None] - middles, axis=2).min() / radius


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize("seed", [None, *range(4)])
def test_no_arrow_passes_behind_a_node(kind, seed):
    rng = random.Random(seed)
    made_up = ["".join(rng.choices("abcdefgh", k=rng.randint(1, 9))) + "ing" for _ in range(12)]
    held = WEEKDAYS if seed is None else made_up
    ax = Figure(figsize=INCHES, layout="constrained").subplots()
    assert clearance(show.words.structure(held, kind, held[0], ax=ax)) > 0.99


def test_one_zero_is_singular():
    bits = [bit for _, _, bit in array_table("direct", ["a", "c", "cb"], "").rows]
    assert "1 zero" in bits and "1 zeros" not in bits


def test_a_radix_trie_joins_the_letters_that_offer_no_choice():
    graph = GRAPHS["radix"](look_up("radix", ["abc", "abcde", "abx"], ""))
    joined = [graph.labels[node] for node, link in graph.links.items() if link == RUN]
    assert joined == ["a", "b", "e•"]


def test_a_bitmap_of_over_32_letters_has_a_row_for_each_node():
    held = ["ABCDEFGHIJKLMNOP", "abcdefghijklmnop", "xyz"]
    headings, rows, lit = array_table("bitmap", held, "xyz")
    assert len(rows) == 1 + 35
    assert [headings[column] for _, column in sorted(lit)][::2] == list("xyz")


@pytest.mark.parametrize("held", [[], list("abcdefghijklm"), ["a" * 17]])
def test_too_much_to_draw_is_refused(held):
    with pytest.raises(InputError, match="draw"):
        show.words.structure(held, "trie")


@pytest.mark.parametrize("kind", words.KINDS)
def test_six_everyday_words_are_drawn_large_enough_to_read(kind, no_pixels):
    panel = show.words.structure_explorer("apple banana cherry orange lemon grape", "lemon")
    panel.kind.value = kind
    panel.background.wait()
    assert f"{kind}: 6 words" in panel.status.text
    assert min(text.get_size() for text in panel.picture.figure.axes[0].texts) >= 8


@pytest.mark.parametrize("kind", ["trie", "sparse"])
def test_no_script_is_drawn_as_boxes(kind):
    ax = show.words.structure(["中国", "中文", "a\U0010fffd"], kind, "中文", ax=Figure().subplots())
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each box
        ax.figure.draw_without_rendering()
    assert any("<10FFFD>" in text.get_text() for text in ax.texts)


def test_another_font_lends_what_the_usual_one_lacks():
    shown, (usual, other) = lettering("aℊ")
    assert (shown, usual) == ("aℊ", "sans-serif")
    assert font_manager.get_font(font_manager.findfont(other)).get_char_index(ord("ℊ"))
