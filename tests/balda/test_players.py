import random
import threading
from functools import partial
from itertools import islice

import numpy as np
import pytest

from puzzlelab import InputError, balda, lab, words
from puzzlelab.balda import reference
from tests.balda import samples
from tests.effort import cases


def small_endgames(rng, alphabet, most_empty=4):
    """Positions with a choice of moves, but few enough for minimax in Python."""
    while True:
        word_list, letters = samples.word_list(rng, alphabet, rng.choice([6, 12, 40]), longest=8)
        solver = balda.Solver(word_list, diagonal=rng.random() < 0.3)
        empty = rng.randint(2, most_empty)
        game = solver.position(samples.board(rng, rng.choice([3, 4]), letters, empty))
        if len(game.moves()) > 2 and len(game.moves()) ** empty < 3000:
            yield word_list, game


@pytest.mark.parametrize(
    ("alphabet", "most_empty"),
    [
        (samples.UKRAINIAN, 3),
        (samples.WIDEST, 3),
        *(pytest.param(alphabet, 4, marks=pytest.mark.slow) for alphabet in samples.ALPHABETS),
    ],
    ids=lambda value: len(value) if isinstance(value, str) else value,
)
def test_the_endgame_equals_plain_minimax(alphabet, most_empty):
    endgames = small_endgames(random.Random(len(alphabet)), alphabet, most_empty)
    greed_fails = 0
    for word_list, game in islice(endgames, cases(30)):
        best = partial(reference.minimax, words=word_list, diagonal=game.solver.diagonal)
        advice = balda.LookAhead(10**7).analyse(game)
        after = game.play(advice.move)
        assert advice.exact
        gain = after.scores[0] - best(after.board, used=after.used)
        assert advice.value == best(game.board) == gain
        greed_fails += advice.move != game.moves()[0]
    assert greed_fails > 2


def best_lead(game):
    """The mover's final lead, by the game's own rules and nothing else."""
    if game.over:
        return game.scores[game.turn] - game.scores[1 - game.turn]
    return max(-best_lead(game.play(move)) for move in [*game.moves(), None])


def test_the_exact_search_passes_only_when_every_move_is_worse():
    passes = 0
    for word_list, start in islice(small_endgames(random.Random(1), "abcde", 2), cases(50)):
        if len(start.moves()) > 12:
            continue
        for game in (start, start.play(None)):
            advice = balda.LookAhead(10**7).analyse(game)
            by_moving = max(-best_lead(game.play(move)) for move in game.moves())
            assert advice.exact
            assert advice.value == best_lead(game) == -best_lead(game.play(advice.move))
            assert (advice.move is None) == (by_moving < advice.value)
            passes += advice.move is None
        twin = reference.minimax(start.board, word_list, diagonal=start.solver.diagonal)
        assert twin == best_lead(start)
    assert passes > 2


def test_a_pass_saves_the_game_from_forte():
    game = balda.Solver(words.load("en")).replay("forte").undo(2)
    advice = balda.LookAhead().analyse(game)
    assert (advice.move, advice.value, advice.exact) == (None, 0, True)
    assert balda.LookAhead()(game) is None


def test_an_exact_value_is_what_best_play_then_scores(solver):
    game, player = solver.replay("балда").undo(5), balda.LookAhead(10**6)
    advice, mover = player.analyse(game), game.turn
    lead = game.scores[mover] - game.scores[1 - mover]
    while not game.over:
        game = game.play(player(game))
    assert advice.exact
    assert game.scores[mover] - game.scores[1 - mover] == lead + advice.value


@pytest.mark.parametrize("nodes", [1, 2, 9, 100, 3000])
def test_the_budget_is_kept_and_the_move_is_legal(solver, nodes):
    game = solver.start("балда").ban("фалда")
    advice = balda.LookAhead(np.int64(nodes)).analyse(game)
    assert (advice.nodes, advice.exact) == (nodes, False)
    assert advice.move in game.moves()
    assert advice.move == balda.LookAhead(nodes)(game)


def test_a_search_that_pauses_can_be_stopped(solver):
    stop = threading.Event()

    def watch(advice):
        if advice.depth > 2:
            stop.set()

    game = solver.start("балда")
    with pytest.raises(lab.Interrupted) as caught:
        balda.LookAhead(10**9).analyse(game, progress=watch, stop=stop)
    assert caught.value.partial.move in game.moves()
    assert caught.value.partial.depth > 2


def test_greedy_players_take_a_longest_word(solver):
    game, rng = solver.start("балда"), np.random.default_rng(0)
    longest = [move for move in game.moves() if len(move.word) == len(game.moves()[0].word)]
    assert balda.Greedy("first")(game, rng) == balda.LookAhead(1)(game) == longest[0]
    assert balda.Greedy("last")(game, rng) == longest[-1]
    assert {balda.Greedy()(game, rng) for _ in range(300)} == set(longest)


def test_bad_players_and_finished_games(solver):
    for call in [
        lambda: balda.LookAhead(0),
        lambda: balda.LookAhead(10**9 + 1),
        lambda: balda.LookAhead(0.1),
        lambda: balda.Greedy("best"),
        lambda: balda.LookAhead()("балда"),
        lambda: balda.LookAhead()(solver.replay("балда")),
    ]:
        with pytest.raises(InputError):
            call()


def test_only_random_ties_need_a_generator(solver):
    game = solver.start("балда")
    assert balda.Greedy("first")(game) == game.moves()[0]
    with pytest.raises(InputError, match="rng must be a Generator"):
        balda.Greedy("random")(game)
