import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from puzzlelab import InputError, arithmetic, show
from puzzlelab.show.arithmetic.solver_widget import typed_numbers


def test_the_tree_counts_what_the_sorted_memo_does():
    ax = show.arithmetic.search_tree([3, 4, 6], 42, ax=Figure().subplots())
    states = arithmetic.count_work([3, 4, 6], "sorted-memo").states
    assert f"61 hands, and {states} differ" in ax.get_title("left") + ax.get_title()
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


@pytest.mark.parametrize(
    "text", ["3 4 16", "3,4,16", " 3, 4;\t16, ", "[3, 4, 16]", "３，４\u00a016"]
)
def test_hands_as_people_type_them(text):
    assert typed_numbers("Numbers", text) == [3, 4, 16]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,000", [1000]),
        ("[42, 1,000, 2,050,000]", [42, 1000, 2_050_000]),
        ("25,100,9,6", [25, 100, 9, 6]),
        ("1, 200 0,100", [1, 200, 0, 100]),
    ],
)
def test_a_comma_marks_thousands_where_nothing_else_makes_sense(text, numbers):
    assert typed_numbers("Cards", text) == numbers


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("7 1,200", "is '1,200' one number. Write '1200' or '1 200'"),
        ("1,000,500", "one number"),
        ("1 000", "is '000' the end of a larger number"),
        ("1\u202f050", "'050'"),
        ("1,000,42", "'000'"),
        ("1.000", "not a whole number"),
    ],
)
def test_thousands_that_could_be_two_numbers_get_a_question(text, question):
    with pytest.raises(InputError, match=question):
        typed_numbers("Cards", text)


def test_one_of_a_thing_is_singular():
    assert "with 1 number." in str(arithmetic.reach([5], 5))
    with pytest.raises(InputError, match=r"^1 number cannot be dealt from 0 tiles"):
        arithmetic.census(arithmetic.Rules(dealt=1, tiles=()))
    with pytest.raises(InputError, match=r"from 1 tile$"):
        arithmetic.census(arithmetic.Rules(tiles=(1,)))
    table = arithmetic.census(arithmetic.Rules(dealt=2, tiles=(1, 2), targets=range(1, 4)))
    ax = show.arithmetic.census_map(table, ax=Figure().subplots())
    assert "of 1 hand can" in ax.get_title("left") + ax.get_title()


@given(st.text() | st.text("0123456789 ,.-²") | st.just("9" * 5000))
def test_any_text_gives_numbers_or_an_input_error(text):
    try:
        assert all(number >= 0 for number in typed_numbers("Numbers", text))
    except InputError as error:
        assert str(error).startswith("Numbers: ")


def test_the_panel_never_shows_the_answer_to_an_older_hand():
    panel = show.arithmetic.solver()

    def answer(**typed):
        for name, value in typed.items():
            getattr(panel, name).value = value
        panel.background.wait()
        return panel.answer.value, panel.status.text

    assert "3 cards" in answer()[0]
    assert answer(numbers="3 4.5") == (
        "",
        "Numbers: '4.5' is not a whole number from 0 to 1,000,000,000,000,000",
    )
    assert "Type the numbers" in answer(numbers="")[0]
    assert answer(game="Countdown", wanted="1 2") == ("", "Countdown has one target, not 2")
    panel.game.value, panel.numbers.value = "Calculords", "2 3 4 5 6 7 8 9 9 8 7 6 5 4"
    panel.wanted.value = "3135283201 3135283203"
    shown, note = answer(numbers="6 7", wanted="42")
    assert ("7 × 6" in shown, note) == (True, "")
