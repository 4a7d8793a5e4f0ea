from playwright.sync_api import expect

from tests.browser.panels import look

SETUP = "from puzzlelab import balda, show, words\nsolver = balda.Solver(words.load('{}'))"


def cell(board, row, column):
    return board.get_by_label(f"row {row}, column {column}")


def test_playing_the_computer(lab):
    page = lab.run(SETUP.format("ru"), "show.balda.Board(solver.start('балда'))")
    board = page.locator(".pl-balda")
    played, word = board.locator(".pl-played"), board.locator(".pl-word")

    board.locator(".pl-move", has_text="фалда").first.hover()
    expect(cell(board, 1, 1)).to_have_value("ф")
    expect(board.locator("polyline")).to_have_attribute(
        "points", "1.5,1.5,1.5,2.5,2.5,2.5,3.5,2.5,4.5,2.5"
    )

    cell(board, 3, 1).click()
    page.keyboard.type("a")
    expect(board.locator(".pl-error")).to_contain_text("row 3, column 1: 'a' is a Latin letter")
    expect(cell(board, 3, 1)).to_have_value("")

    cell(board, 3, 1).click()
    page.keyboard.type("Ф")
    expect(word).to_be_focused()
    page.keyboard.type("Фалда\n")
    expect(played).to_have_count(2)
    expect(cell(board, 3, 1)).to_have_value("ф")

    reply = played.last.inner_text()
    played.last.hover()
    board.locator(".pl-sides .pl-ban").last.click()
    expect(board.locator(".pl-allow")).to_have_text(reply)
    expect(played).to_have_count(2)
    expect(played.last).not_to_have_text(reply)

    board.locator(".pl-move").first.click()
    expect(played).to_have_count(4)
    board.locator(".pl-move").first.hover()
    lab.screenshot("balda-playing", board)
    board.get_by_role("button", name="Undo").click()
    expect(played).to_have_count(2)


def test_a_slow_double_click_plays_one_move_and_shows_no_other(lab):
    page = lab.run(SETUP.format("en"), "show.balda.Board(solver.start('stone'), opponent='greedy')")
    board = page.locator(".pl-balda")
    played = board.locator(".pl-played")

    def letters():
        return board.locator(".pl-cell").evaluate_all("all => all.filter((it) => it.value).length")

    box = board.locator(".pl-move").first.bounding_box()
    x, y = box["x"] + 10, box["y"] + 10
    page.mouse.click(x, y)
    expect(played).to_have_count(2)
    assert page.evaluate(
        "([x, y]) => !!document.elementFromPoint(x, y).closest('.pl-move')", [x, y]
    )
    page.mouse.click(x + 2, y + 1)
    lab.value("None")
    assert (played.count(), letters()) == (2, 7)
    expect(board.locator(".pl-new.pl-unplayed")).to_have_count(0)

    page.mouse.move(x + 12, y, steps=3)
    expect(board.locator(".pl-new.pl-unplayed")).to_have_css("outline-style", "dashed")
    assert letters() == 8
    lab.screenshot("balda-preview", board)
    page.mouse.click(x + 12, y)
    expect(played).to_have_count(4)


def test_a_refused_letter_leaves_no_hole_and_backspace_goes_back(lab):
    page = lab.run(SETUP.format("ru"), "board = show.balda.Board(solver.start('балда'))\nboard")
    board = page.locator(".pl-balda")
    board.get_by_role("button", name="Clear").click()
    cell(board, 0, 0).click()
    page.keyboard.type("сл")
    page.keyboard.type("o")
    expect(board.locator(".pl-error")).to_contain_text("'o' is a Latin letter")
    expect(cell(board, 0, 2)).to_be_focused()
    page.keyboard.type("овоё")
    assert lab.value("board.game.board[:2]") == ("слово", "е....")
    for _ in range(3):
        page.keyboard.press("Backspace")
    page.keyboard.type("н")
    assert lab.value("board.game.board[:2]") == ("слон.", ".....")


def test_interrupting_the_computer_takes_the_move_back(lab):
    endless = "show.balda.board_widget.NODES['strong'] = 10**9"
    page = lab.run(SETUP.format("en"), endless, "show.balda.Board(solver.start('stone'))")
    board = page.locator(".pl-balda")
    lab.type(board.get_by_label("A word"), "stones", then="Enter")
    expect(board).to_contain_text("The computer is thinking")
    lab.command("notebook:interrupt-kernel")
    expect(board).to_contain_text("Your move")
    expect(board.locator(".pl-played")).to_have_count(0)


def test_an_editor_on_the_page_does_not_restyle_the_board(lab):
    page = lab.run(
        SETUP.format("en"), "show.balda.Board(solver.start('stone'))", "show.tetromino.editor()"
    )
    expect(page.locator(".pl-editor .pl-score")).to_have_css("display", "flex")
    view = page.locator(".pl-balda-view")
    expect(view.locator(".pl-grid")).to_have_css("opacity", "1")
    expect(view.locator(".pl-score").first).to_have_css("display", "inline")


def test_typing_a_position(lab):
    page = lab.run(SETUP.format("en"), "show.balda.Board(solver.start('stone'))")
    board = page.locator(".pl-balda")
    lab.type(board.locator(".pl-start"), "puzzles")
    board.get_by_role("button", name="New game").click()
    expect(board.locator(".pl-cell")).to_have_count(49)
    board.get_by_role("button", name="Clear").click()
    expect(cell(board, 3, 0)).to_have_value("")
    cell(board, 4, 0).click()
    page.keyboard.type("Startle")
    expect(cell(board, 4, 6)).to_have_value("e")
    expect(board.locator(".pl-label").nth(2)).to_contain_text("length 8")
    board.locator(".pl-move", has_text="startled").first.hover()
    expect(cell(board, 3, 6)).to_have_value("d")

    used = board.get_by_label("Used words")
    lab.type(used, "startled, startles")
    expect(used).to_have_value("startled startles")
    expect(board.locator(".pl-move", has_text="startled")).to_have_count(0)
    look(lab, "balda", board)


def test_the_keys_are_the_boards_except_for_shift_enter(lab):
    page = lab.run(SETUP.format("en"), "show.balda.Board(solver.start('stone'), opponent='greedy')")
    board = page.locator(".pl-balda")
    word, start = board.get_by_label("A word"), board.get_by_label("start word")
    played, cells = board.locator(".pl-played"), page.locator(".jp-Notebook .jp-CodeCell")

    lab.type(start, "mixed", then="Enter")
    expect(cell(board, 2, 2)).to_have_value("x")
    lab.type(word, "xddm")
    page.keyboard.press("Enter")
    expect(board.locator(".pl-error")).to_contain_text("'xddm' is not in the word list")
    lab.type(word, "mix", then="ControlOrMeta+z")
    expect(word).not_to_have_value("mix")
    lab.type(word, "fixed", then="Enter")
    expect(played).to_have_count(2)
    expect(word).to_have_value("")

    count = cells.count()
    for target in (".pl-headline", ".pl-move", ".pl-played", "text=Undo", "text=Show the moves"):
        board.locator(target).first.click()
        page.keyboard.type("xddm")
    # The same keys on a Russian layout, which JupyterLab knows by their codes.
    devtools = page.context.new_cdp_session(page)
    for key, letter in zip("чввь", "XDDM", strict=True):
        press = {"key": key, "code": f"Key{letter}", "windowsVirtualKeyCode": ord(letter)}
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": key, **press})
        devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", **press})
    board.get_by_role("button", name="Clear").click()
    expect(board.get_by_label("Opponent")).to_have_value("nobody")
    cell(board, 2, 0).click()
    page.keyboard.type("xddma")
    expect(board.get_by_label("Used words")).to_have_value("xddma")
    page.keyboard.press("Tab")
    expect(cell(board, 3, 1)).to_be_focused()
    assert cells.count() == count

    prompt = cells.nth(1).locator(".jp-InputPrompt")
    for field in (cell(board, 0, 0), word, start):
        run = prompt.inner_text()
        field.click()
        page.keyboard.press("Shift+Enter")
        expect(prompt).to_have_text(f"[{int(run.strip('[]:')) + 1}]:")
        expect(board.get_by_label("Used words")).to_have_value("stone")
