"""People press Run All and start editing at once, so the editor must not need a free kernel."""

from playwright.sync_api import expect

from puzzlelab import tetromino
from tests.browser.test_editor import CELL, SEEDED, Editor

STATE = "(str(editor.program), editor.rules.pieces, editor.rules.height, editor.rules.dealer)"


def ready(lab):
    Editor(lab.page).settle()


def keys(lab, names):
    for key in names.split():
        lab.page.keyboard.press(key)


def test_edits_of_every_kind_end_as_on_an_idle_kernel(idle_and_busy):
    def act(lab):
        editor = Editor(lab.page)
        editor.press("Switch on S 2")
        for piece in "TSZS":
            editor.press(f"Deal {piece}")
        expect(editor.root.locator(".pl-deal[aria-pressed=true]")).to_have_text(list("ISOJL"))
        lab.type(editor.root.get_by_label("Field height"), "12", then="Enter")
        editor.root.get_by_label("Bag", exact=True).click()
        editor.press("Piece O")
        editor.press("Add")
        editor.expect_selected("O 1: oo/oo/##,")
        editor.drag((6, 4), (6, 5))
        editor.drag((4, 4), (4, 3))
        lab.type(editor.root.get_by_label("Comment"), "dd new", then=None)
        editor.root.get_by_label("Floor counts as filled").click()
        editor.cards.nth(0).drag_to(editor.cards.nth(1))
        editor.press("Duplicate")
        editor.press("Undo")  # from here on, only Python knows the patterns
        editor.canvas.focus()
        keys(lab, "j ] Delete d Control+z 2 l Shift+ArrowUp ArrowLeft ArrowLeft Space")
        editor.tab("Text")
        editor.root.get_by_label("Program text").click()
        keys(lab, "Control+End")
        lab.page.keyboard.type("i OOOO ;flat")
        editor.submit_path("Save…", "mine.txt")
        editor.tab("Replay")
        editor.root.locator(".pl-board").click()
        keys(lab, "Home ArrowDown ArrowRight ArrowRight")

    def outcome(lab):
        editor = Editor(lab.page)
        expect(editor.root.locator(".pl-caption")).to_contain_text("Game 2, move 3 of")
        state = lab.value(STATE)
        assert (lab.folder / "mine.txt").read_text("utf-8") == state[0]
        return state

    text, *rules = idle_and_busy(SEEDED + CELL, ready, act, outcome)
    assert rules == ["ISOJL", 12, "bag"]
    program = tetromino.Program.parse(text)
    assert [change.text for change in tetromino.diff(tetromino.load("starter"), program)] == [
        "added I 4",
        "changed S 2, no longer off",
        "added O 2",
        "removed J 2",
        "changed L 1",
    ]
    assert str(program.for_piece("O")[1]) == "O oo?/oo#/??#/##? nofloor  ; dd new"
    assert str(program[-1]) == "I oooo  ; flat"


def test_a_path_outlasts_the_wait_and_a_question_takes_no_keys_away(lab):
    (lab.folder / "my-second-draft.txt").write_text("O oo/oo")
    editor = Editor(lab.run(CELL))
    editor.settle()
    field, keyboard = editor.root.get_by_label("File path"), lab.page.keyboard
    for panel, path in (("Open…", "absent.txt"), ("Save…", "my-second-draft.txt")):
        with lab.busy():
            editor.press("Piece T")
            editor.press(panel)
            keyboard.type(path[:4])
            expect(editor.root).to_contain_text("Waiting for the kernel")
            keyboard.type(path[4:] + "\n")
            expect(field).to_have_value(path)
            lab.screenshot("editor-waiting", editor.root)
            editor.press("Piece O")  # its answer must not wipe the one before
            field.press("End")
        expect(editor.strip.get_by_role("alert")).to_contain_text(path)
        keyboard.type(".new")
        expect(field).to_have_value(f"{path}.new")
    keyboard.press("Enter")
    expect(editor.strip).to_contain_text("Saved 24 patterns to my-second-draft.txt.new")
    expect(field).to_have_count(0)
    assert tetromino.load(lab.folder / "my-second-draft.txt.new") == tetromino.load("starter")
    assert len(tetromino.load(lab.folder / "my-second-draft.txt")) == 1


def test_keys_for_a_field_that_has_gone_are_no_shortcuts(lab):
    editor = Editor(lab.run(CELL))
    editor.settle()
    with lab.busy():
        editor.tab("Text")
        lab.type(editor.root.get_by_label("Program text"), "O oo/oo", then=None)
        editor.tab("Paint")
        editor.root.get_by_label("Comment").click()
    expect(editor.root).to_contain_text("S has no pattern")
    lab.page.keyboard.type("on and on")
    assert lab.value("str(editor.program)") == "O oo/oo\n"
