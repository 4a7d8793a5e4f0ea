"""Any sequence of actions on the board widget, against a ledger kept outside it."""

import random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from puzzlelab import balda
from tests.effort import cases
from tests.show.balda.session import Session

WORDS = ["cat", "cats", "scat", "bat", "tab", "stab", "at", "as", "acts", "bats"]
SOLVER = balda.Solver(WORDS)
OPPONENTS = st.sampled_from(["nobody", "easy", "greedy", "strong"])
LINES = st.integers(0, 2)


class BoardMachine(RuleBasedStateMachine):
    @initialize(opponent=OPPONENTS)
    def open(self, opponent):
        random.seed(0)
        self.session, self.steps = Session(SOLVER.start("cat"), opponent), []
        self.seat = None  # the side that has been called "You" in this game

    def snapshot(self):
        return self.session.state, self.session.board.game, self.seat

    def act(self, kind, *values):
        before, depth = self.snapshot(), len(self.session.board._earlier)
        self.session.send(kind, *values)
        if len(self.session.board._earlier) > depth:
            self.steps.append(before)
            if kind in ("start", "clear", "type"):
                self.seat = None
        elif not self.session.state["draft"]:
            assert self.snapshot() == before, "a change that Undo can't take back"

    def move(self, *message):
        before, points = self.session.board.game, self.session.points
        self.act(*message)
        added = self.session.board.game.history[len(before.history) :]
        if "You" in points and added:
            mine, *replies = (len(move.word) if move else 0 for move in added)
            assert self.session.points == {
                "You": points["You"] + mine,
                "Computer": points["Computer"] + sum(replies),
            }

    @precondition(lambda self: not self.session.board.game.over)
    @rule(number=st.integers(0, 20))
    def click_a_move(self, number):
        moves = self.session.board.game.moves()
        self.move("move", *moves[number % len(moves)])

    @rule(message=st.sampled_from([("pass",), ("advise",), ("word", "cats"), ("word", "at")]))
    def play(self, message):
        self.move(*message)

    @rule(opponent=OPPONENTS)
    def change_opponent(self, opponent):
        before, game = self.session.state, self.session.board.game
        self.act("opponent", opponent)
        assert self.session.board.game.history[: len(game.history)] == game.history
        if before["headline"].startswith("Game over"):
            assert self.session.state == before | {"opponent": opponent, "chosen": opponent}

    @rule(message=st.sampled_from([("clear",), ("start", ""), ("start", "BAT"), ("start", "x")]))
    def begin_again(self, message):
        self.act(*message)

    @rule(row=LINES, column=LINES, letter=st.sampled_from(["", "a", "S", "t", "ж"]))
    def type_a_letter(self, row, column, letter):
        before = self.snapshot()
        self.act("type", row, column, letter)
        if self.session.state["draft"]:
            self.session.send("undo")
            assert self.snapshot() == before

    @rule(kind=st.sampled_from(["ban", "allow", "used"]), word=st.sampled_from(WORDS))
    def restrict(self, kind, word):
        self.act(kind, word)

    @rule()
    def undo(self):
        expected = self.steps.pop() if self.steps else self.snapshot()
        self.session.send("undo")
        self.seat = expected[2]
        assert self.snapshot() == expected

    @invariant()
    def the_points_stay_with_whoever_scored_them(self):
        sides = self.session.state["sides"]
        for number, side in enumerate(sides):
            assert side["score"] == sum(len(move.word) for move in side["moves"] if move)
            if side["name"] == "You":
                assert self.seat in (None, number)
                self.seat = number

    @invariant()
    def the_computer_has_replied(self):
        state = self.session.state
        if state["opponent"] != "nobody" and not self.session.board.game.over:
            assert state["headline"].startswith("Your move")

    @invariant()
    def every_forbidden_word_is_in_sight(self):
        state, game = self.session.state, self.session.board.game
        played = [move.word for side in state["sides"] for move in side["moves"] if move]
        assert {*state["used"], *played} == game.used
        assert set(state["banned"]) == game.banned
        assert len(set(played)) == len(played)


TestBoard = BoardMachine.TestCase
TestBoard.settings = settings(max_examples=cases(40), stateful_step_count=30)
