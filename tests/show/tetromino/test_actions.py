"""Any sequence of the editor's actions, against a model of what must never be lost."""

from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from puzzlelab.show.panel import Background
from puzzlelab.tetromino import Program
from tests.effort import cases

TYPO = "O oo/o!"
PATHS = st.sampled_from(["mine.txt", "other.json"])
EDITS = st.sampled_from(
    [
        *[(name,) for name in ("add", "duplicate", "mirror", "delete", "pin", "discard_text")],
        *[("toggle", flag) for flag in ("off", "nowalls", "nofloor")],
        *[("select", piece) for piece in "TS"],
        *[("challenge", name) for name in ("Only O", "")],
        ("reorder", 1),
        ("describe", "a remark"),
        ("deal", "T", False),
        ("rules", {"height": 8}),
    ]
)
FRESH_STARTS = st.sampled_from([("reset",), ("open", "starter"), ("clear",)])


class Session(RuleBasedStateMachine):
    """`origin` is the file, with its bytes, that the program on show is an edit of."""

    def __init__(self, opened, monkeypatch):
        super().__init__()
        monkeypatch.chdir(mkdtemp(dir=Path.cwd()))
        self.open = partial(opened, Program.parse("; Mine\n\nT ooo/#o#\nS ?oo/oo#\nT ?o?/ooo\n"))
        self.hands, self.origin = self.open(), None
        self.past, self.future = [], []

    def teardown(self):
        self.hands.editor.close()

    @property
    def shown(self):
        document = self.hands.document
        fields = [document[name] for name in ("program", "text", "rules", "challenge")]
        return *fields, self.hands.space.state.baseline

    def do(self, *action):
        before, origin, steps = self.shown, self.origin, len(self.hands.space.past)
        self.hands.do(*action)
        if len(self.hands.space.past) > steps:
            self.past.append((before, origin))
            self.future.clear()
        else:
            assert self.shown == before

    @rule(action=EDITS)
    def edit(self, action):
        self.do(*action)

    @rule(action=FRESH_STARTS)
    def start_afresh(self, action):
        self.do(*action)
        self.origin = None

    @precondition(lambda self: not self.hands.document["fault"])
    @rule(at_top=st.booleans())
    def mistype(self, at_top):
        text = self.hands.document["text"]
        self.do("set_text", f"{TYPO}\n{text}" if at_top else f"{text}{TYPO}\n", text)

    @precondition(lambda self: self.hands.document["fault"])
    @rule()
    def mend(self):
        program, text = self.hands.program, self.hands.document["text"]
        self.do("set_text", text.replace(f"{TYPO}\n", ""), text)
        assert (self.hands.program, self.hands.document["fault"]) == (program, "")

    @rule(backwards=st.booleans())
    def travel(self, backwards):
        ahead, behind = (self.past, self.future) if backwards else (self.future, self.past)
        if ahead:
            behind.append((self.shown, self.origin))
            expected, self.origin = ahead.pop()
            self.hands.do("undo" if backwards else "redo")
            assert self.shown == expected

    @rule(path=PATHS, agree=st.booleans())
    def save(self, path, agree):
        content = Path(path).read_bytes() if Path(path).exists() else None
        must_ask = bool(content) and self.origin != (path, content)  # an empty file loses nothing
        assert bool(self.hands.do("save", path).document["question"]) == must_ask
        if must_ask:
            assert Path(path).read_bytes() == content
            if not agree:
                return
            self.hands.do("save", path, True)
        assert Program.parse(Path(path).read_text("utf-8")) == self.hands.program
        self.origin = (path, Path(path).read_bytes())

    @rule(path=PATHS)
    def open_file(self, path):
        self.do("open", path)
        if self.hands.message.startswith("Opened"):
            self.origin = (path, Path(path).read_bytes())

    @rule(path=PATHS, number=st.integers(1, 2))
    def change_elsewhere(self, path, number):
        Path(path).write_text("I oooo\n" * number)

    @rule()
    def rerun_the_cell(self):
        before = self.shown
        self.hands, self.past, self.future = self.open(), [], []
        assert self.shown == before

    @invariant()
    def the_text_is_the_program(self):
        document = self.hands.document
        assert Program.parse(document["program"]) == self.hands.program
        assert bool(document["fault"]) == (document["text"] != document["program"])


def test_no_sequence_of_actions_loses_work(opened, monkeypatch, tmp_path):
    monkeypatch.setattr(Background, "start", lambda *_: None)  # no games are needed

    def session():
        monkeypatch.chdir(tmp_path)
        return Session(opened, monkeypatch)

    run_state_machine_as_test(
        session, settings=settings(max_examples=cases(60), stateful_step_count=30)
    )
