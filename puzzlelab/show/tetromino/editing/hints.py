"""What to try next: challenges, and a hint for the program."""

from typing import Any, NamedTuple

from puzzlelab.lab.estimate import Estimate
from puzzlelab.show.tetromino.editing.workspace import Place, Workspace, places
from puzzlelab.show.tetromino.editing.worths import Worths
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import Rules
from puzzlelab.tetromino.run import Run

TRY_THIS = "try this:"


class Hint(NamedTuple):
    """A suggestion in words, with a `button` that takes these `steps` and shows a `tab`."""

    text: str
    button: str
    steps: list[list[Any]]
    tab: str = "paint"


class Challenge(NamedTuple):
    rules: Rules
    lines: int

    def is_passed(self, mean: Estimate) -> bool:
        """The whole interval must reach the mark."""
        return mean.low >= self.lines


# Drafts store these names.
CHALLENGES = {
    "Only O": Challenge(Rules(pieces="O"), 1000),
    "Only I and O": Challenge(Rules(pieces="IO"), 10_000),
    "Only J and L": Challenge(Rules(pieces="JL"), 1000),
    "All seven: beginner": Challenge(Rules(), 10),
    "All seven: expert": Challenge(Rules(), 150),
    "All seven: master": Challenge(Rules(), 1000),
}


def first_edit(program: Program, rules: Rules) -> tuple[Place, str] | None:
    """The edit that the author proposes: a pattern that is off, and commented "try this: ..."."""
    for place, pattern in zip(places(program), program, strict=True):
        is_proposed = pattern.off and pattern.comment.lower().startswith(TRY_THIS)
        if is_proposed and pattern.piece in rules.pieces:
            return place, pattern.comment[len(TRY_THIS) :].strip().rstrip(".")
    return None


def challenge_of(space: Workspace) -> Challenge | None:
    challenge = CHALLENGES.get(space.state.challenge)
    return challenge if challenge and challenge.rules == space.now.rules else None


def hint(space: Workspace, sample: Run | None, mean: Estimate, worths: Worths) -> Hint | None:
    """What to do next. There may be no telling until the version has a `sample`."""
    program, rules, _ = space.now
    challenge = challenge_of(space)
    if challenge and challenge.is_passed(mean):
        loaded = space.loaded.now.program
        if all(program.for_piece(piece) == loaded.for_piece(piece) for piece in rules.pieces):
            text = "The loaded program passes already. Can you write your own?"
            return Hint(text, "Start from nothing", [["clear"]])
        names = list(CHALLENGES)
        if later := names[names.index(space.state.challenge) + 1 :]:
            text = "You passed, so take the next challenge."
            return Hint(text, "Next challenge", [["challenge", later[0]]])
    if proposed := first_edit(program, rules):
        place, reason = proposed
        return Hint(f"{reason}.", f"Switch on {place}", [["select", *place], ["toggle", "off"]])
    if harmful := worths.most_harmful():
        number, gain = harmful
        place = places(program)[number]
        text = f"Switching off {place} gains {gain}."
        return Hint(text, f"Switch off {place}", [["select", *place], ["toggle", "off"]])
    if bare := [piece for piece in rules.pieces if not program.for_piece(piece)]:
        text = f"The {bare[0]} piece has no pattern, so it always falls by the left wall."
        return Hint(text, "Add one", [["select", bare[0]], ["add"]])
    return _hint_from_play(program, sample) if sample else None


def _hint_from_play(program: Program, sample: Run) -> Hint:
    holes = sample.usage["holes"]
    piece, unmatched = max(sample.unmatched.items(), key=lambda item: item[1])
    if unmatched > holes.max():
        text = f"The {piece} piece often finds no pattern. See such a board, and make one from it."
        return Hint(text, "Show me", [["select", piece], ["unmatched"]], "replay")
    if holes.max():
        place = places(program)[int(holes.argmax())]
        text = f"{place} makes the most holes. See one, and make a better pattern from that board."
        return Hint(text, "Show me", [["select", *place], ["hole"]], "replay")
    if sample.games["finished"].any():
        text = "No pattern makes a hole. See how the shortest game ended."
        return Hint(text, "Show me", [["shortest"]], "replay")
    text = "No hole, and no game lost. Watch it play, or deal more pieces."
    return Hint(text, "Show me", [], "replay")
