import re

from playwright.sync_api import expect

from puzzlelab import tetromino
from tests.browser.panels import look, notebook_state, press_cell_commands

SETUP = "from puzzlelab import show\nfrom puzzlelab.tetromino import *\n"


def parts(page):
    root = page.locator(".pl-watch")
    return root, root.get_by_label("Game number"), root.get_by_label("Move number")


def test_keys_step_play_and_jump_with_the_next_piece_on_show(lab):
    code = "simulate(heuristic('bcts'), rules=Rules(height=5, dealer='bag', preview=1), games=4, seed=1)"  # noqa: E501
    run = eval(code, vars(tetromino).copy())
    page = lab.run(f"{SETUP}show.tetromino.watch({code})", "'the last cell'")
    root, game, move = parts(page)
    root.locator(".pl-board").click()
    before = notebook_state(page)
    for keys, at in [
        ("ArrowRight ArrowRight ArrowRight ArrowLeft", (0, 2)),
        ("ArrowDown ArrowDown ArrowUp ArrowRight", (1, 1)),
        ("End ArrowLeft", (1, len(run.replay(1)) - 2)),
        ("Home Shift+ArrowRight", (1, min(100, len(run.replay(1)) - 1))),
        ("Home", (1, 0)),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(game).to_have_value(str(at[0]))
        expect(move).to_have_value(str(at[1]))
        coming = run.replay(at[0])[at[1]].next_piece
        expect(root.locator(".pl-next .pl-dealt")).to_have_attribute("aria-label", coming)
    page.keyboard.press("Space")
    expect(move).not_to_have_value(re.compile("^[012]$"))
    page.keyboard.press("Space")
    expect(root.get_by_role("button", name="Play")).to_be_visible()
    assert notebook_state(page) == before

    lab.type(game, "3")
    expect(move).to_have_value("0")
    lab.type(move, "9", then="Enter")
    expect(root.locator(".pl-bag .pl-dealt")).to_have_count(4)
    look(lab, "watch", root)
    root.get_by_label("Speed").select_option("20000")
    root.get_by_role("button", name="Play").press("Enter")
    expect(root).to_contain_text("loses the game")
    expect(root.get_by_role("button", name="Play")).to_be_visible()
    root.get_by_role("button", name="The shortest").click()
    expect(game).to_have_value(str(run.games["pieces"].idxmin()))
    for control in (root.get_by_role("button", name="This game"), root.locator(".pl-slider")):
        press_cell_commands(page, control)


def test_the_keys_are_the_same_on_the_slider_and_while_a_cell_sleeps(idle_and_busy):
    code = "simulate(load('medium'), games=4, seed=1)"
    run = eval(code, vars(tetromino).copy())
    assert len(run.replay(2)) > 110

    def ready(lab):
        expect(parts(lab.page)[2]).to_have_value("0")

    def act(lab):
        root, game, _ = parts(lab.page)
        root.get_by_role("button", name="Next move").click()
        root.get_by_role("button", name="Previous move").click()
        lab.type(game, "1", then="Enter")
        root.locator(".pl-slider").click()
        expect(game).to_have_value("1")
        for key in ("ArrowDown", "End", "Shift+ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight"):
            lab.page.keyboard.press(key)

    def outcome(lab):
        at = lab.value("(viewer.move.game, viewer.move.number)")
        for field, number in zip(parts(lab.page)[1:], at, strict=True):
            expect(field).to_have_value(str(number))
        return at

    cell = f"{SETUP}viewer = show.tetromino.watch({code})\nviewer"
    assert idle_and_busy(cell, ready, act, outcome) == (2, len(run.replay(2)) - 102)


def test_winding_through_a_long_game_can_be_stopped_and_goes_on_from_there(lab):
    endless = "simulate(heuristic('dt20'), rules=Rules(dealer='bag'), pieces=5_000_000, seed=1)"
    page = lab.run(f"{SETUP}show.tetromino.watch({endless})")
    root, _, move = parts(page)
    root.locator(".pl-board").press("End")
    expect(root).to_contain_text("moves to go")
    root.get_by_role("button", name="Stop here").click()
    expect(root.locator(".pl-winding")).to_have_count(0)
    assert 0 < int(move.input_value()) < 4_999_999
    page.keyboard.press("End")
    expect(root).to_contain_text("moves to go")
    lab.screenshot("watch-winding", root)
    expect(root).to_contain_text("The run cut this game off here")
    expect(move).to_have_value("4999999")


def test_a_program_shows_the_patterns_that_it_tried(lab):
    code = "show.tetromino.watch(simulate(load('medium'), games=3, seed=1), game=2, move=40)"
    root, game, _ = parts(lab.run(SETUP + code))
    expect(game).to_have_value("2")
    expect(root.locator(".pl-attempt").last).to_contain_text("is used")
    expect(root.locator(".pl-board .pl-chosen")).to_have_count(1)
    look(lab, "watch-program", root)
