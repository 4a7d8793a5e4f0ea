import dataclasses
import pickle

import pytest

from puzzlelab import InputError, balda
from puzzlelab.balda import Move

FALDA = ((1, 1), (2, 1), (2, 2), (2, 3), (2, 4))


@pytest.fixture
def game(solver):
    return solver.start("БАЛДА")


@pytest.mark.parametrize("size", range(3, 10))
def test_the_start_word_lies_in_the_middle_row_and_is_used(solver, size):
    word = solver.start_words(size)[0]
    game = solver.start(word)
    assert [row == word for row in game.board] == [row == size // 2 for row in range(size)]
    assert word not in {move.word for move in game.moves()}


@pytest.mark.parametrize("word", ["ад", "абракадабр", "ба.да", "бaлда", None])
def test_bad_start_words(solver, word):
    with pytest.raises(InputError):
        solver.start(word)


def test_a_move_makes_a_new_game_and_leaves_the_old_one(game):
    after = game.play(Move("фалда", 1, 1, "ф"))
    assert (after.board[1], after.scores, after.turn) == (".ф...", (5, 0), 1)
    assert after.history[0].path == FALDA
    game.moves().clear()
    assert (game.board[1], game.scores, game.turn, game.over) == (".....", (0, 0), 0, False)
    assert after.undo() == game
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.board = after.board


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("балда", "has been used"),
        ("ыалда", "not in the word list"),
        ("фaлда", "letter 2: 'a' is a Latin letter"),
        ("слон", "no path spells 'слон'"),
        (Move("фалда", 2, 0, "ф"), "row 2, column 0 already holds 'б'"),
        (Move("фалда", 0, 0, "ф"), "not beside a filled cell"),
        (Move("фалда", 5, 0, "ф"), "row must be from 0 to 4"),
        (Move("фалда", 1, -1, "ф"), "column must be from 0 to 4"),
        (Move("фалда", 1, 1, "х"), "does not have the new letter"),
        (Move("фалда", 1, 1, "фа"), "expected one letter"),
        (Move("фалда", 1, 3, "ф"), "no path through 'ф' at row 1, column 3"),
        (Move("фалда", 3, 1, "ф", FALDA), "misses the new letter"),
        (Move("фалда", 1, 1, "ф", FALDA[:4]), "spells 'фалд'"),
        (
            Move("фалда", 1, 0, "ф", ((1, 0), *FALDA[1:])),
            "jumps from row 1, column 0 to row 2, column 1",
        ),
        (Move("баба", 1, 1, "б", ((1, 1), (2, 1), (2, 0), (2, 1))), "row 2, column 1 twice"),
        (Move("фалда", 1, 1, "ф", ((1, 1, 1),)), "pair"),
        (("фалда", 1, 1, "ф"), "must be a Move"),
    ],
)
def test_an_illegal_move_gets_its_reason(game, move, reason):
    with pytest.raises(InputError, match=reason):
        game.play(move)


def test_a_diagonal_step_needs_diagonals():
    move = Move("at", 0, 0, "t", ((1, 1), (0, 0)))
    assert balda.Solver(["at"], diagonal=True).start("cab").play(move).scores == (2, 0)
    with pytest.raises(InputError, match="jumps"):
        balda.Solver(["at"]).start("cab").play(move)


def test_two_passes_in_a_row_end_the_game(game):
    going = game.play(None).play("фалда").play(None)
    assert (going.over, going.scores) == (False, (0, 5))
    assert going.play(None).over
    assert going.undo(3) == game
    with pytest.raises(InputError, match="the game is over"):
        going.play(None).play("халда")
    with pytest.raises(InputError, match="from 0 to 3"):
        going.undo(4)


def test_the_game_ends_with_a_full_board_or_no_word(solver):
    full = solver.replay("балда")
    assert full.over
    assert "." not in "".join(full.board)
    assert balda.Solver(["cats"]).start("cat").play("cats").over


def test_a_banned_word_stays_banned(game):
    banned = game.play("халда").ban("Фалда").undo()
    assert banned.moves() == [move for move in game.moves() if move.word != "фалда"]
    with pytest.raises(InputError, match="is banned"):
        banned.play("фалда")
    with pytest.raises(InputError, match="Latin"):
        game.ban("фaлда")


def test_a_game_shows_itself_and_escapes_its_words():
    game = balda.Solver(["<b>a"]).start("<b>").play("<b>a")
    assert repr(game).splitlines() == [". . a", "< b >", ". . .", "after <b>a, 4 : 0, game over"]
    assert "<b>" not in game._repr_html_()
    assert "&lt;b&gt;a" in game._repr_html_()
    assert "mathjax_ignore" in game._repr_html_()  # or a word such as $x$ would be typeset
    assert repr(pickle.loads(pickle.dumps(game))) == repr(game)
