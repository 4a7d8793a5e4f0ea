from puzzlelab import show


class Session:
    """A board, driven by the messages that its browser half sends."""

    def __init__(self, game, opponent):
        self.board = show.balda.Board(game, opponent=opponent)

    def send(self, kind, *values):
        self.board._view._handle_custom_msg([0.5, kind, *values], [])
        assert "Traceback" not in self.board.status.text
        return self.state

    @property
    def state(self):
        return self.board._view.state | {"answered": None, "refused": None}

    @property
    def points(self):
        return {side["name"]: side["score"] for side in self.state["sides"]}
