import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, show
from puzzlelab.show.arithmetic.solver_widget import typed_numbers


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
            numbers, wanted = panel.fields[panel.game.value]
            {"game": panel.game, "numbers": numbers, "wanted": wanted}[name].value = value
        panel.background.wait()
        return panel.answer.value, panel.status.text

    assert "3 cards" in answer()[0]
    assert answer(numbers="3 4.5") == (
        "",
        "Numbers: '4.5' is not a whole number from 0 to 1,000,000,000,000,000",
    )
    assert "Type the numbers" in answer(numbers="")[0]
    assert answer(game="Countdown", wanted="1 2") == ("", "Countdown has one target, not 2")
    numbers, cards = panel.fields["Calculords"]
    panel.game.value, numbers.value = "Calculords", "2 3 4 5 6 7 8 9 9 8 7 6 5 4"
    cards.value = "3135283201 3135283203"
    shown, note = answer(numbers="6 7", wanted="42")
    assert ("7 × 6" in shown, note) == (True, "")
