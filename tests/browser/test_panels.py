"""What the panels have from their common base."""

from playwright.sync_api import expect

from tests.browser.panels import CONTROLS, press_cell_commands

SETUP = """import pandas as pd
from puzzlelab import balda, show
table = pd.DataFrame({"who": list("aabb"), "n": [1, 2, 1, 2], "score": [1, 2, 3, 5]})"""
PANELS = {
    ".pl-arithmetic": "show.arithmetic.solver()",
    ".pl-balda": "show.balda.Board(balda.Solver(['cats']).start('cat'))",
    ".pl-bingo-dealer": "show.bingo.dealer()",
    ".pl-bingo-explorer": "show.bingo.law_explorer()",
    ".pl-explorer": "show.lab.explorer(table)",
    ".pl-words-structures": "show.words.structure_explorer()",
    ".pl-words-frontier": "show.words.frontier_explorer()",
}


def test_no_control_lets_keys_through_to_the_notebook(lab):
    page = lab.run(SETUP, *PANELS.values(), "'the last cell'")
    for name in PANELS:
        controls = page.locator(name).locator(CONTROLS).locator("visible=true")
        expect(controls.first).to_be_visible()
        kinds = controls.evaluate_all("all => all.map((it) => it.tagName + it.type)")
        firsts = [controls.nth(kinds.index(kind)).element_handle() for kind in dict.fromkeys(kinds)]
        for control in reversed(firsts):  # a menu may replace the controls after it
            press_cell_commands(page, control)
