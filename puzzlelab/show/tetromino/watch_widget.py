"""The replay viewer on its own, for the games of any player."""

from typing import Any

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show.keys import bundle
from puzzlelab.show.tetromino.front_end import SCRIPTS, FrontEnd
from puzzlelab.show.tetromino.replay_viewer import Viewer
from puzzlelab.tetromino.replay import Move
from puzzlelab.tetromino.run import Run


class Watcher(FrontEnd):
    """The widget that `watch` returns."""

    _esm = bundle("renderWatch", *SCRIPTS)

    def __init__(self, viewer: Viewer) -> None:
        super().__init__({})
        self._viewer = viewer
        self._frame = viewer.frame()

    @property
    def move(self) -> Move:
        """The move on show, as `Run.replay` gives it."""
        return self._viewer.move

    def _act(self, action: list[Any]) -> None:
        name, *arguments = action
        with self._status.catching():
            getattr(self._viewer, name)(*arguments)
            self._frame = self._viewer.frame()


def watch(run: Run, *, game: int = 0, move: int = 0) -> Watcher:
    """Play a run's games on screen, or step through them, whoever the player was.

    Args:
        run: A result of `tetromino.simulate`.
        game: The game to open, by its number in `run.games`.
        move: The move to open, from 0. Negative ones count from the end, as in a list. The widget
            winds on to a far one once it is on screen.

    Returns:
        The widget. Its `move` is the one on show, with its `field`, `piece` and `cells`.

    Example:
        >>> from puzzlelab import show, tetromino
        >>> run = tetromino.simulate(tetromino.load("starter"), games=10, seed=1)
        >>> show.tetromino.watch(run, game=3, move=-1).move.lost
        True
    """
    if not isinstance(run, Run):
        raise InputError(
            f"watch takes a run, such as simulate(player, pieces=10_000), not {checks.brief(run)}"
        )
    if not run.pieces:
        raise InputError("this run was stopped before it had a game to show")
    moves = len(run.replay(game))
    viewer = Viewer(run)
    viewer.seek(int(game), checks.integer("move", move, -moves, moves - 1) % moves)
    return Watcher(viewer)
