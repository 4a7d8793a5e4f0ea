import math

import pytest

from puzzlelab import show
from puzzlelab.show.tetromino.editing import jobs, scoring, worths


class Hands:
    """Works an editor through the messages that its front end sends."""

    def __init__(self, editor):
        self.editor = editor

    def do(self, *action, buffers=(), seen=None):
        seen = self.document["finds"] if seen is None else seen
        self.editor._handle_custom_msg([seen, *action], list(buffers))
        assert "Traceback" not in self.message
        return self

    def type(self, text):
        return self.do("set_text", text, self.document["text"])

    def settled(self):
        self.editor.wait()
        assert "Traceback" not in self.message
        return self

    @property
    def message(self):
        return self.editor._message.get("text", "")

    def __getattr__(self, name):
        return getattr(self.editor, name if name in ("program", "rules") else f"_{name}")


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Opens editors in an empty folder. Their runs are seeded, short, and not cut by the clock."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "resolve_seed", lambda _: 1)
    monkeypatch.setattr(scoring, "SAMPLE_PIECES", 30_000)
    monkeypatch.setattr(scoring, "AUTOMATIC_SECONDS", math.inf)
    monkeypatch.setattr(scoring, "AUTOMATIC_PRECISION", 0.05)
    monkeypatch.setattr(worths, "PRECISIONS", ())  # tests of the cards' worths ask for some
    editors = []

    def open_editor(*arguments, **options):
        editors.append(show.tetromino.editor(*arguments, **options))
        return Hands(editors[-1]).settled()

    yield open_editor
    for editor in editors:
        editor.close()
        editor.wait()
