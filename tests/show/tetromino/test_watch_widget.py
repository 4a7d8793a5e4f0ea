import json
import random
import threading

import pytest

from puzzlelab import InputError, lab
from puzzlelab.show.tetromino import replay_viewer, watch
from puzzlelab.tetromino import Rules, heuristic, load, replay, simulate

MODERN = Rules(width=6, height=6, dealer="bag", preview=1)


def do(watcher, *action):
    watcher._handle_custom_msg(list(action), [])
    assert not watcher._message.get("failed"), watcher._message
    return json.loads(json.dumps(watcher._frame, allow_nan=False))


def whim(field, piece, options):
    """Never the same twice, so only a record of its moves can show them."""
    return random.choice(options)


@pytest.mark.parametrize(
    "player",
    [lambda: load("medium"), lambda: heuristic({"holes": -1}), lambda: whim],
    ids=["program", "heuristic", "function"],
)
def test_every_frame_is_the_runs_move_with_the_pieces_to_come(player):
    run = simulate(player(), rules=MODERN, games=3, seed=1)
    watcher = watch(run)
    for game in range(3):
        moves = run.replay(game)[:]
        for number, move in enumerate(moves[:30]):
            frame = do(watcher, "seek", game, number)
            assert watcher.move == move
            assert (tuple(frame["field"]), set(map(tuple, frame["cells"]))) == (
                move.field,
                move.cells,
            )
            coming = [later.piece for later in moves[number + 1 :]]
            assert coming[:1] in ([], [frame["next"]])
            assert len(frame["bag"]) == 6 - number % 7
            assert set(coming[: len(frame["bag"])]) <= set(frame["bag"])


def test_the_jumps_lead_to_the_ends_of_the_shortest_and_the_longest_game():
    run = simulate(load("starter"), games=50, seed=1)
    watcher = watch(run)
    for action, lines in (("shortest", min), ("longest", max)):
        frame = do(watcher, action)
        assert (frame["lost"], frame["final_score"]) == (True, lines(run.games["lines"]))
    assert (frame["next"], frame["bag"]) == (None, None)


def test_a_far_move_is_reached_in_stretches_that_another_wish_cuts_short(monkeypatch):
    class Clock:
        """Each look at it takes two thirds of the time allowed."""

        now = 0

        def monotonic(self):
            self.now += replay_viewer.WINDING_SECONDS / 1.5
            return self.now

    monkeypatch.setattr(replay, "time", Clock())
    run = simulate(heuristic("dt20"), pieces=30_000, seed=1)
    watcher = watch(run, move=-1)
    assert (watcher.move.number, watcher._frame["goal"]) == (2 * replay.BLOCK - 1, 29_999)
    assert do(watcher, "seek", 0, 5)["goal"] is None
    assert do(watcher, "advance", 0)["number"] == 5
    assert do(watcher, "longest")["number"] == 3 * replay.BLOCK - 1
    while do(watcher, "advance", 0)["goal"]:
        pass
    assert watcher.move == run.replay(0)[-1]
    watcher._handle_custom_msg(["shortest"], [])
    assert "No game ended" in watcher._message["text"]


def test_bad_arguments_are_refused():
    run = simulate(load("starter"), games=2, seed=1)
    for options in ({"game": 2}, {"game": "first"}, {"move": 38}, {"move": -39}, {"move": 1.5}):
        with pytest.raises(InputError):
            watch(run, **options)
    with pytest.raises(InputError, match="simulate"):
        watch(load("starter"))
    stop = threading.Event()
    stop.set()
    with pytest.raises(lab.Interrupted) as stopped:
        simulate(load("starter"), stop=stop)
    with pytest.raises(InputError, match="before it had a game"):
        watch(stopped.value.partial)
