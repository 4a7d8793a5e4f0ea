import csv
import io
import random
import unicodedata

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, balda, words
from puzzlelab.balda import reference, rules
from tests.balda import samples
from tests.balda.samples import placements
from tests.effort import cases

BOARD = ["..ск.", ".тор.", "балда", ".не..", "....."]


def check_against_reference(solver, board, word_list, used=()):
    expected = reference.moves(board, word_list, used, diagonal=solver.diagonal)
    for method in ("gaddag", "forward"):
        found = solver.moves(board, used, method=method)
        assert placements(found) == placements(expected), (method, board)
        for move in found:
            assert len(move.path) == len(move.word)
            rules.check_placement(tuple(board), move, solver.diagonal)
    return len(expected)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("alphabet", samples.ALPHABETS, ids=len)
def test_moves_equal_the_reference(alphabet, diagonal):
    rng, total = random.Random(len(alphabet)), 0
    for case in range(cases(14)):
        size = 3 + case % 7
        word_list, letters = samples.word_list(rng, alphabet, 40, longest=5)
        board = samples.board(rng, size, letters, rng.randint(0, size * size))
        total += check_against_reference(
            balda.Solver(word_list, diagonal=diagonal), board, word_list, rng.sample(word_list, 3)
        )
    assert total > 300


def test_real_words_equal_the_reference(solver, nouns):
    assert check_against_reference(solver, BOARD, nouns, ["балда"]) > 300


def test_a_crowded_board_with_diagonals(nouns):
    board = samples.board(random.Random(2), 9, "аеиокнрстл", 15)
    solver = balda.Solver(nouns, diagonal=True)
    moves = solver.moves(board)
    assert len(moves) > 5000
    assert placements(moves) == placements(solver.moves(board, method="forward"))
    some = set(nouns[::150])
    expected = reference.moves(board, some, diagonal=True)
    assert placements(move for move in moves if move.word in some) == placements(expected)


def test_a_board_with_too_many_paths_is_refused():
    solver = balda.Solver(["a" * 30], diagonal=True)
    with pytest.raises(InputError, match="too many ways: the limit is 4,194,304"):
        solver.moves(["a" * 9] * 8 + ["a" * 8 + "."])


def test_a_word_may_cover_the_largest_board():
    word = samples.WIDEST[:81]
    board = [
        word[9 * row : 9 * row + 9][:: -1 if row % 2 else 1].replace(word[40], ".")
        for row in range(9)
    ]
    (move,) = balda.Solver([word, word + "x"]).moves(board)
    assert move[:4] == (word, 4, 4, word[40])
    assert len(set(move.path)) == 81


def test_the_index_is_under_15_mb(solver):
    assert solver.nbytes < 15e6


def test_case_and_yo_are_folded_everywhere():
    solver = balda.Solver(["ЁЛКА", "Ёж", "йод"])
    board = ["....", "ЁЛК.", "....", "...."]
    assert [move.word for move in solver.moves(board)] == ["елка", "елка", "елка", "еж", "еж"]
    assert {move.word for move in solver.moves(board, used=["ёЛка"])} == {"еж"}
    assert solver.position(board).play(balda.Move("Ёж", 0, 0, "Ж")).board[:2] == ("ж...", "елк.")
    assert solver.moves(["...", unicodedata.normalize("NFD", "ЙО."), "..."])[0].word == "йод"


def test_a_combining_mark_keeps_its_own_cell():
    mark = "\u0301"
    game = balda.Solver([f"q{mark}", f"{mark}a"]).position(
        [["a", ".", "."], [".", ".", "."], [".", ".", "."]]
    )
    after = game.play(balda.Move(f"{mark}a", 0, 1, mark))
    assert {move.word for move in after.moves()} == {f"q{mark}"}


def test_boards_and_words_come_in_any_collection(solver):
    assert solver.moves(
        np.array([list(row) for row in BOARD]), np.array(["балда"])
    ) == solver.moves(BOARD, {"балда"})
    assert balda.Solver(word for word in ["at"]).moves(["...", ".a.", "..."])[0].word == "at"


def test_a_list_from_a_file(tmp_path):
    (tmp_path / "uk.txt").write_bytes("ҐАНОК\r\nЇЖАК\r\nм'яч\r\n".encode("utf-8-sig"))
    solver = balda.Solver(words.load(tmp_path / "uk.txt"))
    assert {move.word for move in solver.moves(["....", ".ЖАК", "м.яч", "...."])} == {
        "їжак",
        "м'яч",
    }


def test_nothing_to_play(solver):
    assert solver.moves(["..."] * 3) == solver.moves(["кот"] * 3) == []
    assert balda.Solver([]).moves(["...", "cat", "..."]) == []


@pytest.mark.parametrize(
    ("board", "message"),
    [
        (["...", "ко", "..."], "row 1, column 2 is missing"),
        (["...", "кот", "...."], "row 2, column 3 is off the board"),
        (
            ["...", "кaт", "..."],
            "row 1, column 1: 'a' is a Latin letter, and the words are Cyrillic",
        ),
        (["...", "кот", ".?."], "row 2, column 1: '.' is not a letter"),
        (["... ", "ко  ", "... "], "row 1, column 2 is missing"),
        (["...", ["к", "от", "."], "..."], "row 1, column 1: expected one letter"),
        (["...", ["к", 7, "."], "..."], "row 1, column 1: expected one letter"),
        (["...", 7, "..."], "row 1 must be a list"),
        ([".."] * 2, "3 to 9 rows, not 2"),
        (["." * 10] * 10, "3 to 9 rows, not 10"),
        ("балда", "board must be a list"),
    ],
)
def test_a_bad_board_names_the_place(solver, board, message):
    with pytest.raises(InputError, match=message):
        solver.moves(board)


def test_bad_arguments(solver):
    for call, message in [
        (lambda: solver.moves(BOARD, "балда"), "used must be a list"),
        (lambda: solver.moves(BOARD, [1]), "each of used"),
        (lambda: solver.moves(BOARD, method="dawg"), "method must be one of"),
        (lambda: balda.Solver("ru"), "words must be a list"),
        (lambda: balda.Solver(["a"], diagonal="no"), "True or False"),
        (lambda: balda.Solver([*samples.WIDEST, "a"]), "the limit is 250"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_board_may_be_a_table(solver):
    table = pd.DataFrame(map(list, BOARD), columns=list("abcde"))
    assert solver.moves(table) == solver.moves(BOARD)


CSV = ",,с,к,\n,т,о,р,\nб,а ,л, д,а\n, н,е, ,\n,,,,\n\n"


@pytest.mark.parametrize(
    "board",
    [
        [f"{row}  " for row in BOARD],
        ["", *(f"{row}\t\r\n" for row in BOARD), " \n", ""],
        "\n    ..ск.\n    .тор. \n\n    БАЛДА\n    .не..\n    .....\n    ",
        [" ".join(row) for row in BOARD],
        [[None if letter == "." else letter for letter in row] for row in BOARD],
        pd.read_csv(io.StringIO(CSV), header=None),
        pd.read_csv(io.StringIO(CSV), header=None, dtype="string"),
        pd.read_csv(io.StringIO(CSV), header=None, keep_default_na=False),
        list(csv.reader(io.StringIO(CSV))),
    ],
)
def test_an_untidy_board_reads_like_a_clean_one(solver, board):
    assert solver.position(board).board == tuple(BOARD)
    assert solver.moves(board) == solver.moves(BOARD)


def test_words_may_keep_their_line_ends():
    solver = balda.Solver(["cat\n", "\n", "cats \r\n", "scat"])
    assert solver.start_words(3) == ["cat"]
    assert solver.start("cat\n").play(" cats ").scores == (4, 0)
    assert {move.word for move in solver.moves(["...", "cat", "..."], ["scat\n"])} == {
        "cat",
        "cats",
    }


TURKISH = ["KİTAP", "KAPI", "ILIK", "İNCİR", "SINIR", "SİNİR", "KIR", "KİR"]


@pytest.mark.parametrize("loaded", [True, False])
def test_turkish_capitals_fold_the_same_way_everywhere(tmp_path, loaded):
    (tmp_path / "tr.txt").write_text("\n".join(TURKISH), encoding="utf-8")
    solver = balda.Solver(words.load(tmp_path / "tr.txt") if loaded else TURKISH)
    assert solver.start("KİTAP").board == (".....", ".....", "kitap", ".....", ".....")
    assert solver.start_words() == ["incir", "kitap", "sinir", "sınır"]
    assert solver.replay("SINIR") == solver.replay("sınır")
    board = ["K.R", "...", "İI."]
    game = solver.position(board)
    assert game.board == ("k.r", "...", "iı.")
    assert game.play("KIR").board[0] == game.play(balda.Move("KIR", 0, 1, "I")).board[0] == "kır"
    assert game.play("KİR").board[0] == "kir"
    assert game.ban("KIR").banned == {"kır"}
    assert {move.word for move in solver.moves(board, used=["KIR"])} == {"kir"}
    result = balda.match(solver, balda.Greedy(), balda.Greedy(), starts=["SINIR"], seed=0)
    assert set(result.games["start"]) == {"sınır"}


def test_in_other_languages_the_capital_i_keeps_its_dot():
    assert balda.Solver(["kit", "skit"]).start("KIT").play("SKIT").board[1] == "kit"


def test_one_word_is_not_words():
    solver = balda.Solver(["stone"])
    assert repr(solver) == "<Balda solver: 1 word>"
    with pytest.raises(InputError, match="only 1 word of"):
        balda.match(solver, balda.Greedy(), balda.Greedy(), starts=2)
