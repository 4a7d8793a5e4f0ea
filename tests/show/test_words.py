import warnings
from datetime import UTC, datetime
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.figure import Figure
from traitlets import Bunch

from puzzlelab import InputError, show, words
from puzzlelab.show.lettering import lettering
from puzzlelab.show.words.array_tables import SHEETS
from puzzlelab.show.words.structures import LIT
from puzzlelab.words.coding.alphabet import Alphabet

FEW = ["bar", "bars", "bat", "bats", "cab", "car", "cars", "cat", "cats"]
TABLE = pd.DataFrame(
    {
        "kind": ["packed", "dawg", "trie", "set", "$mine$"],
        "bytes": [1e5, 6e5, 6.2e5, 8e6, 8e6],
        "ns": [2e3, 90, 95, 200, 205],
    }
).assign(input="str", workload="words", size=9)


def sheet(kind, held, query):
    return SHEETS[kind](words.build(held, kind).tables, held, Alphabet.of(held), query)


@pytest.mark.parametrize(
    ("kind", "read"),
    [
        ("scan", "b b b b c a b c a r"),
        ("two-letter", "ca cab car"),
        ("sparse", "2 8 10•"),
        ("bitmap", "1 1 1 8 1 9"),
        ("direct", "1"),
    ],
)
def test_the_cells_that_a_look_up_reads(kind, read):
    _, rows, lit = sheet(kind, FEW, "car")
    assert " ".join(rows[row][column] for row, column in sorted(lit)) == read


@given(
    st.sets(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=8),
    st.text("abcd", max_size=5),
)
def test_sheets_show_the_real_words_and_paths(held, query):
    held = sorted(held)
    for kind in SHEETS:
        _, rows, lit = sheet(kind, held, query)
        assert all(column < len(rows[row]) for row, column in lit)
    assert [text for _, text, bit in sheet("direct", held, query).rows if bit == "1"] == held
    _, rows, lit = sheet("double-array", held, held[0])
    assert sorted(rows[row][1] for row, column in lit if column == 1) == sorted(held[0])


@pytest.mark.parametrize("kind", words.KINDS)
def test_every_kind_is_drawn_with_its_verdict(kind):
    ax = show.words.structure([*FEW, "$^$"], kind, "cars", ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert ax.get_title("left") == f"{kind}: “cars” is a word"
    if kind not in SHEETS:
        assert sum(line.get_markerfacecolor() == LIT for line in ax.lines) == 1 + len("cars")


@pytest.mark.parametrize("held", [[], list("abcdefghijklm"), ["a" * 17]])
def test_too_much_to_draw_is_refused(held):
    with pytest.raises(InputError, match="draw"):
        show.words.structure(held, "trie")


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


@pytest.mark.parametrize("kind", words.KINDS)
def test_six_everyday_words_are_drawn_large_enough_to_read(kind):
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


def test_one_word_is_singular():
    assert "trie: 1 word in" in show.words.structure_explorer("ox").status.text
    assert "1 word in" in repr(words.build(["ox"]))
    ax = show.words.frontier(TABLE.assign(size=1), ax=Figure().subplots())
    assert ax.get_title("left").startswith("1 word;")


@pytest.fixture
def panel(monkeypatch):
    monkeypatch.setattr(words, "KINDS", ("trie", "direct"))
    made = show.words.frontier_explorer()
    made.input.value = "encoded"
    yield made
    made.background.wait()


def upload(panel, name, content, button="upload_words"):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    stamp = datetime(2020, 1, 1, tzinfo=UTC)
    getattr(panel, button).value = (Bunch(file, last_modified=stamp),)
    return said(panel)


def said(panel):
    panel.background.wait()
    return panel.status.text


def test_options_belong_to_their_file(panel):
    table = "en;ru\napple;яблоко\npear;груша\n".encode("cp1251")
    assert "type 0 or 1 in the Column box" in upload(panel, "a.csv", table)
    panel.encoding.value, panel.column.value, panel.raw.value = "cp1251", "ru", True
    first = "a.csv has 2 words, 'груша' to 'яблоко', read as cp1251"
    assert first in said(panel)
    assert "b.txt has 1 word, 'слово' to 'слово', read as utf-8" in upload(panel, "b.txt", "Слово")
    assert (panel.encoding.value, panel.column.value, panel.raw.value) == ("", "", False)
    panel.source.value = "a.csv"
    assert first in said(panel)
    assert first in upload(panel, "a.csv", table)
    assert "a.csv has 1 word, 'кит'" in upload(panel, "a.csv", "Кит")


def test_the_same_file_can_be_uploaded_again(panel):
    upload(panel, "a.txt", "Ox\nYak\n")
    panel.source.value = "en"
    assert "a.txt has 2 words" in upload(panel, "a.txt", "Ox\nYak\n")
    upload(panel, "q.txt", "Ox\n", "upload_queries")
    panel.workload.value = "zipf"
    assert "100% of the queries are words" in upload(panel, "q.txt", "Ox\n", "upload_queries")
    panel.query_encoding.value = "klingon"
    assert "unknown encoding" in said(panel)
    assert "0% of the queries" in upload(panel, "r.txt", "Emu\n", "upload_queries")


def test_the_panel_speaks_of_its_own_controls_and_of_sizes_that_mean_something(panel):
    message = upload(panel, "a.txt", "New York\nLos Angeles\n")
    assert "the Raw box keeps phrases" in message
    assert message.endswith("type 0 in the Column box")
    message = upload(panel, "b.txt", "abcdefghijklmnopqrstuvwxyz\n")
    assert "would need over a million PB" in message


def test_an_uploaded_dictionary_takes_its_affix_file(panel):
    assert "Upload a.aff too" in upload(panel, "a.dic", "2\nox\noks/!\n")
    assert "a.dic has 1 word," in upload(panel, "a.aff", "FORBIDDENWORD !\n")
