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
BUSY_BUTTON = """import ipywidgets, os, time
def block(_):
    while not os.path.exists("go"):
        time.sleep(0.05)
button = ipywidgets.Button(description="Be busy")
button.on_click(block)
button"""


def test_no_control_lets_keys_through_to_the_notebook(lab):
    page = lab.run(SETUP, *PANELS.values(), "'the last cell'")
    for name in PANELS:
        controls = page.locator(name).locator(CONTROLS).locator("visible=true")
        expect(controls.first).to_be_visible()
        kinds = controls.evaluate_all("all => all.map((it) => it.tagName + it.type)")
        firsts = [controls.nth(kinds.index(kind)).element_handle() for kind in dict.fromkeys(kinds)]
        for control in firsts:
            press_cell_commands(page, control)


def test_enter_and_a_click_act_on_the_text_before_them_however_busy_the_kernel_is(lab):
    page = lab.run(SETUP, BUSY_BUTTON, PANELS[".pl-explorer"], PANELS[".pl-bingo-dealer"])
    explorer = page.locator(".pl-explorer")
    dealer = page.locator(".pl-bingo-dealer")
    figure_name = explorer.get_by_label("Figure name")
    expect(dealer).to_contain_text("dealt from seed")
    page.get_by_role("button", name="Be busy").click()
    try:
        lab.type(figure_name, "never saved")
        lab.type(figure_name, "рисунок.svg", then="Enter")
        lab.type(figure_name, "clicked", then=None)
        explorer.get_by_role("button", name="Save PNG").click()
        lab.type(figure_name, "typed later")
        for count in ("3", "2"):
            lab.type(dealer.get_by_label("How many"), count, then=None)
            lab.type(dealer.get_by_label("File name"), f"{count} strips", then=None)
            dealer.get_by_role("button", name="Save CSV").click()
    finally:
        (lab.folder / "go").touch()
    expect(dealer).to_contain_text("Saved 12 tickets as 2 strips.csv")
    expect(dealer).to_contain_text("Saved 18 tickets as 3 strips.csv")
    figures = {path.name for path in lab.folder.glob("*.??g")}
    assert figures == {"рисунок.svg", "clicked.png"}
    expect(figure_name).to_have_value("typed later")
